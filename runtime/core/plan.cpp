#include "saltern/plan.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iomanip>
#include <tuple>

#include "runtime/core/operation.h"
#include "runtime/core/rehearsal.h"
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

[[noreturn]] void fail_unserved(const Problem& problem, Backend backend,
                                const std::vector<Declined>& declined) {
    std::vector<std::string> reasons;
    reasons.reserve(declined.size());
    for (const auto& [name, reason] : declined) {
        reasons.push_back(concat(name, ": ", reason));
    }
    fail(ErrorKind::unsupported, "no implementation takes '", problem.text(), "': ",
         reasons.empty() ? concat("the table has none for it on backend=", name_of(backend))
                         : join(reasons, "; "));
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
    size_t scratch_bytes = 0;
    std::vector<Declined> declined = {};

    /// Takes the row, or says why not.
    std::string adopt(const Implementation& row) {
        Engine& engine = context.engine();
        if (std::string reason = objection(row, *operation, engine); !reason.empty()) {
            return reason;
        }
        std::unique_ptr<const Launcher> candidate = operation->launcher(row, engine);
        const Rehearsal rehearsal = rehearse(engine, row, *candidate, operation->signature());
        if (rehearsal.objection.empty()) {
            implementation = row;
            launcher = std::move(candidate);
            scratch_bytes = rehearsal.scratch_bytes;
        }
        return rehearsal.objection;
    }

    [[nodiscard]] Event launch(std::span<const ConstView> inputs, std::span<const View> outputs) const {
        Engine& engine = context.engine();
        if (Device* device = engine.device()) {
            const std::scoped_lock lock(engine.queueing());
            Run run(engine, engine.device_workspace());
            device->begin_run();
            launcher->launch(run, inputs, outputs);
            return Event(device->end_run());
        }
        const auto start = std::chrono::steady_clock::now();
        Run run(engine, nullptr);
        launcher->launch(run, inputs, outputs);
        return Event(
            std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
};

Plan::Plan(const Context& context, const Operator& op, const Problem& problem, const Table& table) {
    State state{context, resolve(op, problem)};
    const Engine& engine = context.engine();
    for (const Implementation& row : table) {
        if (row.pass == op.pass && row.backend == context.backend() && !state.launcher) {
            if (std::string reason = state.adopt(row); !reason.empty()) {
                state.declined.push_back({std::string(row.name), std::move(reason)});
            }
        }
    }

    const Problem& canonical = state.operation->signature().problem;
    if (engine.verbosity() >= 2) {
        log_line("plan | ", canonical.text(), " | ", state.launcher ? state.implementation.name : "none");
        for (const auto& [name, reason] : state.declined) {
            log_line("  declined | ", name, " | ", reason);
        }
    }
    if (!state.launcher) {
        fail_unserved(canonical, context.backend(), state.declined);
    }
    state_ = std::make_shared<const State>(std::move(state));
}

const Context& Plan::context() const {
    return state_->context;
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
    return state_->scratch_bytes;
}

Event Plan::run(std::span<const ConstView> inputs, std::span<const View> outputs) const {
    using Clock = std::chrono::steady_clock;
    const Engine& engine = context().engine();
    const bool logged = engine.verbosity() >= 1;
    const Clock::time_point start = logged ? Clock::now() : Clock::time_point();

    check_views(engine, signature(), inputs, outputs);
    const bool empty =
        std::ranges::all_of(outputs, [](const View& output) { return output.shape.elements() == 0; });
    Event event = empty ? Event() : state_->launch(inputs, outputs);

    if (logged) {
        event.wait();
        const std::chrono::duration<double, std::milli> time = Clock::now() - start;
        log_line("run | ", signature().problem.text(), " | ", implementation().name, " | ", std::fixed,
                 std::setprecision(3), time.count(), " ms");
    }
    return event;
}

}  // namespace saltern
