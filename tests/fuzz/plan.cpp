// A problem's plan, which must come at once whatever the size. A small one is also run between guard pages,
// and held against the reference.

#include "tests/fuzz/target.h"
#include "tests/support/strided.h"

void fuzz(std::string_view input) {
    using namespace saltern;
    using namespace saltern::test;
    static GuardedScratch scratch(Edge::last);
    static const Context context({.threads = 1, .poison_scratch = true, .allocator = scratch.allocator()});
    const Plan plan = plan_for(std::string(input), context);
    const Signature& signature = plan.signature();
    if (signature.bytes > 2e5 || signature.flops > 2e6 || signature.inputs[0].shape.elements() == 0) {
        return;
    }
    const reference::Trial trial(signature, random_inputs(signature), 32);
    const std::string fault = trial.judge(evaluate_strided(plan, trial.inputs(), Edge::last)).fault;
    require(fault.empty(), fault);
}
