// The kernel's interface. runtime/lrn/launcher.cpp passes the arguments in the order declared here.

#include <numeric>

#include "generators/common/family.h"
#include "generators/common/kernel_generator.h"
#include "schedules/lrn.h"

namespace saltern::lrn {
namespace {

using namespace generators;
using detail::concat;

struct Request {
    const TargetInfo* target = nullptr;
    Recipe recipe = {};
    bool backward = false;
    std::optional<Spec> problem = {};  // What to take the window, the power and the estimates from.
};

class LrnGenerator : public KernelGenerator<LrnGenerator, Request> {
public:
    void configure() {
        for (int axis = 0; axis < window_rank; ++axis) {
            declare_integer(concat("before", axis));
            declare_integer(concat("after", axis));
        }
        for (const char* name : {"task0", "task1", "task2", "task3", "width", "pitch", "gives_omega"}) {
            declare_integer(name);
        }
        for (const char* name : {"scale", "beta", "k"}) {
            declare_real(name);
        }
        declare_tensor("input", request.recipe.type, kernel_rank);
        if (request.backward) {
            declare_tensor("grad", request.recipe.type, kernel_rank);
        }
        declare_output(request.recipe.type, kernel_rank);
    }

    void generate() {
        const auto& [target, recipe, backward, problem] = request;
        Inputs inputs{.x = tensor("input"),
                      .grad = backward ? Func(tensor("grad")) : Func(),
                      .before = {},
                      .after = {},
                      .extents = {},
                      .pitch = recipe.along == Along::xy ? max(integer("pitch"), 1) : 1,
                      .gives_omega = problem && !problem->workspace ? Halide::Internal::const_false()
                                                                    : integer("gives_omega") != 0,
                      .scale = real("scale"),
                      .beta = problem ? Expr(problem->beta) : real("beta"),
                      .k = real("k")};
        PerAxis task;
        for (int axis = 0; axis < window_rank; ++axis) {
            const auto reach = [&](const char* name, int64_t Reach::* side) {
                return problem            ? Expr(static_cast<int>(window_of(recipe, *problem).at(axis).*side))
                       : recipe.size != 0 ? recipe.size / 2
                                          : max(integer(concat(name, axis)), 0);
            };
            inputs.before.at(axis) = reach("before", &Reach::before);
            inputs.after.at(axis) = reach("after", &Reach::after);
            inputs.extents.at(axis) = axis == 0                        ? integer("width")
                                      : axis == 2 && recipe.block != 0 ? 1
                                                                       : tensor("input").dim(axis).extent();
            task.at(axis) = integer(concat("task", axis));
        }
        Stages stages = algorithm(inputs, recipe);
        define_output(stages.output);
        if (problem && recipe.direct()) {
            estimate_all(*problem);
        } else {
            prefetch(lrn::schedule(stages, recipe, task, *target));
        }
    }

private:
    void estimate_all(const Spec& spec) {
        // As the launcher arranges dense tensors.
        const Dims shape = physical_shape(spec.shape, spec.layout);
        const int64_t batch = std::max<int64_t>(shape[0], 1);
        const int64_t pixels =
            std::accumulate(spec.shape.begin() + 2, spec.shape.end(), int64_t{1}, std::multiplies());
        std::vector<int64_t> extents(std::reverse_iterator(shape.end()),
                                     std::reverse_iterator(shape.begin() + 1));
        extents.push_back(batch);
        if (spec.region == LrnRegion::across) {
            extents = spec.crossed_block() != 0   ? std::vector{extents[0], pixels, shape[1], batch}
                      : spec.channels_innermost() ? std::vector{spec.shape[1], pixels * batch}
                                                  : std::vector{pixels, spec.shape[1], batch};
        }
        extents.resize(kernel_rank, 1);
        estimate_scalars();
        estimate("width", spec.crossed_block() != 0 ? spec.shape[1] : extents[0]);
        estimate(tensor("input"), extents);
        if (request.backward) {
            estimate(tensor("grad"), extents);
        }
        estimate(output(), extents);
    }
};

Blueprint blueprint(std::string_view name, std::string_view pass, std::string_view recipe,
                    const TargetInfo& target, const std::optional<Spec>& problem) {
    return {.name = std::string(name),
            .pass = std::string(pass),
            .recipe = std::string(recipe),
            .kernels = {
                generator_for<LrnGenerator>(Request{&target, parse_recipe(recipe), pass != "lrn", problem})}};
}

std::vector<Blueprint> stock(const std::string& pass, const TargetInfo& target) {
    std::vector<Blueprint> rows;
    for (const auto& [name, recipe] : recipes(target)) {
        if (takes_bf16(target)) {
            rows.push_back(
                blueprint(concat(name, "-bf16"), pass, concat(recipe, " dtype=bf16"), target, std::nullopt));
        }
        rows.push_back(blueprint(name, pass, recipe, target, std::nullopt));
    }
    return rows;
}

std::vector<Start> starts(const Problem& problem, const TargetInfo& target) {
    const Spec spec = read_spec(problem);
    std::vector<Start> found;
    for (const NamedRecipe& row : recipes(target)) {
        if (objection(parse_recipe(row.recipe), spec).empty()) {
            found.push_back({concat(row.recipe, spec.type == DataType::bf16 ? " dtype=bf16" : ""),
                             knobs_of(target.backend)});
        }
    }
    return found;
}

Blueprint commission(const Commission& asked) {
    const Spec spec = read_spec(asked.problem);
    std::string text = asked.recipe_or(starts);
    if (asked.autoscheduled) {
        const char* along = spec.region == LrnRegion::within ? "any" : spec.channels_innermost() ? "x" : "y";
        text += concat(" along=", along, " block=", spec.crossed_block());
    }
    const Recipe recipe = parse_recipe(text);
    asked.check_feasible(objection(recipe, spec), recipe.direct());
    if (asked.must_take) {
        const Spec wanted = read_spec(*asked.must_take);
        asked.check_takes(spec.problem, wanted.problem,
                          same_class(spec, wanted) && objection(recipe, wanted).empty());
    }
    return asked.labelled(blueprint("", spec.problem.name(), text, *asked.target,
                                    asked.general() ? std::nullopt : std::optional(spec)),
                          spec.problem);
}

}  // namespace
}  // namespace saltern::lrn

int main(int argc, char** argv) {
    using namespace saltern::lrn;
    return saltern::generators::generate(argc, argv, {stock, commission, starts});
}
