// Winograd's convolution and its stages as plans and the command line see them.

#include "runtime/convolution/image_launcher.h"
#include "runtime/winograd/launchers.h"
#include "runtime/winograd/recipe.h"
#include "saltern/winograd.h"

namespace saltern {
namespace winograd {
namespace {

Signature make_signature(const Spec& spec) {
    const convolution::Spec& layer = spec.layer;
    // With no tile given, the arithmetic is that of the one that needs least.
    const int tile = spec.tile != any_tile ? spec.tile : tile_sizes.back();
    const int64_t points = points_of(tile);
    const int64_t tiles = spec.grid(tile).elements();
    const TensorSpec x = {"x", layer.large_shape()};
    const TensorSpec y = {"y", layer.small_shape()};
    const TensorSpec weights = {
        "weights",
        {spec.out_channels(), spec.in_channels(), 3, 3},
        spec.stage == Stage::whole ? TensorSpec::Use::packable : TensorSpec::Use::plain};
    const TensorSpec u = {"u", {points, spec.out_channels(), spec.in_channels()}};
    const TensorSpec v = {"v", {points, spec.in_channels(), tiles}};
    const TensorSpec m = {"m", {points, spec.out_channels(), tiles}};
    const auto count = [](const TensorSpec& tensor) { return static_cast<double>(tensor.shape.elements()); };
    const auto of = [&](std::vector<TensorSpec> inputs, const TensorSpec& output, double multiply_adds) {
        if (layer.bias) {
            inputs.push_back({"bias", {spec.out_channels()}});
        }
        if (layer.activation.kind == Activation::Kind::prelu) {
            inputs.push_back({"slopes", {spec.out_channels()}});
        }
        return detail::moving_each_once(
            {spec.problem, layer.type, std::move(inputs), {output}, 2 * multiply_adds});
    };
    const auto depth = static_cast<double>(spec.in_channels());
    switch (spec.stage) {
    case Stage::input:
        return of({x}, v, count(v) * tile);
    case Stage::filter:
        return of({weights}, u, count(u) * 3);
    case Stage::product:
        return of({u, v}, m, count(m) * depth);
    case Stage::output:
        return of({m}, y, count(m) * tile);
    default:
        return of({x, weights}, y, count(y) * depth * static_cast<double>(points) / (tile * tile));
    }
}

class Operation final : public detail::Operation {
public:
    explicit Operation(const Problem& problem)
        : spec_(read_spec(problem)), signature_(make_signature(spec_)) {}

    [[nodiscard]] const Signature& signature() const override { return signature_; }

    [[nodiscard]] std::string objection(const Implementation& row,
                                        const detail::Engine& /*engine*/) const override {
        const std::string reason = detail::class_objection(row, spec_, read_spec);
        return reason.empty()
                   ? winograd::objection(parse_recipe(row.recipe), spec_, detail::find_target(row.target))
                   : reason;
    }

    [[nodiscard]] std::unique_ptr<const detail::Launcher> launcher(
        const Implementation& row, const detail::Engine& engine) const override {
        const int threads = engine.options().threads;
        if (spec_.stage != Stage::whole) {
            return stage_launcher(spec_, row, threads);
        }
        const Recipe recipe = parse_recipe(row.recipe);
        const int tile = tile_for(recipe, spec_, detail::find_target(row.target));
        if (tile == no_tile) {
            return std::make_unique<convolution::ImageLauncher>(
                convolution::Setting(spec_.layer, row, recipe.sweep, threads));
        }
        return fused_launcher(spec_, row, tile, threads);
    }

private:
    Spec spec_;
    Signature signature_;
};

constexpr Operator described(std::string_view name, std::string_view pass, std::string_view summary) {
    return {name, pass, summary, complete, detail::resolve_as<Operation>, [](std::string_view recipe) {
                return describe(parse_recipe(recipe));
            }};
}

}  // namespace
}  // namespace winograd

using winograd::described;

constinit const Operator winograd_convolution_operator =
    described("winograd_convolution", "winograd",
              "x, weights, [bias], [slopes] -> y: a 3x3 convolution with fewer multiplications");
constinit const Operator winograd_input_operator =
    described("winograd_input", "winograd_input", "x -> V: the input's transform");
constinit const Operator winograd_filter_operator =
    described("winograd_filter", "winograd_filter", "weights -> U: the filter's transform");
constinit const Operator winograd_product_operator =
    described("winograd_product", "winograd", "U, V -> M: a matrix product for each point of a tile");
constinit const Operator winograd_output_operator =
    described("winograd_output", "winograd_output", "M, [bias], [slopes] -> y: the output's transform");

}  // namespace saltern
