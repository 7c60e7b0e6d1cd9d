// Correlation and its gradients as plans and the command line see them.

#include "runtime/correlation/launcher.h"
#include "runtime/problem/key_reader.h"
#include "saltern/correlation.h"

namespace saltern {
namespace correlation {
namespace {

/// Overlapping windows share their pixels' costs, so those count once, and window sums as separable.
/// Taps past a window that covers the images do not count.
double count_flops(const Geometry& geometry) {
    const auto window = [&](const Axis& axis) {
        return std::min(axis.window, live_positions(axis, geometry.metric).count);
    };
    const auto pixels = [&](const Axis& axis) {
        const Axis lattice = on_lattice(axis);
        const int64_t spanned =
            (axis.output - 1) * lattice.stride + (window(axis) - 1) * lattice.dilation + 1;
        return static_cast<double>(std::min(spanned, axis.output * window(axis)));
    };
    const auto& [batch, groups, channels, y, x, scale, metric] = geometry;
    const double costs = 2 * static_cast<double>(channels) * pixels(y) * pixels(x);
    const double sums =
        static_cast<double>(y.output * x.output) * static_cast<double>(window(y) + window(x) - 2);
    return static_cast<double>(batch * groups * y.count * x.count) * (costs + sums);
}

/// A stride leaves whole rows of the inputs unread.
double count_bytes(const Spec& spec) {
    const Geometry& geometry = spec.geometry;
    const Axis& y = geometry.y;
    const auto image = static_cast<double>(geometry.image_elements());
    const auto pitch = static_cast<double>(on_lattice(y).pitch);
    const double a = image / pitch;
    const double b = y.step % on_lattice(y).pitch == 0 ? a : image;
    const double own = spec.pass == Pass::data1 ? a : b;
    const double unread = spec.pass != Pass::forward && geometry.metric == Metric::product ? own : 0;
    const double written = spec.pass == Pass::forward ? 0 : image;
    const auto costs = static_cast<double>(cost_shape(spec).elements());
    return (a + b - unread + written + costs) * static_cast<double>(size_of(spec.type));
}

Signature make_signature(const Spec& spec) {
    const Geometry& geometry = spec.geometry;
    Signature signature{.problem = spec.problem,
                        .type = spec.type,
                        .inputs = {{"a", image_shape(spec)}, {"b", image_shape(spec)}},
                        .outputs = {{"out", cost_shape(spec)}},
                        .flops = count_flops(geometry),
                        .bytes = count_bytes(spec)};
    if (spec.pass != Pass::forward) {
        signature.inputs.insert(signature.inputs.begin(), {"grad", cost_shape(spec)});
        signature.outputs = {{spec.pass == Pass::data1 ? "grad_a" : "grad_b", image_shape(spec)}};
    }
    if (spec.activation.kind == Activation::Kind::prelu) {
        signature.inputs.push_back({"slopes", {geometry.groups * geometry.y.count * geometry.x.count}});
    }
    return signature;
}

class Operation final : public detail::Operation {
public:
    explicit Operation(const Problem& problem)
        : spec_(read_spec(problem)), signature_(make_signature(spec_)) {}

    [[nodiscard]] const Signature& signature() const override { return signature_; }

    [[nodiscard]] std::string objection(const Implementation& row,
                                        const detail::Engine& /*engine*/) const override {
        const Recipe recipe = parse_recipe(row.recipe);
        const detail::TargetInfo& target = detail::find_target(row.target);
        const std::string reason = correlation::objection(recipe, spec_, target);
        return reason.empty() && !row.like.empty()
                   ? class_objection(read_spec(Problem::parse(row.like)), spec_, recipe, target)
                   : reason;
    }

    [[nodiscard]] std::unique_ptr<const detail::Launcher> launcher(
        const Implementation& row, const detail::Engine& engine) const override {
        return std::make_unique<Launcher>(spec_, row, engine.options().threads);
    }

private:
    Spec spec_;
    Signature signature_;
};

template <size_t a_index>
void complete(Problem& problem, std::span<const Dims> inputs, size_t /*outputs*/) {
    if (problem.find("shape") == nullptr && inputs.size() > a_index) {
        const Layout layout = detail::KeyReader(problem).choice("layout", detail::layout_names, Layout::nchw);
        problem.set("shape", detail::concat(logical_shape(inputs[a_index], layout)));
    }
}

std::string describe_recipe(std::string_view recipe) {
    return describe(parse_recipe(recipe));
}

}  // namespace
}  // namespace correlation

const Operator correlation_operator = {
    .name = "correlation",
    .pass = "correlation",
    .summary = "a, b, [slopes] -> out: compares each pixel of a with displaced pixels of b",
    .complete = correlation::complete<0>,
    .resolve = detail::resolve_as<correlation::Operation>,
    .describe = correlation::describe_recipe,
};

const Operator correlation_backward_data1_operator = {
    .name = "correlation_backward_data1",
    .pass = "correlation_backward",
    .summary = "grad, a, b -> the gradient of a",
    .complete = correlation::complete<1>,
    .resolve = detail::resolve_as<correlation::Operation>,
    .describe = correlation::describe_recipe,
};

const Operator correlation_backward_data2_operator = {
    .name = "correlation_backward_data2",
    .pass = "correlation_backward",
    .summary = "grad, a, b -> the gradient of b",
    .complete = correlation::complete<1>,
    .resolve = detail::resolve_as<correlation::Operation>,
    .describe = correlation::describe_recipe,
};

}  // namespace saltern
