// The kernels' interfaces. runtime/vol2col/launcher.cpp passes the arguments in the order declared here.

#include "generators/common/family.h"
#include "generators/common/kernel_generator.h"
#include "schedules/vol2col.h"

namespace saltern::vol2col {
namespace {

using namespace generators;
using detail::concat;

struct Request {
    const TargetInfo* target = nullptr;
    Recipe recipe = {};
    bool backward = false;
    std::optional<Spec> problem = {};  // What to take the window and the estimates from.
};

class ColumnsGenerator : public KernelGenerator<ColumnsGenerator, Request> {
public:
    void configure() {
        for (const char axis : {'z', 'y', 'x'}) {
            Geometry().for_each_field(
                [&](int64_t /*value*/, const char* name) { declare_integer(concat(name, '_', axis)); });
        }
        for (const char* name : task_names) {
            declare_integer(name);
        }
        if (request.backward) {
            declare_integer("accumulate");
            declare_integer("average");
        }
        declare_tensor("source", request.recipe.type, Dims::max_rank);
        if (request.backward) {
            declare_tensor("start", request.recipe.type, Dims::max_rank);
        }
        declare_output(request.recipe.type, Dims::max_rank);
    }

    void generate() {
        const auto& [target, recipe, backward, problem] = request;
        const Inputs inputs = read_inputs();
        Stages stages = backward ? col2vol_algorithm(inputs, recipe) : vol2col_algorithm(inputs, recipe);
        define_output(stages.output);
        if (problem && recipe.direct) {
            estimate_all(*problem);
            return;
        }
        Task task;
        std::ranges::transform(task_names, task.begin(),
                               [&](const char* name) { return max(integer(name), 1); });
        prefetch(vol2col::schedule(stages, recipe, task, *target));
    }

private:
    static constexpr std::array task_names = {"task_y", "task_z", "task_i", "task_j"};

    Inputs read_inputs() {
        // A hand-written kernel is also called with the axes exchanged, so it has no constants.
        const std::optional<Spec> problem = request.recipe.direct ? request.problem : std::nullopt;
        Inputs inputs;
        inputs.source = tensor("source");
        for (int index = 0; index < 3; ++index) {
            BasicGeometry<Expr>& axis = inputs.geometry.at(index);
            axis.for_each_field(
                [&](Expr& value, const char* name) { value = integer(concat(name, '_', "xyz"[index])); });
            const Geometry known = problem ? geometry_of(problem->axes.at(2 - index)) : Geometry();
            const auto settle = [&](Expr& value, int64_t constant) {
                value = problem ? static_cast<int>(constant) : max(value, 1);
            };
            settle(axis.stride, known.stride);
            settle(axis.dilation, known.dilation);
            settle(axis.common, known.common);
            settle(axis.kernel, known.kernel);
            axis.pitch = index == 0 && !request.recipe.direct ? axis.pitch : 1;
            inputs.inner.at(index) = tensor("source").dim(index).extent();
            inputs.outer.at(index) = request.backward && request.recipe.direct
                                         ? axis.kernel
                                         : tensor("source").dim(3 + index).extent();
        }
        if (request.backward) {
            inputs.start = tensor("start");
            inputs.accumulate = integer("accumulate") != 0;
            inputs.average =
                problem ? Halide::Internal::make_bool(problem->average) : integer("average") != 0;
        }
        return inputs;
    }

    void estimate_all(const Spec& spec) {
        estimate_scalars();
        for (int index = 0; index < 3; ++index) {
            geometry_of(spec.axes.at(index)).for_each_field([&](int64_t value, const char* name) {
                estimate(concat(name, '_', "zyx"[index]), value);
            });
        }
        const auto& [z, y, x] = spec.axes;
        const int64_t batch = std::max<int64_t>(spec.shape[0], 1);
        const std::vector col = {x.range.count, y.range.count, z.range.count, x.kernel,
                                 y.kernel,      z.kernel,      spec.shape[1], batch};
        const std::vector lattice = {x.cells(),  y.cells(),  z.cells(),     x.phases(),
                                     y.phases(), z.phases(), spec.shape[1], batch};
        estimate(tensor("source"), request.backward ? col : lattice);
        if (request.backward) {
            estimate(tensor("start"), lattice);
        }
        estimate(output(), request.backward ? lattice : col);
    }
};

Blueprint blueprint(bool backward, const std::string& text, const TargetInfo& target,
                    const std::optional<Spec>& problem) {
    const Recipe recipe = parse_recipe(text);
    return {.name = std::string(name_of(recipe.type)),
            .pass = backward ? "vol2col_backward" : "vol2col",
            .recipe = text,
            .kernels = {generator_for<ColumnsGenerator>(Request{&target, recipe, backward, problem})}};
}

std::string recipe_for(DataType type, const TargetInfo& target) {
    return concat(stock_recipe(target), " dtype=", name_of(type));
}

std::vector<Blueprint> stock(const std::string& pass, const TargetInfo& target) {
    std::vector<Blueprint> rows;
    rows.reserve(detail::type_names.size());
    for (const auto& [name, type] : detail::type_names) {
        rows.push_back(blueprint(pass != "vol2col", recipe_for(type, target), target, std::nullopt));
    }
    return rows;
}

std::vector<Start> starts(const Problem& problem, const TargetInfo& target) {
    return {{recipe_for(read_spec(problem).type, target), knobs_of(target.backend)}};
}

Blueprint commission(const Commission& asked) {
    const Spec spec = read_spec(asked.problem);
    const std::string text =
        asked.recipe_or(starts) + (asked.autoscheduled ? concat(" dtype=", name_of(spec.type)) : "");
    const Recipe recipe = parse_recipe(text);
    asked.check_feasible(objection(recipe, spec), recipe.direct);
    if (asked.must_take) {
        const Spec wanted = read_spec(*asked.must_take);
        asked.check_takes(spec.problem, wanted.problem, same_class(spec, wanted) && wanted.type == spec.type);
    }
    return asked.labelled(
        blueprint(spec.backward, text, *asked.target, asked.general() ? std::nullopt : std::optional(spec)),
        spec.problem);
}

}  // namespace
}  // namespace saltern::vol2col

int main(int argc, char** argv) {
    using namespace saltern::vol2col;
    return saltern::generators::generate(argc, argv, {stock, commission, starts});
}
