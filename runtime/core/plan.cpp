#include "saltern/plan.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iomanip>
#include <limits>
#include <tuple>
#include <utility>

#include "runtime/core/dry_run.h"
#include "runtime/core/operation.h"
#include "runtime/core/scratch.h"
#include "runtime/core/view_checks.h"
#include "runtime/problem/ranking.h"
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
    Packing packing_in_a_run = {};  // What a run does with plain weights.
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
            packing = candidate->packing();
            packing_in_a_run = candidate->for_plain_weights().packing();
            launcher = std::move(candidate);
            if (std::string reason = idle ? "" : measure_scratch(); !reason.empty()) {
                launcher.reset();
                return Objection{Objection::Stage::sizes, std::move(reason)};
            }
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

    /// Returns null if there is none.
    [[nodiscard]] const Launcher* reader_of(const PackedWeights& weights) const {
        if (!launcher) {
            return nullptr;
        }
        return weights.format_ == packing.format ? launcher.get() : launcher->reader_of(weights.format_);
    }

    [[nodiscard]] std::optional<PackedWeights> pack(const ConstView& weights, size_t most_bytes) const {
        const Signature& signature = operation->signature();
        check_view(context.engine(), signature, signature.inputs[weights_index()], weights);
        const Launcher* packer = launcher->packer_within(most_bytes);
        if (packer == nullptr) {
            return std::nullopt;
        }
        const auto [shape, format, is_plain] = packer->packing();
        const Buffer packed(context, is_plain ? signature.type : DataType::f32, shape);
        perform([&](Run& run) { packer->pack(run, weights, packed.view()); }).wait();
        return PackedWeights(packed, format);
    }

    /// Sets `scratch_bytes`. Returns why the launcher cannot run on the device, or nothing.
    std::string measure_scratch() {
        Engine& engine = context.engine();
        if (engine.device() == nullptr) {
            scratch_bytes = launcher->scratch_bytes();
            return {};
        }
        const Signature& signature = operation->signature();
        std::vector<ConstView> inputs = placeholders<const void*>(signature.inputs, signature.type);
        const std::scoped_lock lock(engine.queueing());
        DryRun dry(engine);
        try {
            if (const std::optional<size_t> weights = signature.packable(); weights && !packing.is_plain) {
                const View packed = {.data = this, .shape = packing.shape};
                launcher->pack(dry.run(), std::exchange(inputs[*weights], packed), packed);
            }
            launcher->launch(dry.run(), inputs, placeholders<void*>(signature.outputs, signature.type));
        } catch (const Error& error) {
            if (dry.driver_failed()) {
                throw;
            }
            return concat("the kernel's tiles do not fit the problem (", error.what(), ")");
        }
        scratch_bytes = dry.scratch_bytes();
        return dry.objection();
    }

    // These two check a run's tensors, and return the work to call with the run.

    [[nodiscard]] auto work_on(std::span<const ConstView> inputs, std::span<const View> outputs) const {
        check_views(context.engine(), operation->signature(), inputs, outputs);
        return [=, this](Run& run) {
            const std::optional<size_t> weights = operation->signature().packable();
            const Launcher& reader = launcher->for_plain_weights();
            if (!weights || packing_in_a_run.is_plain) {
                reader.launch(run, inputs, outputs);
                return;
            }
            const Scratch packed(run, packing_in_a_run.shape);
            reader.pack(run, inputs[*weights], packed.view());
            launch(reader, run, inputs.first(*weights), packed.view(), inputs.subspan(*weights + 1), outputs);
        };
    }

    [[nodiscard]] auto work_on(std::span<const ConstView> inputs, const PackedWeights& weights,
                               std::span<const View> outputs) const {
        const size_t index = weights_index();
        const std::string_view name = operation->signature().problem.name();
        const View& packed = weights.buffer_.view();
        const Launcher* reader = reader_of(weights);
        if (reader == nullptr) {
            refuse(name, ": was given ", weights.format_, ", but this plan packs ", packing.format);
        }
        if (&weights.buffer_.context().engine() != &context.engine() &&
            (packed.backend != Backend::cpu || context.backend() != Backend::cpu)) {
            refuse(name, ": the weights were packed in another context, whose memory this one cannot reach");
        }
        check_views(context.engine(), without_weights, inputs, outputs);
        return [=, &packed](Run& run) {
            launch(*reader, run, inputs.first(index), packed, inputs.subspan(index), outputs);
        };
    }

    template <typename Work>
    [[nodiscard]] size_t device_scratch_for(const Work& work) const {
        Engine& engine = context.engine();
        if (idle || engine.device() == nullptr) {
            return 0;
        }
        const std::scoped_lock lock(engine.queueing());
        DryRun dry(engine);
        work(dry.run());
        return dry.scratch_bytes();
    }

    /// Queues the work, or refuses before any of it is queued.
    template <typename Work>
    [[nodiscard]] Event queue_on(Device& device, const Work& work,
                                 const std::optional<DeviceScratch>& scratch) const {
        const bool timed = !scratch && !device.is_capturing();
        const DeviceScratch given = scratch.value_or(DeviceScratch{});
        if (const size_t needed = timed ? 0 : device_scratch_for(work); needed > given.bytes) {
            refuse(operation->signature().problem.name(), ": needs ", needed, " bytes of scratch, ",
                   scratch ? concat("but was given ", given.bytes)
                           : "which the caller must give while its stream is being captured");
        }
        Engine& engine = context.engine();
        const std::scoped_lock lock(engine.queueing());
        DeviceWorkspace callers(device, given.data);
        Run run(engine, timed ? engine.device_workspace() : &callers);
        device.begin_run(timed);
        work(run);
        return Event(device.end_run());
    }

    /// Calls `work` with a run.
    template <typename Work>
    [[nodiscard]] Event perform(const Work& work, const std::optional<DeviceScratch>& scratch = {}) const {
        prepare_thread();
        if (Device* device = context.engine().device()) {
            return queue_on(*device, work, scratch);
        }
        const Clock::time_point start = Clock::now();
        Run run(context.engine(), nullptr);
        work(run);
        return Event(milliseconds_since(start));
    }

    /// Calls `perform` unless the plan is idle, and logs the run if asked to.
    template <typename Work>
    [[nodiscard]] Event compute(const Work& work, const std::optional<DeviceScratch>& scratch) const {
        const Engine& engine = context.engine();
        const bool logged = engine.verbosity() >= 1;
        const Clock::time_point start = logged ? Clock::now() : Clock::time_point();
        Event event = idle ? Event() : perform(work, scratch);
        if (logged) {
            // A wait would end a capture.
            if (engine.device() == nullptr || !engine.device()->is_capturing()) {
                event.wait();
            }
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
    std::vector<Implementation> rows;
    std::ranges::copy_if(table, std::back_inserter(rows), [&](const Implementation& row) {
        return op.is_served_by(row) && row.backend == context.backend();
    });
    rank_by_time(rows, [&](const Implementation& row) { return state.operation->microseconds(row, engine); });
    const bool served = std::ranges::any_of(rows, [&](const Implementation& row) {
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

std::optional<std::string> Plan::method(const PackedWeights& weights) const {
    const Launcher* reader = state_->reader_of(weights);
    return reader != nullptr ? std::optional(reader->method()) : std::nullopt;
}

const std::vector<Declined>& Plan::declined() const {
    return state_->declined;
}

size_t Plan::scratch_bytes() const {
    return state_->scratch_bytes;
}

size_t Plan::device_scratch_bytes(std::span<const ConstView> inputs, std::span<const View> outputs) const {
    return state_->device_scratch_for(state_->work_on(inputs, outputs));
}

size_t Plan::device_scratch_bytes(std::span<const ConstView> inputs, const PackedWeights& weights,
                                  std::span<const View> outputs) const {
    return state_->device_scratch_for(state_->work_on(inputs, weights, outputs));
}

Event Plan::run(std::span<const ConstView> inputs, std::span<const View> outputs) const {
    const auto work = state_->work_on(inputs, outputs);
    check_scratch(context().engine(), signature(), scratch_, inputs, outputs);
    return state_->compute(work, scratch_);
}

Event Plan::run(std::span<const ConstView> inputs, const PackedWeights& weights,
                std::span<const View> outputs) const {
    const auto work = state_->work_on(inputs, weights, outputs);
    check_scratch(context().engine(), signature(), scratch_, inputs, outputs);
    return state_->compute(work, scratch_);
}

PackedWeights Plan::pack(const ConstView& weights) const {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): every packing fits.
    return *state_->pack(weights, std::numeric_limits<size_t>::max());
}

std::optional<PackedWeights> Plan::pack_within(const ConstView& weights, size_t most_bytes) const {
    return state_->pack(weights, most_bytes);
}

}  // namespace saltern
