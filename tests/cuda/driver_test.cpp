// The host's side of CUDA, against the stand-in driver. No kernel runs here.

#include <thread>

#include "saltern/c_api.h"
#include "saltern/probe.h"
#include "tests/cuda/stand_in_driver.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

// A window in a 16-bit type, so that a run has four kernels and needs scratch.
constexpr const char* staged = "correlation shape=2x6x9x11 kernel_size=3 pad_size=2 layout=nhwc dtype=f16";
constexpr ContextOptions on_cuda = {.backend = Backend::cuda};

void launch(const Plan& plan) {
    driver_record().launches.clear();
    evaluate(plan, random_inputs(plan.signature()));
    EXPECT_FALSE(driver_record().launches.empty());
}

/// A plan's tensors, on its device.
struct Tensors {
    explicit Tensors(const Plan& plan) {
        const Signature& signature = plan.signature();
        for (const TensorSpec& spec : signature.inputs) {
            inputs.emplace_back(buffers.emplace_back(plan.context(), signature.type, spec.shape).view());
        }
        outputs = {buffers.emplace_back(plan.context(), signature.type, plan.output_shape()).view()};
    }

    std::vector<Buffer> buffers;
    std::vector<ConstView> inputs;
    std::vector<View> outputs;
};

class EachKernel : public Sweeping {};

TEST_P(EachKernel, LoadsAndLaunchesWithinTheDevicesLimits) {
    for (const char* more : {"", " dtype=f16", " dtype=bf16", " layout=nhwc"}) {
        std::ranges::for_each(plans(problems().typical, more), launch);
    }
    const Implementation& row = GetParam().row;
    if (row.pass != "convolution" || !row.definition.empty()) {
        return;
    }
    set_knob("parts", "2");
    for (const char* more : {" bias=true", " bias=true dtype=f16"}) {
        std::ranges::for_each(plans(problems().typical, more), launch);
    }
    if (GetParam().op == &convolution_operator && !is_grid(row)) {
        std::ranges::for_each(plans(problems().typical, " input_activation=relu"), launch);
    }
}

std::vector<Subject> cuda_subjects() {
    std::vector<Subject> subjects = subjects_of("");
    std::erase_if(subjects, [](const Subject& subject) { return subject.row.backend != Backend::cuda; });
    return subjects;
}

INSTANTIATE_TEST_SUITE_P(, EachKernel, testing::ValuesIn(cuda_subjects()), subject_name);

TEST(Driver, LaunchesTheProbe) {
    launch(Plan(Context(on_cuda), probe_operator, Problem::parse("probe elements=6144"),
                probe_implementations()));
}

TEST(Driver, AWarmRunNeitherAllocatesNorCopiesNorWaits) {
    const Plan plan = plan_for(staged, Context(on_cuda));
    const reference::Binding binding(plan, random_inputs(plan.signature()));
    binding.run();
    const DriverRecord before = driver_record();
    const Event event = binding.start();
    const DriverRecord& after = driver_record();
    EXPECT_EQ(after.launches.size(), before.launches.size() + 4);
    EXPECT_EQ(std::tie(after.allocations, after.copies, after.waits, after.modules),
              std::tie(before.allocations, before.copies, before.waits, before.modules));
    EXPECT_EQ(plan.context().scratch_high_water(), plan.scratch_bytes());
    EXPECT_EQ(event.milliseconds(), 1.5);
}

/// Each test has a stream of the caller's, and must not offend the driver.
class OnAStream : public testing::Test {
protected:
    void SetUp() override { driver_record().offences = 0; }
    void TearDown() override {
        driver_record().capturing = nullptr;
        driver_record().destroyed.clear();
        EXPECT_EQ(driver_record().offences, 0);
    }

    [[nodiscard]] static CUstream stream() {
        static int identity = 0;
        return reinterpret_cast<CUstream>(&identity);
    }

    [[nodiscard]] static Context on_stream() {
        return Context({.backend = Backend::cuda, .handles = {.queue = stream()}});
    }
};

TEST_F(OnAStream, RunsInTheCallersContextAndLeavesNoneCurrent) {
    int context = 0;
    launch(plan_for(staged, Context({.backend = Backend::cuda, .handles = {&context, stream()}})));
    EXPECT_EQ(static_cast<void*>(driver_record().launches.back().context), &context);
    EXPECT_EQ(driver_record().launches.back().stream, stream());
    EXPECT_TRUE(current_contexts().empty());
}

TEST_F(OnAStream, GivenScratchEvenAFirstRunOnlyLaunches) {
    const Plan plan = plan_for(staged, on_stream());
    const Tensors tensors(plan);
    const Buffer scratch(plan.context(), DataType::f16, {static_cast<int64_t>(plan.scratch_bytes() / 2)});
    const DriverRecord before = driver_record();
    const Event event =
        with_scratch(plan, {scratch.view().data, scratch.bytes()}).run(tensors.inputs, tensors.outputs);
    const DriverRecord& after = driver_record();
    EXPECT_EQ(after.launches.size(), before.launches.size() + 4);
    EXPECT_EQ(
        std::tie(after.allocations, after.copies, after.waits, after.modules, after.events, after.marks),
        std::tie(before.allocations, before.copies, before.waits, before.modules, before.events,
                 before.marks));
    event.wait();
    EXPECT_EQ(after.waits, before.waits + 1);
    EXPECT_THAT([&] { return event.milliseconds(); }, Fails(ErrorKind::unsupported, "keeps no time"));
}

