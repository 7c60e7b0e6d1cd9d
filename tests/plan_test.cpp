// Choosing an implementation, and what `run` accepts.

#include <sys/mman.h>

#include <cstdlib>

#include "tests/support/support.h"

namespace saltern::test {
namespace {

using testing::ContainsRegex;

class SmallPlan : public testing::Test {
protected:
    const Dims shape = {1, 2, 4, 5};
    const Correlation plan{Context(), {.pad_size = 1}, {shape}};
    std::vector<float> image = std::vector<float>(40, 3);
    std::vector<float> costs = std::vector<float>(180, -1);
    ConstView a = view(image.data(), shape);
    ConstView b = a;
    View out = view(costs.data(), plan.output_shape());

    template <typename... Words>
    void expect_refusal(const Words&... words) {
        EXPECT_THAT([&] { plan.run(a, b, out); }, Fails(ErrorKind::invalid, "correlation", words...));
        EXPECT_THAT(costs, testing::Each(-1));
    }
};

TEST_F(SmallPlan, RefusesANullPointer) {
    b.data = nullptr;
    expect_refusal("tensor b", "null");
}

TEST_F(SmallPlan, RefusesAnotherShape) {
    a = view(image.data(), {1, 2, 5, 4});
    expect_refusal("tensor a", "1x2x5x4", "1x2x4x5");
}

TEST_F(SmallPlan, RefusesAnotherType) {
    out.type = DataType::f16;
    expect_refusal("tensor out", "f16", "f32");
}

TEST_F(SmallPlan, RefusesDeviceMemory) {
    a.backend = Backend::cuda;
    expect_refusal("tensor a", "cuda", "cpu");
}

TEST_F(SmallPlan, RefusesAnAddressInsideAnElement) {
    a.byte_offset = 1;
    expect_refusal("tensor a", "multiple");
}

TEST_F(SmallPlan, RefusesStridesThatOverflow) {
    a.strides[2] = INT64_MIN;
    expect_refusal("tensor a", "2^48");
}

TEST_F(SmallPlan, RefusesAnOutputThatOverlapsItself) {
    out.strides[1] = 0;
    expect_refusal("out overlaps itself", "strides 180,0,5,1");
    out.strides[1] = 19;
    expect_refusal("out overlaps itself");
}

TEST_F(SmallPlan, RefusesAnOutputThatOverlapsAnInput) {
    b.data = &costs[100];
    expect_refusal("overlaps input b");
}

TEST_F(SmallPlan, RefusesAnInputTooMany) {
    EXPECT_THAT([&] { plan.run(a, b, a, out); }, Fails(ErrorKind::invalid, "a, b", "3"));
}

TEST_F(SmallPlan, BroadcastsAnInputWithZeroStrides) {
    const float two = 2;
    b = {.data = &two, .shape = shape, .strides = {0, 0, 0, 0}};
    plan.run(a, b, out);
    EXPECT_THAT(std::span(costs).subspan(80, 20), testing::Each(6));  // The plane with no displacement.
}

TEST_F(SmallPlan, ReachesElementsMoreThan2To31Apart) {
    constexpr int64_t far = int64_t{1} << 31;
    constexpr size_t bytes = (far + 20) * sizeof(float);
    void* memory =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ASSERT_NE(memory, MAP_FAILED);
    std::fill_n(static_cast<float*>(memory) + far, 20, 2.0F);
    b = {.data = memory, .shape = shape, .strides = {0, far, 5, 1}};
    plan.run(a, b, out);
    EXPECT_THAT(std::span(costs).subspan(80, 20), testing::Each(3));
    munmap(memory, bytes);
}

TEST(Plan, DoesNothingWithAnEmptyBatch) {
    const Correlation plan(Context(), {.pad_size = 1}, {{0, 2, 4, 5}});
    EXPECT_EQ(plan.output_shape(), Dims({0, 9, 4, 5}));
    const ConstView nothing = {.shape = {0, 2, 4, 5}};
    EXPECT_NO_THROW(plan.run(nothing, nothing, {.shape = plan.output_shape()}));
}

TEST(Plan, SaysWhyPreferredImplementationsDeclined) {
    const Plan plan = plan_for("correlation shape=1x2x9x9 is_multiply=false");
    EXPECT_THAT(std::string(plan.implementation().name), testing::EndsWith("/difference"));
    EXPECT_THAT(plan.declined(),
                testing::Contains(testing::Field(&Declined::reason, HasSubstr("the product"))));
}

TEST(Plan, FailsWhenItsOneImplementationDeclines) {
    const std::string_view name =
        plan_for("correlation shape=1x2x9x9 is_multiply=false").implementation().name;
    const auto force = [](std::string_view row) {
        return Correlation(Context(), {}, {{1, 2, 9, 9}}, correlation_implementations().only(row));
    };
    EXPECT_THAT([&] { force(name); }, Fails(ErrorKind::unsupported, std::string(name), "not the product"));
    EXPECT_THAT([&] { force("nonesuch"); }, Fails(ErrorKind::invalid, "nonesuch", "saltern list"));
}

TEST(Plan, RefusesInOneShortLineThatStartsWithTheCause) {
    using testing::AllOf, testing::Lt, testing::SizeIs, testing::StartsWith, testing::ThrowsMessage;
    for (const auto& [problem, cause] : std::initializer_list<std::pair<std::string, std::string>>{
             {"lrn shape=1x1x40000x40000 size=3 region=within", "lrn: the axes that the window lies along"},
             {"vol2col shape=1x1x40000x40000 kernel=1", "vol2col: one channel of the volume"},
             {"correlation shape=1x2x40000x40000", "correlation: one group of one image"},
             {"convolution shape=1x60000x1 out_channels=60000 kernel=1", "convolution: the packed weights"},
             {"lrn shape=1x1x1 size=" + std::string(3000, 'a'), "lrn: size=aaa"}}) {
        EXPECT_THAT([&] { plan_for(problem); }, ThrowsMessage<Error>(testing::MatcherCast<const std::string&>(
                                                    AllOf(StartsWith(cause), SizeIs(Lt(450))))));
    }
}

std::string log_at(const char* level) {
    setenv("SALTERN_VERBOSE", level, 1);
    testing::internal::CaptureStderr();
    expect_right(plan_for("correlation shape=1x2x9x9 is_multiply=false"));
    unsetenv("SALTERN_VERBOSE");
    return testing::internal::GetCapturedStderr();
}

TEST(Plan, LogsAsMuchAsItIsAsked) {
    EXPECT_EQ(log_at("0"), "");
    EXPECT_THAT(
        log_at("1"),
        testing::MatchesRegex(
            "saltern: run . correlation shape=1x2x9x9 is_multiply=false . [^ ]+/difference . [0-9.]+ ms\n"));
    EXPECT_THAT(log_at("2"), ContainsRegex("saltern: plan .*declined .*the product.*saltern: run"));
}

}  // namespace
}  // namespace saltern::test
