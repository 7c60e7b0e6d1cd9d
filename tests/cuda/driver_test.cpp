// The host's side of CUDA, against the stand-in driver. No kernel runs here.

#include "saltern/probe.h"
#include "tests/cuda/stand_in_driver.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

constexpr const char* staged = "correlation shape=2x6x9x11 pad_size=1 layout=nhwc dtype=f16";
constexpr ContextOptions on_cuda = {.backend = Backend::cuda};

void launch(const Plan& plan) {
    const int before = driver_record().launches;
    evaluate(plan, random_inputs(plan.signature()));
    EXPECT_GT(driver_record().launches, before);
}

class EachKernel : public Sweeping {};

TEST_P(EachKernel, LoadsAndLaunchesWithinTheDevicesLimits) {
    for (const char* more : {"", " dtype=f16", " dtype=bf16", " layout=nhwc"}) {
        std::ranges::for_each(plans(problems().typical, more), launch);
    }
    if (GetParam().op->pass == "convolution" && GetParam().row.definition.empty()) {
        std::ranges::for_each(plans(problems().typical, " bias=true"), launch);
    }
    if (GetParam().op == &convolution_operator && GetParam().row.definition.empty()) {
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
    EXPECT_EQ(after.launches, before.launches + 4);
    EXPECT_EQ(std::tie(after.allocations, after.copies, after.waits, after.modules),
              std::tie(before.allocations, before.copies, before.waits, before.modules));
    EXPECT_EQ(plan.context().scratch_high_water(), plan.scratch_bytes());
    EXPECT_EQ(event.milliseconds(), 1.5);
}

TEST(Driver, RunsInTheCallersContextAndStreamAndLeavesNoneCurrent) {
    int context = 0;
    int stream = 0;
    launch(plan_for(staged, Context({.backend = Backend::cuda, .handles = {&context, &stream}})));
    EXPECT_EQ(static_cast<void*>(driver_record().launch_context), &context);
    EXPECT_EQ(static_cast<void*>(driver_record().launch_stream), &stream);
    EXPECT_TRUE(driver_record().current.empty());
}

TEST(Driver, GetsEverythingBack) {
    const DriverRecord before = driver_record();
    launch(plan_for(staged, Context(on_cuda)));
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

TEST(Driver, IsAskedWhetherAPointerIsItsOwn) {
    const Dims shape = {1, 1, 1, 1};
    const Correlation plan(Context(on_cuda), {.max_displacement = 0}, {shape});
    float host = 0;
    const View pretender = {.data = &host, .shape = shape, .backend = Backend::cuda};
    EXPECT_THAT([&] { plan.run(pretender, pretender, pretender); },
                Fails(ErrorKind::invalid, "host pointer"));
}

TEST(Driver, ALayerThatOverfillsSharedMemoryGetsAnotherKernel) {
    const Plan plan = plan_for(
        "correlation shape=1x2x40x40 convention=sampler patch_size=9 dilation_patch=60", Context(on_cuda));
    EXPECT_THAT(plan.declined(),
                testing::Contains(testing::Field(&Declined::reason, HasSubstr("local memory"))));
    launch(plan);
}

}  // namespace
}  // namespace saltern::test
