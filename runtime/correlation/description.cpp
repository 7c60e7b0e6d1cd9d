// A problem's tensors, and what it costs.

#include "runtime/correlation/logical_axes.h"

namespace saltern::correlation {
namespace {

using namespace detail;

Dims image_shape(const Spec& spec) {
    const Geometry& geometry = spec.geometry;
    return physical_shape(
        {geometry.batch, geometry.groups * geometry.channels, geometry.y.input, geometry.x.input},
        spec.layout);
}

Dims cost_shape(const Spec& spec) {
    const Geometry& geometry = spec.geometry;
    Dims shape{geometry.batch};
    if (spec.cost_axes == CostAxes::stereo || spec.cost_axes == CostAxes::all) {
        shape.push_back(geometry.groups);
    }
    if (spec.cost_axes == CostAxes::patch || spec.cost_axes == CostAxes::all) {
        shape.push_back(geometry.y.count);
    }
    shape.push_back(geometry.x.count * (spec.cost_axes == CostAxes::merged ? geometry.y.count : 1));
    const int spatial = spec.layout == Layout::nhwc ? 1 : shape.rank();
    shape.insert(spatial, geometry.x.output);
    shape.insert(spatial, geometry.y.output);
    return shape;
}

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

/// Counts the memory traffic, without the rows of the inputs that a stride leaves unread.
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

/// The definition pads each image, and a gradient's sums over windows are a plane for each displacement.
double largest_stage(const Geometry& geometry) {
    const auto planes = static_cast<double>(std::max(geometry.channels, geometry.y.count * geometry.x.count));
    return static_cast<double>(geometry.batch * geometry.groups) * planes * reach_of(geometry.y) *
           reach_of(geometry.x);
}

}  // namespace

Formula Spec::formula() const {
    const auto without_extents = [](Axis axis) {
        axis.input = axis.output = 0;
        return axis;
    };
    return {without_extents(geometry.x), without_extents(geometry.y), geometry.metric, activation.kind};
}

Description<Spec> Spec::description() const {
    const auto image = [&](std::string_view name) {
        return Operand<Spec>{{name, image_shape(*this)}, as_images};
    };
    const auto costs = [&](std::string_view name) {
        return Operand<Spec>{{name, cost_shape(*this)}, as_costs};
    };
    Description<Spec> description{.inputs = {image("a"), image("b")},
                                  .outputs = {costs("out")},
                                  .flops = count_flops(geometry),
                                  .bytes = count_bytes(*this),
                                  .reals = {{"scale", geometry.scale},
                                            {"slope", activation.slope},
                                            {"limit", activation.relux_max_limit}},
                                  .largest_stage = largest_stage(geometry)};
    if (pass != Pass::forward) {
        description.inputs.insert(description.inputs.begin(), costs("grad"));
        description.outputs = {image(pass == Pass::data1 ? "grad_a" : "grad_b")};
    }
    if (activation.kind == Activation::Kind::prelu) {
        const Dims channels = {geometry.groups * geometry.y.count * geometry.x.count};
        description.inputs.push_back({{"slopes", channels}, as_slopes});
    }
    return description;
}

}  // namespace saltern::correlation
