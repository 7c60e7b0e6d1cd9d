// The kernels' interfaces. runtime/convolution/toolbox.cpp passes the arguments in the order declared here.

#include "generators/convolution/kernels.h"

#include "generators/common/kernel_generator.h"
#include "generators/convolution/starts.h"
#include "schedules/convolution.h"

namespace saltern::convolution {
namespace {

using namespace generators;
using detail::concat;

struct Request {
    const TargetInfo* target = nullptr;
    Recipe recipe = {};
    Terms terms = Terms::product;
    std::optional<Spec> problem = {};  // What to take the activation and the estimates from.
};

class SweepGenerator : public KernelGenerator<SweepGenerator, Request> {
public:
    void configure() {
        Sweep().for_each_field(
            [&](int64_t /*value*/, const auto&... name) { declare_integer(concat(name...)); });
        for (int level = 0; level < 3; ++level) {
            declare_integer(concat("multiplier", level));
            declare_integer(concat("shift", level));
        }
        declare_integer("tiles_per_task");
        declare_real("scale");
        declare_real("keep");
        declare_integer("activation");
        declare_real("slope");
        declare_real("limit");
        for (const char* name : tensors) {
            declare_tensor(name, DataType::f32, 1);
        }
        declare_output(DataType::f32, request.recipe.method == Method::direct ? 6 : 1);
    }

    void generate() {
        const SweepInputs inputs = read_inputs();
        const Recipe& recipe = request.recipe;
        if (recipe.method == Method::direct) {
            define_output(direct_algorithm(inputs));
            // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it throws.
            estimate_all(typical_sweep(request.problem.value()));
            // A sweep starts anywhere in its tensors, which a bounds query must be free to say.
            for (const char* name : tensors) {
                tensor(name).dim(0).set_min({});
            }
            return;
        }
        const int most_tiles = max_block_pixels / recipe.tile_m;
        Tiling tiling{request.terms,
                      recipe.tile_n * request.target->lanes,
                      recipe.tile_m,
                      request.target->backend == Backend::cpu
                          ? clamp(integer("tiles_per_task"), 1, most_tiles)
                          : recipe.group_y,
                      inputs.sweep.panel_step,
                      inputs.sweep.pixels[0].target,
                      {}};
        for (int level = 0; level < 3; ++level) {
            tiling.by_pixels.at(level) = {integer(concat("multiplier", level)),
                                          integer(concat("shift", level))};
        }
        TiledStages stages = tiled_algorithm(inputs, tiling);
        define_output(stages.output);
        output().dim(0).set_extent(inputs.previous.length);
        prefetch(convolution::schedule(stages, tiling, *request.target));
    }

private:
    static constexpr std::array tensors = {"bias", "slopes", "source", "weights", "previous"};

    SweepInputs read_inputs() {
        BasicSweep<Expr> sweep;
        sweep.for_each_field([&](Expr& value, const auto&... name) { value = integer(concat(name...)); });
        // Only a sum's last part has the problem's activation.
        const Expr kind = request.problem ? select(integer("activation") != 0,
                                                   static_cast<int>(request.problem->activation.kind), 0)
                                          : integer("activation");
        const auto flat = [&](const char* name) { return Flat{tensor(name), tensor(name).dim(0).extent()}; };
        return {sweep,           real("scale"),  real("keep"),   {kind, real("slope"), real("limit")},
                flat("bias"),    flat("slopes"), flat("source"), flat("weights"),
                flat("previous")};
    }

    void estimate_all(Sweep sweep) {
        estimate_scalars();
        sweep.for_each_field([&](int64_t value, const auto&... name) { estimate(concat(name...), value); });
        const auto& [p0, p1, p2, p3] = sweep.pixels;
        estimate(output(), {sweep.columns, p0.extent, p1.extent, p2.extent, p3.extent, sweep.groups.extent});
        for (const char* name : tensors) {
            estimate(tensor(name), {std::max(sweep.groups.source, sweep.groups.weights)});
        }
    }
};

class FillGenerator : public KernelGenerator<FillGenerator, const TargetInfo*> {
public:
    void configure() { declare_output(DataType::f32, 4); }

    void generate() {
        Func zeros("zeros");
        zeros(Var("x"), Var("y"), Var("z"), Var("w")) = 0.0F;
        define_output(zeros);
        schedule_fill(zeros, *request);
    }
};

class RowSumsGenerator : public KernelGenerator<RowSumsGenerator, const TargetInfo*> {
public:
    void configure() {
        declare_real("scale");
        declare_tensor("source", DataType::f32, 1);
        declare_integer("width");
        declare_output(DataType::f32, 2);
    }

    void generate() {
        RowSumStages stages = row_sums_algorithm({tensor("source"), tensor("source").dim(0).extent()},
                                                 integer("width"), real("scale"));
        define_output(stages.output);
        convolution::schedule(stages, *request);
    }
};

}  // namespace

MakeGenerator sweep_generator(const TargetInfo& target, const Recipe& recipe,
                              const std::optional<Spec>& problem) {
    const Terms terms = recipe.method == Method::depthwise ? Terms::depthwise : Terms::product;
    return generator_for<SweepGenerator>(Request{&target, recipe, terms, problem});
}

MakeGenerator overlap_generator(const TargetInfo& target, const Recipe& recipe,
                                const std::optional<Spec>& problem) {
    const Recipe overlap = {
        .method = Method::depthwise, .tile_m = overlap_tile_m, .group_y = std::min(recipe.group_y, 2)};
    return generator_for<SweepGenerator>(Request{&target, overlap, Terms::overlap, problem});
}

MakeGenerator fill_generator(const TargetInfo& target) {
    return generator_for<FillGenerator>(&target);
}

MakeGenerator row_sums_generator(const TargetInfo& target) {
    return generator_for<RowSumsGenerator>(&target);
}

}  // namespace saltern::convolution
