#include "saltern/plan.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iomanip>
#include <tuple>

#include "runtime/core/operation.h"
#include "runtime/core/rehearsal.h"
#include "runtime/core/scratch.h"
#include "runtime/core/view_checks.h"
#include "runtime/problem/text.h"

namespace saltern {
namespace {

using namespace detail;
using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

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

std::optional<size_t> Signature::packable() const {
    const auto found = std::ranges::find(inputs, TensorSpec::Use::packable, &TensorSpec::use);
    return found != inputs.end() ? std::optional<size_t>(found - inputs.begin()) : std::nullopt;
}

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
    Packing packing = {};
    Signature without_weights = operation->signature();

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
            packing = launcher->packing();
        }
        return rehearsal.objection;
    }

    [[nodiscard]] size_t weights_index() const {
        const std::optional<size_t> index = operation->signature().packable();
        if (!index) {
            refuse(operation->signature().problem.name(), ": has no weights to pack");
        }
        return *index;
    }

    /// Calls `work` with a run.
    template <typename Work>
    [[nodiscard]] Event perform(Work work) const {
        Engine& engine = context.engine();
        if (Device* device = engine.device()) {
            const std::scoped_lock lock(engine.queueing());
            Run run(engine, engine.device_workspace());
            device->begin_run();
            work(run);
            return Event(device->end_run());
        }
        const Clock::time_point start = Clock::now();
        Run run(engine, nullptr);
        work(run);
        return Event(milliseconds_since(start));
    }

    /// The same, unless the outputs are empty, and with a line in the log.
    template <typename Work>
    [[nodiscard]] Event compute(std::span<const View> outputs, Work work) const {
        const bool logged = context.engine().verbosity() >= 1;
        const Clock::time_point start = logged ? Clock::now() : Clock::time_point();
        const bool empty =
            std::ranges::all_of(outputs, [](const View& output) { return output.shape.elements() == 0; });
        Event event = empty ? Event() : perform(work);
        if (logged) {
            event.wait();
            log_line("run | ", operation->signature().problem.text(), " | ", implementation.name, " | ",
                     std::fixed, std::setprecision(3), milliseconds_since(start), " ms");
        }
        return event;
    }

    void launch(Run& run, std::span<const ConstView> before, const ConstView& packed,
                std::span<const ConstView> after, std::span<const View> outputs) const {
        constexpr size_t most_inputs = 5;
        std::array<ConstView, most_inputs> inputs;
        std::ranges::copy(before, inputs.begin());
        inputs.at(before.size()) = packed;
        std::ranges::copy(after, inputs.begin() + before.size() + 1);
        launcher->launch(run, std::span(inputs).first(before.size() + 1 + after.size()), outputs);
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
    if (const std::optional<size_t> weights = state.operation->signature().packable()) {
        std::vector<TensorSpec>& inputs = state.without_weights.inputs;
        inputs.erase(inputs.begin() + static_cast<ptrdiff_t>(*weights));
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
    check_views(context().engine(), signature(), inputs, outputs);
    return state_->compute(outputs, [&](Run& run) {
        if (const std::optional<size_t> weights = signature().packable()) {
            const Scratch packed(run, state_->packing.shape);
            state_->launcher->pack(run, inputs[*weights], packed.view());
            state_->launch(run, inputs.first(*weights), packed.view(), inputs.subspan(*weights + 1), outputs);
        } else {
            state_->launcher->launch(run, inputs, outputs);
        }
    });
}

PackedWeights Plan::pack(const ConstView& weights) const {
    check_view(context().engine(), signature(), signature().inputs[state_->weights_index()], weights);
    const Buffer packed(context(), DataType::f32, state_->packing.shape);
    state_->perform([&](Run& run) { state_->launcher->pack(run, weights, packed.view()); }).wait();
    return {packed, state_->packing.format};
}

Event Plan::run(std::span<const ConstView> inputs, const PackedWeights& weights,
                std::span<const View> outputs) const {
    const size_t index = state_->weights_index();
    const View& packed = weights.buffer_.view();
    if (weights.format_ != state_->packing.format) {
        refuse(signature().problem.name(), ": was given ", weights.format_, ", but this plan packs ",
               state_->packing.format);
    }
    if (&weights.buffer_.context().engine() != &context().engine() &&
        (packed.backend != Backend::cpu || context().backend() != Backend::cpu)) {
        refuse(signature().problem.name(),
               ": the weights were packed in another context, whose memory this one cannot reach");
    }
    check_views(context().engine(), state_->without_weights, inputs, outputs);
    return state_->compute(outputs, [&](Run& run) {
        state_->launch(run, inputs.first(index), packed, inputs.subspan(index), outputs);
    });
}

}  // namespace saltern