TEST_F(OnAStream, AGraphOutlastsThePlanAndTheContextThatItWasCapturedIn) {
    const Plan warm = plan_for(staged, Context(on_cuda));
    const Tensors tensors(warm);
    const Buffer scratch(warm.context(), DataType::f32, {1 << 16});
    driver_record().launches.clear();
    driver_record().capturing = stream();
    with_scratch(plan_for(staged, on_stream()), {scratch.view().data, scratch.bytes()})
        .run(tensors.inputs, tensors.outputs);
    driver_record().capturing = nullptr;
    const std::vector<LaunchRecord> graph = driver_record().launches;

    launch(plan_for("correlation shape=9x6x90x110 kernel_size=3 pad_size=2 layout=nhwc dtype=f16",
                    warm.context()));
    EXPECT_EQ(std::ranges::count_if(graph, can_replay), 4);
}

TEST_F(OnAStream, TheContextsOwnScratchIsNeverCaptured) {
    const Plan needy = plan_for(staged, on_stream());
    const Plan frugal = plan_for("lrn shape=1x4x9 size=5", needy.context());
    const Tensors of_needy(needy), of_frugal(frugal);
    needy.run(of_needy.inputs, of_needy.outputs);
    driver_record().launches.clear();
    driver_record().capturing = stream();
    EXPECT_THAT([&] { needy.run(of_needy.inputs, of_needy.outputs); },
                Fails(ErrorKind::invalid, "scratch", "being captured"));
    frugal.run(of_frugal.inputs, of_frugal.outputs);
    driver_record().capturing = nullptr;
    EXPECT_EQ(driver_record().launches.size(), 1);
}

TEST_F(OnAStream, TheStreamMayBeDestroyedBeforeTheContext) {
    const Plan plan = plan_for(staged, on_stream());
    launch(plan);
    driver_record().destroyed = {stream()};
}

TEST_F(OnAStream, ARunOnADestroyedStreamFailsInTheDriversWords) {
    const Plan plan = plan_for(staged, on_stream());
    const Tensors tensors(plan);
    driver_record().destroyed = {stream()};
    EXPECT_THAT([&] { plan.run(tensors.inputs, tensors.outputs); },
                Fails(ErrorKind::device, "use the stream", "400"));
    EXPECT_EQ(std::exchange(driver_record().offences, 0), 1);
}

TEST_F(OnAStream, TheCApiTakesScratchToo) {
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the device is set below.
    saltern_context_options options{};
    options.size = sizeof(options);
    options.device = {kDLCUDA, 0};
    options.device_queue = stream();
    saltern_context* context = nullptr;
    saltern_plan* plan = nullptr;
    ASSERT_EQ(saltern_context_create(&options, &context), SALTERN_OK);
    ASSERT_EQ(
        saltern_plan_create(context, saltern_lrn_operators(), "lrn shape=1x4x9 size=5 dtype=f16", &plan),
        SALTERN_OK);
    const Buffer memory(Context(on_cuda), DataType::f32, {1024});
    std::array<int64_t, 3> shape = {1, 4, 9};
    const DLTensor x = {memory.view().data, options.device, 3,   {kDLFloat, 16, 1},
                        shape.data(),       nullptr,        2048};
    DLTensor y = x;
    y.byte_offset = 3072;

    size_t bytes = 0;
    EXPECT_EQ(saltern_plan_device_scratch(plan, &x, 1, nullptr, &y, 1, &bytes), SALTERN_OK);
    EXPECT_EQ(bytes, saltern_plan_describe(plan)->scratch_bytes);
    driver_record().capturing = stream();
    EXPECT_EQ(saltern_plan_run_in(plan, &x, 1, nullptr, &y, 1, x.data, bytes - 1), SALTERN_INVALID);
    EXPECT_EQ(saltern_plan_run_in(plan, &x, 1, nullptr, &y, 1, x.data, bytes), SALTERN_OK)
        << saltern_last_error();
    driver_record().capturing = nullptr;
    saltern_plan_destroy(plan);
    saltern_context_destroy(context);
}

TEST(Driver, ThreadsWithDefaultStreamsOfTheirOwnTakeTurnsWithTheScratch) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): NVIDIA's header defines it so.
    const Plan plan =
        plan_for(staged, Context({.backend = Backend::cuda, .handles = {.queue = CU_STREAM_PER_THREAD}}));
    const Tensors tensors(plan);
    plan.run(tensors.inputs, tensors.outputs);
    const int before = driver_record().orderings;
    std::jthread([&] { plan.run(tensors.inputs, tensors.outputs); }).join();
    EXPECT_EQ(driver_record().orderings, before + 1);
}

