// What holds on every device.

#include <thread>

#include "tests/support/support.h"

namespace saltern::test {
namespace {

// Channels last, so that a run has several kernels and needs scratch.
constexpr const char* staged = "correlation shape=1x6x9x11 pad_size=1 layout=nhwc";

class OnDevice : public testing::TestWithParam<Backend> {
protected:
    void SetUp() override {
        if (const std::string absence = absence_of(GetParam()); !absence.empty()) {
            GTEST_SKIP() << absence;
        }
    }

    static const Context& context() { return shared_context(GetParam()); }
};

TEST_P(OnDevice, TensorsStayThereFromOneRunToTheNext) {
    const Dims shape = {1, 1, 2, 3};
    const Correlation square(context(), {.max_displacement = 0}, {shape});
    const Buffer first(context(), DataType::f32, shape);
    const Buffer second(context(), DataType::f32, shape);
    std::array<float, 6> values = {1, 2, 3, -1, -2, 0};
    first.upload(values.data());
    square.run(first.view(), first.view(), second.view());
    const Event event = square.run(second.view(), second.view(), first.view());
    EXPECT_GT(event.milliseconds(), 0);
    first.download(values.data());
    EXPECT_THAT(values, testing::ElementsAre(1, 16, 81, 1, 16, 0));
}

TEST_P(OnDevice, AnEmptyBatchIsCompleteAtOnce) {
    const Plan plan = plan_for("correlation shape=0x2x4x5 dtype=f16", context());
    EXPECT_EQ(reference::Binding(plan, random_inputs(plan.signature())).start().milliseconds(), 0);
}

TEST_P(OnDevice, RefusesMemoryThatIsNotItsOwn) {
    const Dims shape = {1, 1, 2, 3};
    const Correlation plan(context(), {.max_displacement = 0}, {shape});
    const Buffer input(context(), DataType::f32, shape);
    const Buffer output(context(), DataType::f32, shape);
    const std::array<float, 6> host{};
    ConstView b = view(host.data(), shape);
    const auto run = [&] { plan.run(input.view(), b, output.view()); };
    EXPECT_THAT(run, Fails(ErrorKind::invalid, "tensor b", "cpu memory"));
    b.backend = GetParam();
    EXPECT_THAT(run, Fails(ErrorKind::invalid, "tensor b", "host pointer"));
    b = input.view();
    b.strides[2] = int64_t{1} << 40;
    EXPECT_THAT(run, Fails(ErrorKind::invalid, "tensor b"));
    b = output.view();
    EXPECT_THAT(run, Fails(ErrorKind::invalid, "overlaps input b"));

    const Correlation on_cpu(Context(), {.max_displacement = 0}, {shape});
    EXPECT_THAT([&] { on_cpu.run(input.view(), input.view(), output.view()); },
                Fails(ErrorKind::invalid, "runs on cpu"));
}

TEST_P(OnDevice, StillWorksAfterAnAllocationFails) {
    EXPECT_THAT([] { Buffer(context(), DataType::f32, {int64_t{1} << 44}); },
                Fails(ErrorKind::out_of_memory, "70368744177664"));
    expect_right(plan_for(staged, context()));
}

TEST_P(OnDevice, RefusesADeviceThatIsNotThere) {
    EXPECT_THAT([] { Context({.backend = GetParam(), .device = 99}); },
                Fails(ErrorKind::invalid, "device=99"));
}

TEST_P(OnDevice, WrapsAnotherOwnersContextAndMemory) {
    const Context guest({.backend = GetParam(), .handles = context().handles()});
    const Dims shape = {1, 1, 1, 1};
    const Buffer owners(context(), DataType::f32, {2});
    std::array<float, 2> values = {3, 0};
    owners.upload(values.data());
    const View in = {.data = owners.view().data, .shape = shape, .backend = GetParam()};
    View out = in;
    out.byte_offset = sizeof(float);
    Correlation(guest, {.max_displacement = 0}, {shape}).run(in, in, out);
    owners.download(values.data());
    EXPECT_THAT(values, testing::ElementsAre(3, 9));
}

TEST_P(OnDevice, ServesOnePlanToManyThreads) {
    const Plan plan = plan_for(staged, context());
    std::vector<std::jthread> callers;
    callers.reserve(3);
    for (uint32_t seed = 0; seed < 3; ++seed) {
        callers.emplace_back([&plan, seed] {
            const reference::Trial trial(plan.signature(), random_inputs(plan.signature(), seed));
            for (int run = 0; run < 8; ++run) {
                EXPECT_EQ(trial.judge(evaluate(plan, trial.inputs())).fault, "");
            }
        });
    }
}

TEST_P(OnDevice, AnEventOutlivesItsContext) {
    Event event;
    {
        const Plan plan = plan_for(staged, Context({.backend = GetParam()}));
        event = reference::Binding(plan, random_inputs(plan.signature())).start();
    }
    EXPECT_GT(event.milliseconds(), 0);
}

INSTANTIATE_TEST_SUITE_P(, OnDevice, testing::Values(Backend::opencl, Backend::cuda),
                         [](const auto& info) { return std::string(name_of(info.param)); });

}  // namespace
}  // namespace saltern::test
