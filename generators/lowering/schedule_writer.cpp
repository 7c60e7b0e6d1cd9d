#include <dlfcn.h>

#include <filesystem>
#include <span>

#include "generators/lowering/saved_schedule.h"
#include "runtime/problem/autoschedulers.h"
#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;
using detail::concat;
using detail::refuse;

template <typename... Arguments>
std::string call(const char* directive, const Arguments&... arguments) {
    return concat("\n    .", directive, "(", detail::join(std::vector<std::string>{concat(arguments)...}),
                  ")");
}

std::string write_splits(const StageSchedule& schedule) {
    std::string text;
    for (const Split& split : schedule.splits()) {
        const std::string whole = loop_name(split.old_var);
        const std::string outer = loop_name(split.outer);
        const std::string inner = loop_name(split.inner);
        text += split.split_type == Split::SplitVar
                    ? call("split", whole, outer, inner, simplify(split.factor), split.tail)
                : split.split_type == Split::FuseVars ? call("fuse", inner, outer, whole)
                                                      : call("rename", whole, outer);
    }
    return text;
}

std::string write_loops(const Definition& definition) {
    static const std::map<ForType, const char*> directives = {
        {ForType::Parallel, "parallel"},     {ForType::Vectorized, "vectorize"},
        {ForType::Unrolled, "unroll"},       {ForType::GPUBlock, "gpu_blocks"},
        {ForType::GPUThread, "gpu_threads"}, {ForType::GPULane, "gpu_lanes"}};
    const StageSchedule& schedule = definition.schedule();
    if (schedule.atomic() || schedule.allow_race_conditions()) {
        refuse("the autoscheduler adds atomically, so results would not repeat");
    }
    std::vector<std::string> order;
    std::string kinds;
    for (const Dim& dim : std::span(schedule.dims()).first(schedule.dims().size() - 1)) {
        order.push_back(loop_name(dim.var));
        kinds += directives.contains(dim.for_type) ? call(directives.at(dim.for_type), order.back()) : "";
    }
    return write_splits(schedule) + call("reorder", detail::join(order)) + kinds;
}

class Writer {
public:
    explicit Writer(const StageMap& stages) {
        for (const auto& [name, stage] : stages) {
            learn(name, stage.function());
        }
    }

    std::string write() {
        std::string text = write_wrappers();
        for (const auto& [name, stage] : stages_) {
            if (LoopLevel(stage.schedule().compute_level()).lock().is_inlined() &&
                !stage.has_update_definition() && !stage.definition().schedule().touched()) {
                continue;
            }
            text += concat(name, write_loops(stage.definition()), write_placement(stage), ";\n");
            for (size_t update = 0; update < stage.updates().size(); ++update) {
                text += concat(name, ".update(", update, ")", write_loops(stage.updates()[update]), ";\n");
            }
        }
        return text;
    }

private:
    void learn(const std::string& name, const Function& stage) {
        stages_.emplace_back(name, stage);
        names_[stage.name()] = name;
    }

    /// A wrapper is written once its consumer, which may be a wrapper too, has a name.
    std::string write_wrappers() {
        std::string text;
        for (size_t known = 0; known != stages_.size();) {
            known = stages_.size();
            for (const auto& [name, stage] : std::vector(stages_)) {
                for (const auto& [consumer, pointer] : stage.wrappers()) {
                    const Function wrapper(pointer);
                    if (!names_.contains(wrapper.name()) && (consumer.empty() || names_.contains(consumer))) {
                        const Call* wrapped = wrapper.is_wrapper();
                        const bool clone = wrapped == nullptr || wrapped->name != stage.name();
                        learn(concat(name, "_", stages_.size()), wrapper);
                        text += concat(stages_.back().first, " = ", name, clone ? ".clone_in(" : ".in(",
                                       consumer.empty() ? "" : names_.at(consumer), ");\n");
                    }
                }
            }
        }
        return text;
    }

    [[nodiscard]] std::string write_level(const std::string& what, LoopLevel level) const {
        if (level.lock().is_inlined()) {
            return {};
        }
        return level.is_root()
                   ? call((what + "_root").c_str())
                   : call((what + "_at").c_str(), names_.at(level.func()), loop_name(level.var_name()));
    }

