#include <HalideRuntime.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "runtime/device/opencl_api.h"
#include "tests/support/support.h"

namespace saltern::test {
namespace {

using namespace detail::opencl;

constexpr const char* small = "correlation shape=1x3x5x7 pad_size=1";

class Opencl : public testing::Test {
protected:
    void SetUp() override {
        if (const std::string absence = absence_of(Backend::opencl); !absence.empty()) {
            GTEST_SKIP() << absence;
        }
    }

    static DeviceHandles shared() { return shared_context(Backend::opencl).handles(); }
    static cl_context context() { return static_cast<cl_context>(shared().context); }

    static Owned<cl_command_queue> queue_with(cl_command_queue_properties properties) {
        auto* device = info<cl_device_id>(api().clGetCommandQueueInfo,
                                          static_cast<cl_command_queue>(shared().queue), CL_QUEUE_DEVICE);
        return create("make a queue", api().clCreateCommandQueue, context(), device, properties);
    }

    /// Holds the queue up until the event that it returns is opened.
    static Owned<cl_event> gate_on(cl_command_queue queue) {
        const detail::DriverLibrary& driver = api().library;
        Owned<cl_event> gate =
            create("make an event", driver.find<decltype(clCreateUserEvent)>("clCreateUserEvent"), context());
        cl_event waited = gate.get();
        driver.find<decltype(clEnqueueBarrierWithWaitList)>("clEnqueueBarrierWithWaitList")(queue, 1, &waited,
                                                                                            nullptr);
        return gate;
    }

    static void open(const Owned<cl_event>& gate) {
        api().library.find<decltype(clSetUserEventStatus)>("clSetUserEventStatus")(gate.get(), CL_COMPLETE);
    }
};

TEST_F(Opencl, RunReturnsWhileTheCallersQueueIsHeldUp) {
    const Owned<cl_command_queue> queue = queue_with(0);
    const Plan plan =
        plan_for(small, Context({.backend = Backend::opencl, .handles = {.queue = queue.get()}}));
    const reference::Trial trial(plan.signature(), random_inputs(plan.signature()));
    reference::Binding binding(plan, trial.inputs());

    const Owned<cl_event> gate = gate_on(queue.get());
    const Event event = binding.start();
    open(gate);

    event.wait();
    EXPECT_EQ(trial.judge(binding.outputs()).fault, "");
    EXPECT_THAT([&] { return event.milliseconds(); },
                Fails(ErrorKind::unsupported, "CL_QUEUE_PROFILING_ENABLE"));
}

TEST_F(Opencl, AContextWaitsForAllThatIsQueued) {
    const Owned<cl_command_queue> queue = queue_with(0);
    const Plan plan =
        plan_for(small, Context({.backend = Backend::opencl, .handles = {.queue = queue.get()}}));
    const reference::Binding binding(plan, random_inputs(plan.signature()));
    const Owned<cl_event> gate = gate_on(queue.get());
    std::ignore = binding.start();
    std::atomic<bool> is_open = false;
    const std::jthread keeper([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        is_open = true;
        open(gate);
    });
    plan.context().wait();
    EXPECT_TRUE(is_open);
}

TEST_F(Opencl, HoldsItsContextItself) {
    const Owned<cl_command_queue> queue = queue_with(0);
    const auto holders = [] {
        return info<cl_uint>(api().clGetContextInfo, context(), CL_CONTEXT_REFERENCE_COUNT);
    };
    const cl_uint before = holders();
    {
        const Context guest({.backend = Backend::opencl, .handles = {.queue = queue.get()}});
        EXPECT_EQ(holders(), before + 1);
    }
    EXPECT_EQ(holders(), before);
}

TEST_F(Opencl, RefusesAnOutputThatIsPartOfAnInputsBuffer) {
    const Lrn plan(shared_context(Backend::opencl), {.size = 3}, {{1, 4, 1024}});
    const Buffer whole(plan.context(), DataType::f32, {2, 4, 1024});
    const cl_buffer_region region = {4096, whole.bytes() / 2};
    const Owned<cl_mem> part = create(
        "make a sub-buffer", api().library.find<decltype(clCreateSubBuffer)>("clCreateSubBuffer"),
        static_cast<cl_mem>(whole.view().data), CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    const auto tensor_in = [](void* memory) {
        return View{.data = memory, .shape = {1, 4, 1024}, .backend = Backend::opencl};
    };
    EXPECT_THAT([&] { plan.run(tensor_in(whole.view().data), tensor_in(part.get())); },
                Fails(ErrorKind::invalid, "overlaps input x"));
}

TEST_F(Opencl, IsRefusedInTheChildOfAFork) {
    const Plan plan = plan_for(small, shared_context(Backend::opencl));
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        EXPECT_THAT([&] { expect_right(plan); }, Fails(ErrorKind::device, "fork"));
        EXPECT_THAT([] { Context({.backend = Backend::opencl}); }, Fails(ErrorKind::device, "fork"));
        _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

TEST_F(Opencl, MakesAQueueInTheCallersContext) {
    const Context guest({.backend = Backend::opencl, .handles = {.context = context()}});
    EXPECT_EQ(guest.handles().context, context());
    EXPECT_NE(guest.handles().queue, shared().queue);
}

TEST_F(Opencl, RefusesAQueueThatIsOutOfOrderOrAnothers) {
    const Owned<cl_command_queue> queue = queue_with(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    EXPECT_THAT([&] { Context({.backend = Backend::opencl, .handles = {.queue = queue.get()}}); },
                Fails(ErrorKind::unsupported, "out of order"));
    const Context other({.backend = Backend::opencl});
    EXPECT_THAT([&] { Context({.backend = Backend::opencl, .handles = {context(), other.handles().queue}}); },
                Fails(ErrorKind::invalid, "another context"));
}

TEST_F(Opencl, RefusesAnotherContextsMemory) {
    const Dims shape = {1, 1, 1, 1};
    const Buffer foreign(Context({.backend = Backend::opencl}), DataType::f32, shape);
    const Correlation plan(shared_context(Backend::opencl), {.max_displacement = 0}, {shape});
    EXPECT_THAT([&] { plan.run(foreign.view(), foreign.view(), foreign.view()); },
                Fails(ErrorKind::invalid, "another OpenCL context"));
}

TEST_F(Opencl, ReportsAKernelThatLeavesItsBuffer) {
    const Context& checking = shared_context(Backend::opencl, true);
    const Plan sound(checking, correlation_operator, Problem::parse(small),
                     correlation_implementations().only("opencl/general"));
    static Kernel real = nullptr;
    // The output is the last of the forward kernel's arguments.
    static constexpr Kernel with_rows_too_far_apart = [](void** arguments) {
        static_cast<halide_buffer_t*>(arguments[31])->dim[1].stride += 1;
        return real(arguments);
    };
    Implementation row = sound.implementation();
    real = row.kernels[0];
    row.kernels = {&with_rows_too_far_apart, 1};
    const Plan faulty(checking, correlation_operator, Problem::parse(small), Table({&row, 1}));

    EXPECT_THAT([&] { evaluate(faulty, random_inputs(faulty.signature())); },
                Fails(ErrorKind::device, "out of range", "buffer of 315"));
    expect_right(sound);
}

}  // namespace
}  // namespace saltern::test
