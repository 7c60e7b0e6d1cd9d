#include "generators/common/starter.h"

#include <regex>
#include <span>

#include "generators/lowering/expressions.h"
#include "generators/lowering/saved_schedule.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using detail::concat;
using detail::join;

/// Halide names a reduction's loops as in `terms$x`.
std::string identifier(std::string name) {
    std::ranges::replace(name, '$', '_');
    return name;
}

std::string declare(std::string_view type, const auto& names) {
    std::vector<std::string> declarators;
    declarators.reserve(names.size());
    for (const std::string& name : names) {
        declarators.push_back(concat(identifier(name), "(\"", name, "\")"));
    }
    return names.empty() ? "" : concat("    const ", type, " ", join(declarators), ";\n");
}

std::string fetch(const std::string& stage) {
    return concat("    Func ", stage, " = stages[\"", stage, "\"];\n");
}

std::string file_with(const std::string& body) {
    return concat("#include <saltern/schedule.h>\n\nusing namespace Halide;\n\n",
                  "void saltern::schedule(const Stages& stages) {\n", body, "}\n");
}

std::string with_extents(const std::vector<Loop>& loops) {
    std::vector<std::string> parts;
    parts.reserve(loops.size());
    for (const auto& [name, extent] : loops) {
        parts.push_back(concat(identifier(name), ": ", extent));
    }
    return join(parts);
}

std::vector<Loop> loops_of_output(const Func& output) {
    std::vector<Loop> loops;
    for (const Var& var : output.args()) {
        const Expr extent =
            output.output_buffer().parameter().extent_constraint(static_cast<int>(loops.size()));
        loops.push_back({var.name(), constant_value(extent).value_or(1)});
    }
    return loops;
}

class StarterWriter {
public:
    StarterWriter(const Pipeline& definition, const detail::TargetInfo& target)
        : outputs_(definition.outputs()), target_(target) {
        for (const Func& stage : consumers_first(definition)) {
            if (!is_input(stage)) {
                write_stage(stage);
            }
        }
    }

    [[nodiscard]] std::string text() const {
        return file_with(concat(declare("Var", vars_), declare("RVar", rvars_),
                                "    const TailStrategy guard = TailStrategy::GuardWithIf;\n", stages_));
    }

private:
    static void note(std::vector<std::string>& names, const std::string& name) {
        if (std::ranges::count(names, name) == 0) {
            names.push_back(name);
        }
    }

    void write_stage(const Func& stage) {
        const std::string name = plain_name(stage.name());
        std::vector<std::string> axes;
        for (const Var& var : stage.args()) {
            note(vars_, axes.emplace_back(var.name()));
        }
        const bool is_output = std::ranges::count(outputs_, stage.name(), &Func::name) > 0;
        stages_ += concat("\n    // ", name, "(",
                          is_output ? with_extents(loops_of_output(stage)) : join(axes), ")");
        if (const std::vector<std::string> producers = stages_read_by(stage); !producers.empty()) {
            stages_ += " reads " + join(producers);
        }
        stages_ += ".\n" + describe_update(stage);

        if (is_output) {
            stages_ += concat(fetch(name), "    ", name, schedule_output(stage), ";\n");
        } else if (name.starts_with("padded_") && target_.backend == Backend::cpu) {
            stages_ +=
                concat("    // Computing it once takes the tests for its edges out of the inner loops.\n",
                       fetch(name), "    ", name, ".compute_root()", spread_over_cpu(stage), ";\n");
        } else {
            stages_ += fetch(name);
        }
    }

    std::string describe_update(const Func& stage) {
        const std::vector<Loop> terms = terms_of(stage);
        for (const Loop& loop : terms) {
            note(rvars_, loop.name);
        }
        return terms.empty() ? "" : concat("    // Its update() adds up (", with_extents(terms), ").\n");
    }

    std::string schedule_output(const Func& output) {
        std::vector<Loop> loops = loops_of_output(output);
        if (std::ranges::any_of(loops, [](const Loop& loop) { return loop.extent > 1; })) {
            std::erase_if(loops, [](const Loop& loop) { return loop.extent == 1; });
        }
        if (target_.backend != Backend::cpu) {
            return spread_over_gpu(loops);
        }
        // The outermost loop that is long enough to share out evenly runs in parallel.
        static constexpr int enough_tasks = 8;
        const auto outer =
            std::ranges::max_element(loops.rbegin(), loops.rend() - 1, {},
                                     [](const Loop& loop) { return std::min(loop.extent, enough_tasks); });
        vectorized_ = loops.front().name;
        parallel_ = outer->name;
        return spread_over_cpu(output);
    }

    /// Any stage follows the last output's choice of loops, where it has the same.
    [[nodiscard]] std::string spread_over_cpu(const Func& stage) const {
        const auto has = [&](const std::string& name) {
            return std::ranges::count(stage.args(), name, &Var::name) > 0;
        };
        return concat(".vectorize(", has(vectorized_) ? vectorized_ : stage.args().front().name(),
                      ", stages.lanes, guard)", has(parallel_) ? concat(".parallel(", parallel_, ")") : "");
    }

    /// Gives each element a thread.
    std::string spread_over_gpu(const std::vector<Loop>& loops) {
        const std::string& all = loops.front().name;
        std::string directives;
        for (const Loop& loop : std::span(loops).subspan(1)) {
            directives += concat(".fuse(", all, ", ", loop.name, ", ", all, ")");
        }
        note(vars_, "group");
        note(vars_, "thread");
        return concat(directives, ".gpu_tile(", all, ", group, thread, 2 * stages.lanes, guard)");
    }

    const std::vector<Func> outputs_;
    const detail::TargetInfo& target_;
    std::vector<std::string> vars_;
    std::vector<std::string> rvars_;
    std::string vectorized_;
    std::string parallel_;
    std::string stages_;
};

}  // namespace

std::string starter(const Pipeline& definition, const detail::TargetInfo& target) {
    return StarterWriter(definition, target).text();
}

std::string starter_from(const std::string& saved_schedule, const Pipeline& definition) {
    auto [stages, vars, rvars] = apply_schedule(saved_schedule, definition);
    std::erase_if(vars, [&names = rvars](const std::string& name) { return names.contains(name); });
    std::string body = concat("    using enum TailStrategy;\n", declare("Var", vars), declare("RVar", rvars));
    for (const std::string& stage : stages) {
        body += fetch(stage);
    }
    std::string directives = identifier(saved_schedule);
    for (const auto& [pattern, replacement] :
         {std::pair(R"(\s*//.*)", ""),
          {R"(\s*\.reorder\(\w+\))", ""},  // C++ takes two loops or more.
          {R"(\n\w+(\.update\(\d+\))?;)", ""},
          {R"((\w+ *=))", "Func $1"},
          {R"(store_in\()", "$&MemoryType::"},
          {R"(\n(.))", "\n    $1"}}) {
        directives = std::regex_replace(directives, std::regex(pattern), replacement);
    }
    return file_with(concat(
        body, "\n", directives.substr(std::min(directives.find_first_not_of("\r\n"), directives.size()))));
}

}  // namespace saltern::generators