    [[nodiscard]] std::string write_placement(const Function& stage) const {
        const FuncSchedule& schedule = stage.schedule();
        std::string text =
            write_level("compute", schedule.compute_level()) + write_level("store", schedule.store_level());
        text += schedule.memory_type() != MemoryType::Auto ? call("store_in", schedule.memory_type()) : "";
        std::vector<std::string> order;
        for (const StorageDim& dim : schedule.storage_dims()) {
            order.push_back(dim.var);
        }
        text += order != stage.args() ? call("reorder_storage", detail::join(order)) : "";
        for (const Bound& bound : schedule.bounds()) {
            text += call("bound_extent", bound.var, simplify(bound.extent));
        }
        return text;
    }

    std::vector<std::pair<std::string, Function>> stages_;
    std::map<std::string, std::string> names_;
};

/// Where libHalide was loaded from, in a build or in an installed package.
std::filesystem::path halide_folder() {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(load_plugin), &library);
    return std::filesystem::path(library.dli_fname).parent_path();
}

/// Loads the plug-in, and adds what it needs to be told about the target.
AutoschedulerParams prepare(Problem& settings, const Target& target) {
    const bool gpu = target.has_gpu_feature();
    const detail::Autoscheduler* chosen = detail::find_autoscheduler(settings);
    if (chosen == nullptr || !chosen->serves(gpu)) {
        std::vector<std::string_view> names;
        for (const detail::Autoscheduler& other : detail::autoschedulers) {
            if (other.serves(gpu)) {
                names.push_back(other.name);
            }
        }
        refuse("'", settings.name(), "' is no autoscheduler for this target; they are ", detail::join(names));
    }
    if (settings.find("parallelism") == nullptr) {
        // With a parallelism above 1, Mullapudi2016 gives a GPU's grid more than three axes, and then
        // fails on its own schedule.
        settings.set("parallelism", !gpu ? "16" : chosen->gpu_is_optional ? "1" : "80");
    }
    // At their own default of 32, the beam searches take up to minutes on tensors of six axes.
    if (chosen->beam_search && settings.find("beam_size") == nullptr) {
        settings.set("beam_size", "2");
    }
    if (gpu && chosen->gpu_is_optional) {
        settings.set("experimental_gpu_schedule", "1");
    }
    load_plugin(halide_folder() / concat("libautoschedule_", settings.name(), ".so"));
    return {std::string(chosen->name), {settings.settings().begin(), settings.settings().end()}};
}

/// Tiles within tiles make Adams2019 search a convolution for minutes and not a second, and gain nothing. But
/// without them its beam may hold only dead ends, which it reports before it has changed the pipeline.
void search(const Pipeline& pipeline, const Target& target, AutoschedulerParams parameters) {
    if (parameters.name == "Adams2019" && parameters.extra.emplace("disable_subtiling", "1").second) {
        try {
            pipeline.apply_autoscheduler(target, parameters);
            return;
        } catch (const Halide::Error&) {
            parameters.extra.erase("disable_subtiling");
        }
    }
    pipeline.apply_autoscheduler(target, parameters);
}

}  // namespace

std::string autoschedule(Pipeline pipeline, const Target& target, const std::string& autoscheduler) {
    Problem settings = Problem::parse(autoscheduler);
    const AutoschedulerParams parameters = prepare(settings, target);
    const StageMap stages = stages_of(pipeline);
    const std::string algorithm = fingerprint(stages);
    search(pipeline, target, parameters);
    // Some autoschedulers inline stages by rewriting their callers, which a saved schedule can reproduce. It
    // cannot reproduce a new stage.
    for (const auto& [name, stage] : stages_of(pipeline)) {
        if (!stages.contains(name)) {
            refuse("the autoscheduler added the stage ", name, ", which a saved schedule cannot do");
        }
    }
    return concat("// autoscheduler: ", parameters.name, settings.text().substr(parameters.name.size()),
                  "\n// algorithm: ", algorithm, "\n\n", Writer(stages).write());
}

}  // namespace saltern::generators