TEST(Driver, ATensorOnAnotherDeviceIsRefused) {
    const Plan plan = plan_for(staged, Context({.backend = Backend::cuda, .device = 1}));
    launch(plan);
    const Tensors elsewhere(plan_for(staged, Context(on_cuda)));
    EXPECT_THAT([&] { plan.run(elsewhere.inputs, elsewhere.outputs); },
                Fails(ErrorKind::invalid, "tensor a is on CUDA device 0", "runs on device 1"));
}

TEST(Driver, ATallGridIsLaunchedInParts) {
    const Plan plan = plan_for("lrn shape=140000x2x2 size=5", Context(on_cuda));
    launch(plan);
    std::vector<unsigned> depths;
    for (const LaunchRecord& part : driver_record().launches) {
        depths.push_back(part.blocks[2]);
    }
    EXPECT_THAT(depths, testing::ElementsAre(65535, 65535, 8930));
}

TEST(Driver, NoKernelReadsItsOutputThroughTheReadOnlyCache) {
    for (const char* problem :
         {"convolution shape=1x4x9 out_channels=3 kernel=3 sum=1",
          "convolution shape=1x4x9 out_channels=3 kernel=3 sum=1 input_activation=relu layout=nhwc",
          "col2vol shape=1x2x5x7 kernel=2 accumulate=true"}) {
        const Plan plan = plan_for(problem, Context(on_cuda));
        Tensors tensors(plan);
        plan.run(tensors.inputs, tensors.outputs);
        tensors.inputs.back() = tensors.outputs[0];
        EXPECT_NO_THROW(plan.run(tensors.inputs, tensors.outputs)) << problem;
    }
}

TEST(Driver, WouldNoticeAKernelThatDid) {
    const Plan plan = plan_for("lrn shape=1x4x9 size=5", Context(on_cuda));
    const Tensors tensors(plan);
    plan.run(tensors.inputs, tensors.outputs);
    const LaunchRecord& last = driver_record().launches.back();
    CUfunction function = nullptr;
    cuModuleGetFunction(&function, last.module, last.entry.c_str());
    CUdeviceptr address = last.addresses[0];
    std::vector<void*> arguments(64, &address);
    cuCtxPushCurrent(last.context);
    EXPECT_EQ(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.data(), nullptr),
              CUDA_ERROR_ILLEGAL_ADDRESS);
    current_contexts().pop_back();
}

TEST(Driver, GetsEverythingBack) {
    int context = 0;  // Other tests' plans keep the primary context's kernels loaded.
    const DriverRecord before = driver_record();
    launch(plan_for(staged, Context({.backend = Backend::cuda, .handles = {.context = &context}})));
    launch(plan_for(staged, Context({.backend = Backend::cuda, .device = 1})));
    const DriverRecord& after = driver_record();
    EXPECT_EQ(std::tie(after.memory, after.primary_holders, after.modules, after.events),
              std::tie(before.memory, before.primary_holders, before.modules, before.events));
}

TEST(Driver, FailuresComeInItsOwnWords) {
    const Plan plan = plan_for(staged, Context(on_cuda));
    const reference::Binding binding(plan, random_inputs(plan.signature()));
    driver_record().next_wait = CUDA_ERROR_ILLEGAL_ADDRESS;
    EXPECT_THAT([&] { binding.run(); }, Fails(ErrorKind::device, "finish a run", "the stand-in says", "700"));
    EXPECT_THAT([&] { Buffer(plan.context(), DataType::f32, {int64_t{1} << 40}); },
                Fails(ErrorKind::out_of_memory, "allocate"));
}

TEST(Driver, AKernelThatCannotBeLoadedIsNoReasonToTakeAnother) {
    driver_record().next_load = CUDA_ERROR_OUT_OF_MEMORY;
    EXPECT_THAT([] { plan_for(staged, Context({.backend = Backend::cuda, .device = 1})); },
                Fails(ErrorKind::out_of_memory, "load a kernel"));
}

TEST(Driver, IsAskedWhetherAPointerIsItsOwn) {
    const Dims shape = {1, 1, 1, 1};
    const Correlation plan(Context(on_cuda), {.max_displacement = 0}, {shape});
    float host = 0;
    const View pretender = {.data = &host, .shape = shape, .backend = Backend::cuda};
    EXPECT_THAT([&] { plan.run(pretender, pretender, pretender); },
                Fails(ErrorKind::invalid, "host pointer"));
}

TEST(Driver, ALayerThatOverfillsSharedMemoryGetsAnotherKernel) {
    const Plan plan =
        plan_for("correlation shape=1x2x40x40 convention=sampler patch_size=9 dilation_patch=61 stride=2",
                 Context(on_cuda));
    EXPECT_THAT(plan.declined(),
                testing::Contains(testing::Field(&Declined::reason, HasSubstr("local memory"))));
    launch(plan);
}

}  // namespace
}  // namespace saltern::test
