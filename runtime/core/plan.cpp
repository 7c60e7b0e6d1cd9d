#include "saltern/plan.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iomanip>
#include <tuple>

#include "runtime/core/dry_run.h"
#include "runtime/core/operation.h"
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

/// Each line is written in one call, so that lines from several threads do not mix.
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

bool gives_nothing(const Signature& signature) {
    return std::ranges::all_of(signature.outputs,
                               [](const TensorSpec& output) { return output.shape.elements() == 0; });
}

/// Why a row does not take a problem.
struct Objection {
    /// How near the row came to taking it.
    enum class Stage { machine, problem, sizes };

    Stage stage;
    std::string reason;
};

/// When every row declines, this picks the one whose reason the user gets. It prefers a method to a
/// definition, then the row that came nearest, and then the last, since tables end with their most general.
class NearestMiss {
public:
    void consider(const Implementation& row, const Objection& objection) {
        const std::pair nearness(row.definition.empty(), objection.stage);
        if (name_.empty() || nearness >= nearness_) {
            nearness_ = nearness;
            name_ = row.name;
            reason_ = objection.reason;
        }
    }

    [[noreturn]] void fail_for(const Problem& problem, Backend backend) const {
        if (name_.empty()) {
            fail(ErrorKind::unsupported, problem.name(),
                 ": the table has no implementation of it on backend=", name_of(backend));
        }
        fail(ErrorKind::unsupported, problem.name(), ": ", reason_, " (", name_, ", given '", problem.text(),
             "')");
    }

private:
    std::pair<bool, Objection::Stage> nearness_;
    std::string_view name_;
    std::string reason_;
};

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
    Dims packed_in_a_run = {};  // The shape that plain weights are packed into.
    Signature without_weights = operation->signature();

    /// A plan whose outputs are all empty is never launched, so launchers need no test for that.
    bool idle = gives_nothing(operation->signature());

    /// Takes the row, or says why not.
    std::optional<Objection> adopt(const Implementation& row) {
        Engine& engine = context.engine();
        const Signature& signature = operation->signature();
        if (std::string reason = engine.obstacle_to(find_target(row.target)); !reason.empty()) {
            return Objection{Objection::Stage::machine, std::move(reason)};
        }
        if (!row.problem.empty() && row.problem != signature.problem.text()) {
            return Objection{Objection::Stage::problem,
                             concat("the kernel was compiled for '", row.problem, "'")};
        }
        if (std::string reason = operation->objection(row); !reason.empty()) {
            return Objection{Objection::Stage::problem, std::move(reason)};
        }
        // An idle plan still packs weights, which plans for other batch sizes can share.
        if (!idle || signature.packable()) {
            std::unique_ptr<const Launcher> candidate = operation->launcher(row, engine);
            if (std::string reason = candidate->objection(); !reason.empty()) {
                return Objection{Objection::Stage::sizes, std::move(reason)};
            }
            if (!idle) {
                DryRun outcome = engine.device() != nullptr ? dry_run(engine, *candidate, signature)
                                                            : DryRun{"", candidate->scratch_bytes()};
                if (!outcome.objection.empty()) {
                    return Objection{Objection::Stage::sizes, std::move(outcome.objection)};
                }
                scratch_bytes = outcome.scratch_bytes;
            }
            launcher = std::move(candidate);
            packing = launcher->packing();
            packed_in_a_run = launcher->for_plain_weights().packing().shape;
        }
        implementation = row;
        return std::nullopt;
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
        prepare_thread();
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

    /// Calls `perform` unless the plan is idle, and logs the run if asked to.
    template <typename Work>
    [[nodiscard]] Event compute(Work work) const {
        const bool logged = context.engine().verbosity() >= 1;
        const Clock::time_point start = logged ? Clock::now() : Clock::time_point();
        Event event = idle ? Event() : perform(work);
        if (logged) {
            event.wait();
            log_line("run | ", operation->signature().problem.text(), " | ", implementation.name, " | ",
                     std::fixed, std::setprecision(3), milliseconds_since(start), " ms");
        }
        return event;
    }

    static void launch(const Launcher& reader, Run& run, std::span<const ConstView> before,
                       const ConstView& packed, std::span<const ConstView> after,
                       std::span<const View> outputs) {
        constexpr size_t most_inputs = 5;
        std::array<ConstView, most_inputs> inputs;
        std::ranges::copy(before, inputs.begin());
        inputs.at(before.size()) = packed;
        std::ranges::copy(after, inputs.begin() + before.size() + 1);
        reader.launch(run, std::span(inputs).first(before.size() + 1 + after.size()), outputs);
    }
};

Plan::Plan(const Context& context, const Operator& op, const Problem& problem, const Table& table) {
    State state{context, resolve(op, problem)};
    const Engine& engine = context.engine();
    NearestMiss nearest;
    const bool served = std::ranges::any_of(table, [&](const Implementation& row) {
        if (!op.is_served_by(row) || row.backend != context.backend()) {
            return false;
        }
        const std::optional<Objection> objection = state.adopt(row);
        if (objection) {
            nearest.consider(row, *objection);
            state.declined.push_back({std::string(row.name), objection->reason});
        }
        return !objection;
    });

    const Problem& canonical = state.operation->signature().problem;
    if (engine.verbosity() >= 2) {
        log_line("plan | ", canonical.text(), " | ", served ? state.implementation.name : "none");
        for (const auto& [name, reason] : state.declined) {
            log_line("  declined | ", name, " | ", reason);
        }
    }
    if (!served) {
        nearest.fail_for(canonical, context.backend());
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

std::string Plan::method() const {
    return state_->launcher ? state_->launcher->method() : "";
}

const std::vector<Declined>& Plan::declined() const {
    return state_->declined;
}

size_t Plan::scratch_bytes() const {
    return state_->scratch_bytes;
}

Event Plan::run(std::span<const ConstView> inputs, std::span<const View> outputs) const {
    check_views(context().engine(), signature(), inputs, outputs);
    return state_->compute([&](Run& run) {
        if (const std::optional<size_t> weights = signature().packable()) {
            const Launcher& launcher = state_->launcher->for_plain_weights();
            const Scratch packed(run, state_->packed_in_a_run);
            launcher.pack(run, inputs[*weights], packed.view());
            State::launch(launcher, run, inputs.first(*weights), packed.view(), inputs.subspan(*weights + 1),
                          outputs);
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
    const Launcher* reader = weights.format_ == state_->packing.format
                                 ? state_->launcher.get()
                                 : state_->launcher->reader_of(weights.format_);
    if (reader == nullptr) {
        refuse(signature().problem.name(), ": was given ", weights.format_, ", but this plan packs ",
               state_->packing.format);
    }
    if (&weights.buffer_.context().engine() != &context().engine() &&
        (packed.backend != Backend::cpu || context().backend() != Backend::cpu)) {
        refuse(signature().problem.name(),
               ": the weights were packed in another context, whose memory this one cannot reach");
    }
    check_views(context().engine(), state_->without_weights, inputs, outputs);
    return state_->compute([&](Run& run) {
        State::launch(*reader, run, inputs.first(index), packed, inputs.subspan(index), outputs);
    });
}

}  // namespace saltern
