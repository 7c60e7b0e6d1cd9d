// What holds on every device.

#include <numeric>
#include <thread>

#include "tests/support/cuda_on_opencl.h"
#include "tests/support/strided.h"
#include "tests/support/support.h"

namespace saltern::test {
namespace {

// A window with channels last, so that a run has several kernels and needs scratch.
constexpr const char* staged = "correlation shape=1x6x9x11 kernel_size=3 pad_size=2 layout=nhwc";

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

class InCallersScratch : public OnDevice {
protected:
    void SetUp() override {
        OnDevice::SetUp();
        if (IsSkipped()) {
            return;
        }
        // The context is new, to show that it keeps no scratch of its own. Weights are packed in the run.
        plan = std::make_unique<Plan>(plan_for(
            "convolution shape=1x5x6x7 out_channels=3 kernel=3 input_activation=relu",
            Context({.backend = GetParam(), .poison_scratch = true, .handles = context().handles()})));
        trial = &trial_for(plan->signature());
        for (const HostTensor& tensor :
             {trial->inputs()[0], trial->inputs()[1], reference::blank_outputs(plan->signature())[0]}) {
            tensors.emplace_back(context(), tensor, dense_strides(tensor.shape()), Edge::last);
        }
        inputs = {tensors[0].view(), tensors[1].view()};
        outputs = {tensors[2].view()};
        needed = plan->device_scratch_bytes(inputs, outputs);
    }

    [[nodiscard]] Buffer room() const {
        return {context(), DataType::f32, {static_cast<int64_t>(needed / 4)}};
    }
    void run_in(void* memory, size_t bytes) const {
        with_scratch(*plan, {memory, bytes}).run(inputs, outputs).wait();
    }

    std::unique_ptr<Plan> plan;
    const reference::Trial* trial = nullptr;
    std::vector<Strided> tensors;
    std::vector<ConstView> inputs;
    std::vector<View> outputs;
    size_t needed = 0;
};

TEST_P(InCallersScratch, ARunNeedsJustWhatThePlanReports) {
    ASSERT_GT(needed, plan->scratch_bytes());
    run_in(room().view().data, needed);
    EXPECT_EQ(trial->judge(std::vector{tensors[2].gather()}).fault, "");
    EXPECT_EQ(plan->context().scratch_high_water(), 0);
}

TEST_P(InCallersScratch, UnfitScratchIsRefusedBeforeAnythingIsWritten) {
    const Buffer scratch = room();
    EXPECT_THAT([&] { run_in(scratch.view().data, needed - 4); },
                Fails(ErrorKind::invalid, "needs " + std::to_string(needed), "but was given"));
    EXPECT_THAT([&] { run_in(nullptr, needed); }, Fails(ErrorKind::invalid, "scratch is a null pointer"));
    EXPECT_THAT([&] { run_in(scratch.view().data, size_t{1} << 44); }, Fails(ErrorKind::invalid, "scratch"));
    std::vector<float> host(needed / 4);
    EXPECT_THAT([&] { run_in(host.data(), needed); }, Fails(ErrorKind::invalid, "host pointer"));
    outputs[0].data = scratch.view().data;
    outputs[0].byte_offset = 0;
    EXPECT_THAT([&] { run_in(scratch.view().data, needed); }, Fails(ErrorKind::invalid, "scratch overlaps"));
    EXPECT_TRUE(tensors[2].gather() == reference::blank_outputs(plan->signature())[0]);
}

TEST_P(OnDevice, ScratchMayLieInOneBufferWithTheTensors) {
    const Plan plan = plan_for("vol2col shape=1x1x8 kernel=2 stride=2", context());
    constexpr int64_t volume_at = 512;
    constexpr int64_t col_at = 520;
    std::array<float, col_at + 8> memory{};
    std::iota(memory.begin() + volume_at, memory.begin() + col_at, 1);
    const Buffer arena(context(), DataType::f32, {memory.size()});
    arena.upload(memory.data());
    const auto tensor_at = [&](int64_t element, const Dims& shape) {
        return View{
            .data = arena.view().data, .shape = shape, .backend = GetParam(), .byte_offset = 4 * element};
    };
    ASSERT_GT(plan.scratch_bytes(), 0);
    with_scratch(plan, {arena.view().data, 4 * volume_at})
        .run(std::array<ConstView, 1>{tensor_at(volume_at, {1, 1, 8})},
             std::array{tensor_at(col_at, plan.output_shape())});
    arena.download(memory.data());
    EXPECT_THAT(std::span(memory).last(8), testing::ElementsAre(1, 3, 5, 7, 2, 4, 6, 8));
}

TEST_P(OnDevice, IsRightOnAGridOfOver65535BlocksAlongZ) {
    const Table rows = cuda_on_opencl() + lrn_implementations();
    const Plan plan(context(), lrn_operator, Problem::parse("lrn shape=66000x2x2 size=5 alpha=3"), rows);
    ASSERT_THAT(std::string(plan.implementation().name), testing::EndsWith("planes-5"));
    const reference::Trial trial(plan.signature(), random_inputs(plan.signature()));
    EXPECT_EQ(trial.judge(evaluate(plan, trial.inputs())).fault, "");
}

TEST_P(OnDevice, AnEventOutlivesItsContext) {
    Event event;
    {
        const Plan plan = plan_for(staged, Context({.backend = GetParam()}));
        event = reference::Binding(plan, random_inputs(plan.signature())).start();
    }
    EXPECT_GT(event.milliseconds(), 0);
}

const auto devices = testing::Values(Backend::opencl, Backend::cuda);
const auto device_name = [](const auto& info) { return std::string(name_of(info.param)); };
INSTANTIATE_TEST_SUITE_P(, OnDevice, devices, device_name);
INSTANTIATE_TEST_SUITE_P(, InCallersScratch, devices, device_name);

}  // namespace
}  // namespace saltern::test
