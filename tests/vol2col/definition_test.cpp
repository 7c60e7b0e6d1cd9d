// vol2col and col2vol as users call them.

#include <sys/mman.h>

#include <cmath>

#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

TEST(Vol2Col, PatchesAreStitchedBackARangeAtATime) {
    const Context context(strict);
    Vol2ColParams params = {.kernel = {4, 3, 5},
                            .stride = {2, 1, 3},
                            .pad_end = {0, 0, 2},
                            .output_count = {1, 5, 3},
                            .accumulate = true,
                            .average = true};
    const TensorDesc desc = {{2, 3, 8, 7, 9}};
    const HostTensor volume = random_inputs(Vol2Col(context, params, desc).signature())[0];
    HostTensor stitched = tensor_of(desc.shape, std::vector<double>(volume.size()));
    for (int64_t slab = 0; slab < 3; ++slab) {
        params.output_begin = {slab, 0, 0};
        const Vol2Col cut(context, params, desc);
        HostTensor col(DataType::f32, cut.output_shape());
        cut.run(volume.view(), col.view());
        Col2Vol(context, params, desc).run(col.view(), stitched.view(), stitched.view());
    }
    EXPECT_THAT(values_of(stitched), testing::Pointwise(testing::DoubleNear(5e-7), values_of(volume)));
}

// Most of the mapping is never touched.
TEST(Vol2Col, TakesColumnsThatSpanMoreThanAKernelCanIndex) {
    const Vol2ColParams params = {.kernel = {3}, .padding = {1}};
    const TensorDesc desc = {{1, 1, 200000}};
    constexpr int64_t apart = int64_t{1} << 31;
    constexpr size_t bytes = 3 * apart * sizeof(float);
    void* memory =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ASSERT_NE(memory, MAP_FAILED);
    const std::shared_ptr<void> mapping(memory, [](void* start) { munmap(start, bytes); });

    const Vol2Col cut(Context({.threads = 1}), params, desc);
    const View col = {memory, DataType::f32, cut.output_shape(), {0, 0, apart, 1}};
    const std::vector<HostTensor> volume = random_inputs(cut.signature());
    cut.run(volume[0].view(), col);
    const Col2Vol stitch(cut.context(), params, desc);
    HostTensor summed(DataType::f32, desc.shape);
    stitch.run(col, summed.view());
    EXPECT_TRUE(summed == evaluate(stitch, evaluate(cut, volume))[0]);
}

TEST(Vol2Col, RefusesByName) {
    for (const auto& [keys, word] : std::initializer_list<std::pair<std::string, const char*>>{
             {"kernel=5", "kernel spans 5"},
             {"kernel=0", "kernel=0"},
             {"kernel=2 stride=0", "stride=0"},
             {"kernel=2 output_begin=3", "output_begin"},
             {"kernel=2 output_begin=1 output_count=3", "output_count"},
             {"kernel=2 padding=2000000000", "padded extent"},
             {"kernel=999 padding=9999", "2^48"},
             {"kernel=2 average=true", "average"}}) {
        EXPECT_THAT([text = "vol2col shape=1x1x4x4x4 " + keys] { plan_for(text); },
                    Fails(ErrorKind::invalid, word));
    }
}

class Stitching : public Sweeping {};

TEST_P(Stitching, IsTheAdjointOfCutting) {
    for (const Plan& plan : plans(problems().typical, " average=false accumulate=false")) {
        const std::string text = plan.signature().problem.text();
        const Plan cut = plan_for("vol2col" + text.substr(text.find(' ')));
        const std::vector<HostTensor> volume = random_inputs(cut.signature());
        const std::vector<HostTensor> col = random_inputs(plan.signature(), 2);
        const HostTensor summed = evaluate(plan, col)[0];
        EXPECT_NEAR(
            dot(summed, volume[0]), dot(col[0], evaluate(cut, volume)[0]),
            (1e-12 + 8 * reference::rounding_error(summed.type(), 1)) * std::sqrt(dot(summed, summed)))
            << text;
    }
}

INSTANTIATE_TEST_SUITE_P(, Stitching, testing::ValuesIn(subjects_of("vol2col_backward")), subject_name);

}  // namespace
}  // namespace saltern::test
