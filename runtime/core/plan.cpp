#include "saltern/plan.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iomanip>
#include <tuple>

#include "runtime/core/operation.h"
#include "runtime/core/run.h"
#include "runtime/core/view_checks.h"
#include "runtime/problem/text.h"

namespace saltern {
namespace {

using namespace detail;

/// One write for each line, so that lines from several threads do not mix.
template <typename... Parts>
void log_line(const Parts&... parts) {
    std::ignore = std::fputs(concat("saltern: ", parts..., "\n").c_str(), stderr);
}

std::unique_ptr<const Operation> resolve(const Operator& op, const Problem& problem) {
    if (problem.name() != op.name) {
        refuse(op.name, ": was given a problem for ", problem.name());
    }
    return op.resolve(problem);
}

std::string objection(const Implementation& row, const Operation& operation, const Engine& engine) {
    if (!row.problem.empty() && row.problem != operation.signature().problem.text()) {
        return concat("it was compiled for '", row.problem, "'");
    }
    const std::string obstacle = engine.obstacle_to(find_target(row.target));
    return obstacle.empty() ? operation.objection(row, engine) : obstacle;
}

[[noreturn]] void fail_unserved(const Problem& problem, const std::vector<Declined>& declined) {
    std::vector<std::string> reasons;
    reasons.reserve(declined.size());
    for (const auto& [name, reason] : declined) {
        reasons.push_back(concat(name, ": ", reason));
    }
    fail(ErrorKind::unsupported, "no implementation takes '", problem.text(),
         "': ", reasons.empty() ? "the table has none for this operator" : join(reasons, "; "));
}

}  // namespace

Signature signature_of(const Operator& op, const Problem& problem) {
    return resolve(op, problem)->signature();
}

struct Plan::State {
    Context context;
    std::unique_ptr<const Operation> operation;
    Implementation implementation = {};
    std::unique_ptr<const Launcher> launcher = {};
    std::vector<Declined> declined = {};
};

Plan::Plan(const Context& context, const Operator& op, const Problem& problem, const Table& table) {
    State state{context, resolve(op, problem)};
    const Engine& engine = context.engine();
    for (const Implementation& row : table) {
        if (row.pass != op.pass) {
            continue;
        }
        if (std::string reason = objection(row, *state.operation, engine); !reason.empty()) {
            state.declined.push_back({std::string(row.name), std::move(reason)});
            continue;
        }
        state.implementation = row;
        state.launcher = state.operation->launcher(row, engine);
        break;
    }

    const Problem& canonical = state.operation->signature().problem;
    if (engine.verbosity() >= 2) {
        log_line("plan | ", canonical.text(), " | ", state.launcher ? state.implementation.name : "none");
        for (const auto& [name, reason] : state.declined) {
            log_line("  declined | ", name, " | ", reason);
        }
    }
    if (!state.launcher) {
        fail_unserved(canonical, state.declined);
    }
    state_ = std::make_shared<const State>(std::move(state));
}

const Signature& Plan::signature() const {
    return state_->operation->signature();
}

const Implementation& Plan::implementation() const {
    return state_->implementation;
}

const std::vector<Declined>& Plan::declined() const {
    return state_->declined;
}

size_t Plan::scratch_bytes() const {
    return state_->launcher->scratch_bytes();
}

void Plan::run(std::span<const ConstView> inputs, std::span<const View> outputs) const {
    using Clock = std::chrono::steady_clock;
    Engine& engine = state_->context.engine();
    const bool logged = engine.verbosity() >= 1;
    const Clock::time_point start = logged ? Clock::now() : Clock::time_point();

    check_views(signature(), inputs, outputs);
    if (std::ranges::any_of(outputs, [](const View& output) { return output.shape.elements() > 0; })) {
        Run run(engine);
        state_->launcher->launch(run, inputs, outputs);
    }

    if (logged) {
        const std::chrono::duration<double, std::milli> time = Clock::now() - start;
        log_line("run | ", signature().problem.text(), " | ", implementation().name, " | ", std::fixed,
                 std::setprecision(3), time.count(), " ms");
    }
}

}  // namespace saltern
