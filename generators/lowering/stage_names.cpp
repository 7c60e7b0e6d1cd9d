#include "generators/lowering/stage_names.h"

#include <algorithm>
#include <regex>

#include "generators/lowering/expressions.h"
#include "runtime/problem/text.h"

namespace saltern::generators {

using namespace Halide;
using namespace Halide::Internal;

std::string plain_name(const std::string& name) {
    static const std::regex suffix(R"(\$\d+|_im\b)");
    return std::regex_replace(name, suffix, "");
}

std::string loop_name(const std::string& name) {
    return name.substr(name.rfind('.') + 1);
}

StageMap stages_of(const Pipeline& pipeline) {
    StageMap stages;
    std::map<std::string, Function> called;
    for (const Func& output : pipeline.outputs()) {
        called.merge(find_transitive_calls(output.function()));
    }
    for (const auto& [name, stage] : called) {
        if (!stages.emplace(plain_name(name), Func(stage)).second) {
            detail::refuse("two stages are named ", plain_name(name));
        }
    }
    return stages;
}

std::vector<Func> consumers_first(const Pipeline& pipeline) {
    std::vector<Function> outputs;
    std::ranges::transform(pipeline.outputs(), std::back_inserter(outputs), &Func::function);
    const std::map<std::string, Function> stages = build_environment(outputs);
    std::vector<Func> ordered;
    for (const std::string& name : topological_order(outputs, stages)) {
        ordered.emplace(ordered.begin(), stages.at(name));
    }
    return ordered;
}

std::vector<std::string> stages_read_by(const Func& stage) {
    std::vector<std::string> names;
    for (const auto& [name, producer] : find_direct_calls(stage.function())) {
        if (name != stage.name()) {
            names.push_back(plain_name(name));
        }
    }
    return names;
}

std::vector<Loop> terms_of(const Func& stage) {
    std::vector<Loop> terms;
    for (const Definition& update : stage.function().updates()) {
        for (const ReductionVariable& loop : update.schedule().rvars()) {
            terms.push_back({loop.var, constant_value(loop.extent).value_or(0)});
        }
    }
    return terms;
}

bool is_input(const Func& stage) {
    const Call* wrapped = stage.function().is_wrapper();
    return wrapped != nullptr && wrapped->call_type == Call::Image;
}

}  // namespace saltern::generators
