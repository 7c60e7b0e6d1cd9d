#include <HalideBuffer.h>
#include <foreign.h>

#include <atomic>

#include "saltern/probe.h"
#include "tests/support/support.h"

namespace saltern::test {
namespace {

std::atomic<int> allocations;
std::atomic<int> loops;
std::atomic<int> errors;

void count_halide_calls() {
    allocations = loops = errors = 0;
    halide_set_custom_malloc([](void* context, size_t bytes) {
        ++allocations;
        return halide_default_malloc(context, bytes);
    });
    halide_set_custom_do_par_for([](void* context, halide_task_t task, int min, int count, uint8_t* closure) {
        ++loops;
        for (int index = min; index < min + count; ++index) {
            task(context, index, closure);
        }
        return 0;
    });
    halide_set_error_handler([](void* /*context*/, const char* /*message*/) { ++errors; });
}

TEST(AnotherHalideLibrary, KeepsItsHandlersAndSeesNoneOfOurCalls) {
    count_halide_calls();
    expect_right(plan_for("correlation shape=1x16x20x40 max_displacement=4 pad_size=4"));
    EXPECT_EQ(allocations + loops + errors, 0);

    Halide::Runtime::Buffer<int> steps(8);
    ASSERT_EQ(foreign(steps), 0);
    EXPECT_EQ(steps(5), 11);
    EXPECT_EQ(allocations, 1);
    EXPECT_EQ(loops, 1);
    EXPECT_NE(foreign(nullptr), 0);
    EXPECT_EQ(errors, 1);
}

TEST(AnotherHalideLibrary, DoesNotHearOfOurKernelsErrors) {
    count_halide_calls();
    static Kernel real = nullptr;
    // The probe's arguments are the run, three scalars, the input and the output.
    static constexpr Kernel without_input = [](void** arguments) {
        arguments[4] = nullptr;
        return real(arguments);
    };
    const Problem problem = Problem::parse("probe elements=6144");
    Implementation row = Plan(Context(), probe_operator, problem, probe_implementations()).implementation();
    real = row.kernels[0];
    row.kernels = {&without_input, 1};
    const Plan plan(Context(), probe_operator, problem, Table({&row, 1}));

    EXPECT_THAT([&] { evaluate(plan, random_inputs(plan.signature())); },
                Fails(ErrorKind::device, "nullptr"));
    EXPECT_EQ(errors, 0);
}

}  // namespace
}  // namespace saltern::test
