// A problem's plan, which must come at once whatever the size. A small one is also run between guard pages,
// and held against the reference.

#include "tests/fuzz/target.h"
#include "tests/support/family_problems.h"
#include "tests/support/strided.h"

namespace {

/// Huge strides, dilations and paddings must suit each other, which changing one number at a time seldom
/// gives.
std::string extreme_problem(unsigned seed) {
    using namespace saltern;
    std::mt19937 random(seed);
    const std::string name(all_operators()[random() % all_operators().size()].op->name);
    const test::FamilyProblems& family = test::problem_lister(name)();
    const Problem problem =
        Problem::parse(name + " " + (family.extreme != nullptr ? family.extreme : family.random)(random));
    return (family.adapt != nullptr ? family.adapt(problem) : problem).text();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

/// Mostly changes one number, since nearly any other change is refused.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
    constexpr std::string_view digits = "0123456789";
    std::minstd_rand random(seed);
    if (seed % 4 == 0) {
        return extreme_problem(seed).copy(reinterpret_cast<char*>(data), most);
    }
    std::string text(data, data + size);
    const size_t begin = text.find_first_of(digits, random() % (size + 1));
    if (begin == std::string::npos || random() % 4 == 0) {
        return LLVMFuzzerMutate(data, size, most);
    }
    const auto near_a_power = (int64_t{1} << random() % 32) - 1 + static_cast<int64_t>(random() % 3);
    const int64_t number = random() % 2 == 0 ? near_a_power : static_cast<int64_t>(random() % 20);
    text.replace(begin, text.find_first_not_of(digits, begin) - begin, std::to_string(number));
    return text.copy(reinterpret_cast<char*>(data), most);
}
// NOLINTEND(readability-identifier-naming)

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
