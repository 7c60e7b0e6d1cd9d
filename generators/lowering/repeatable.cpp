#include <ranges>
#include <set>

#include "generators/lowering/loops.h"
#include "generators/lowering/stage_names.h"
#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

void refuse_racing_terms(const StageSchedule& schedule, const std::string& stage) {
    for (const Dim& loop : schedule.dims()) {
        if (!loop.is_pure() && loop.is_unordered_parallel()) {
            detail::refuse(stage, " adds its terms in parallel along ", loop_name(loop.var),
                           ", so results would not repeat; rfactor() gives each thread a sum of its own");
        }
    }
}

/// Halide's simplifier makes names by adding ".s", which silently stand for a loop that has that name.
void refuse_clashing_name(const StageSchedule& schedule, const std::string& stage) {
    for (const Split& split : schedule.splits()) {
        if (split.outer.ends_with(".s") || split.inner.ends_with(".s")) {
            detail::refuse(
                stage, " has a split into a loop named s, which Halide 21 may compile wrongly; rename it");
        }
    }
}

void guard_parallel_splits(StageSchedule& schedule) {
    std::set<std::string> in_parallel;
    for (const Dim& loop : schedule.dims()) {
        if (loop.for_type == ForType::Parallel) {
            in_parallel.insert(loop.var);
        }
    }
    // Going backwards finds each loop that a parallel one was made from.
    for (Split& step : std::views::reverse(schedule.splits())) {
        if (step.split_type == Split::FuseVars) {
            if (in_parallel.contains(step.old_var)) {
                in_parallel.insert({step.outer, step.inner});
            }
            continue;
        }
        const bool shifts =
            step.tail == TailStrategy::ShiftInwards || step.tail == TailStrategy::ShiftInwardsAndBlend;
        if (step.split_type == Split::SplitVar && shifts && in_parallel.contains(step.outer)) {
            step.tail = TailStrategy::GuardWithIf;
        }
        if (in_parallel.contains(step.outer) || in_parallel.contains(step.inner)) {
            in_parallel.insert(step.old_var);
        }
    }
}

void make_repeatable(Definition& definition, const std::string& stage) {
    refuse_racing_terms(definition.schedule(), stage);
    refuse_clashing_name(definition.schedule(), stage);
    guard_parallel_splits(definition.schedule());
    for (Specialization& special : definition.specializations()) {
        make_repeatable(special.definition, stage);
    }
}

}  // namespace

void make_repeatable(const Pipeline& pipeline) {
    for (const Func& func : consumers_first(pipeline)) {
        Function stage = func.function();
        const std::string name = plain_name(stage.name());
        if (stage.schedule().async() || stage.schedule().memoized()) {
            detail::refuse(
                name,
                " asks for async() or memoize(), whose threads and cache Saltern's kernels do not have");
        }
        make_repeatable(stage.definition(), name);
        for (size_t update = 0; update < stage.updates().size(); ++update) {
            make_repeatable(stage.update(static_cast<int>(update)), name);
        }
    }
}

}  // namespace saltern::generators
