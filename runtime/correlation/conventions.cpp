// Each library's convention as a preset of the general definition.

#include <algorithm>
#include <cstdlib>

#include "runtime/correlation/spec.h"
#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"
#include "runtime/problem/key_reader.h"

namespace saltern::correlation {
namespace {

using namespace detail;

enum class Convention { megengine, flownet2, sampler, mmcv, stereo, general };

constexpr auto convention_names = std::to_array<Named<Convention>>({{"megengine", Convention::megengine},
                                                                    {"flownet2", Convention::flownet2},
                                                                    {"sampler", Convention::sampler},
                                                                    {"mmcv", Convention::mmcv},
                                                                    {"stereo", Convention::stereo},
                                                                    {"general", Convention::general}});

Metric read_metric(KeyReader& keys) {
    return keys.boolean("is_multiply", true) ? Metric::product : Metric::difference;
}

float mean_over(int64_t window, int64_t channels) {
    const auto side = static_cast<double>(window);
    return static_cast<float>(1 / (side * side * static_cast<double>(channels)));
}

/// This is the usual formula for a convolution's output size, or zero if not even one window fits.
int64_t windows_in(int64_t padded_input, const Axis& axis) {
    const int64_t room = padded_input - (axis.dilation * (axis.window - 1) + 1);
    return room < 0 ? 0 : room / axis.stride + 1;
}

void read_groups(KeyReader& keys, Geometry& geometry) {
    geometry.groups = keys.integer({"groups", 1});
    if (geometry.channels % geometry.groups != 0) {
        keys.reject("groups", "must divide the ", geometry.channels, " channels");
    }
    geometry.channels /= geometry.groups;
}

void read_flownet(KeyReader& keys, Convention convention, Spec& spec) {
    const int64_t kernel_size = keys.integer({"kernel_size", 1});
    const int64_t max_displacement = keys.integer({"max_displacement", 1, 0});
    const int64_t stride1 = keys.integer({"stride1", 1});
    const int64_t stride2 = keys.integer({"stride2", 1});
    const int64_t pad_size = keys.integer({"pad_size", 0, 0});
    const int64_t radius = (kernel_size - 1) / 2;
    const int64_t steps = max_displacement / stride2;
    const bool nvidia = convention == Convention::flownet2;

    Geometry& geometry = spec.geometry;
    for (Axis* axis : {&geometry.y, &geometry.x}) {
        axis->window = 2 * radius + 1;
        axis->stride = stride1;
        axis->origin = max_displacement - pad_size - (nvidia ? radius : 0);
        axis->first = -steps * stride2;
        axis->count = 2 * steps + 1;
        axis->step = stride2;
        axis->output = windows_in(axis->input + 2 * (pad_size - max_displacement), *axis);
    }
    geometry.scale = mean_over(nvidia ? kernel_size : 2 * radius + 1, geometry.channels);
    geometry.metric = read_metric(keys);
    spec.cost_axes = CostAxes::merged;
}

void read_sampler(KeyReader& keys, Convention convention, Spec& spec) {
    const bool mmcv = convention == Convention::mmcv;
    const Dims kernel_size = keys.per_axis({"kernel_size", 1}, 2);
    const Dims reach =
        keys.per_axis(mmcv ? IntegerKey{"max_displacement", 1, 0} : IntegerKey{"patch_size", 1}, 2);
    const Dims stride = keys.per_axis({"stride", 1}, 2);
    const Dims padding = keys.per_axis({"padding", 0, 0}, 2);
    const Dims dilation = keys.per_axis({"dilation", 1}, 2);
    const Dims dilation_patch = keys.per_axis({"dilation_patch", 1}, 2);

    for (const int i : {0, 1}) {
        Axis& axis = i == 0 ? spec.geometry.y : spec.geometry.x;
        axis.window = kernel_size[i];
        axis.dilation = dilation[i];
        axis.stride = stride[i];
        axis.origin = -padding[i];
        axis.count = mmcv ? 2 * reach[i] + 1 : reach[i];
        axis.step = dilation_patch[i];
        axis.first = -((axis.count - 1) / 2) * axis.step;
        axis.output = windows_in(axis.input + 2 * padding[i], axis);
    }
    spec.cost_axes = CostAxes::patch;
}

void read_stereo(KeyReader& keys, Spec& spec) {
    Geometry& geometry = spec.geometry;
    geometry.x.count = keys.integer({"disparities", std::nullopt});
    geometry.x.step = -1;
    read_groups(keys, geometry);
    const int64_t kernel_size = keys.integer({"kernel_size", 1});
    if (kernel_size % 2 == 0) {
        keys.reject("kernel_size", "must be odd, so that the window has a centre");
    }
    for (Axis* axis : {&geometry.y, &geometry.x}) {
        axis->window = kernel_size;
        axis->origin = -(kernel_size / 2);
        axis->output = axis->input;
    }
    geometry.scale = mean_over(kernel_size, geometry.channels);
    geometry.metric = read_metric(keys);
    spec.cost_axes = CostAxes::stereo;
}

void read_general(KeyReader& keys, Spec& spec) {
    Geometry& geometry = spec.geometry;
    const auto read = [&](const IntegerKey& key, int64_t Axis::* member) {
        const Dims values = keys.per_axis(key, 2);
        geometry.y.*member = values[0];
        geometry.x.*member = values[1];
    };
    read({"output", std::nullopt}, &Axis::output);
    read({"window", 1}, &Axis::window);
    read({"dilation", 1}, &Axis::dilation);
    read({"stride", 1}, &Axis::stride);
    read({"origin", 0, -max_extent}, &Axis::origin);
    read({"first", 0, -max_extent}, &Axis::first);
    read({"count", 1}, &Axis::count);
    read({"step", 1, -max_extent}, &Axis::step);
    if (geometry.y.step == 0 || geometry.x.step == 0) {
        keys.reject("step", "must not be 0");
    }
    read_groups(keys, geometry);
    geometry.scale = keys.real("scale", 1);
    geometry.metric = read_metric(keys);
}

double product(std::initializer_list<int64_t> factors) {
    double result = 1;
    for (const int64_t factor : factors) {
        result *= static_cast<double>(factor);
    }
    return result;
}

void check_sizes(const Spec& spec, const KeyReader& keys) {
    const auto reject = [&](const auto&... rule) {
        refuse(spec.problem.name(), ": with ", keys.integers_read(), ", ", rule...);
    };
    const Geometry& geometry = spec.geometry;
    const Axis& y = geometry.y;
    const Axis& x = geometry.x;
    if (y.output < 1 || x.output < 1) {
        reject("the output is empty: not one window fits the padded image");
    }
    if (std::max(reach_of(y), reach_of(x)) > max_reach) {
        reject("the pixel positions that windows and displacements reach pass the limit of ", max_reach);
    }
    if (product({geometry.groups, y.count, x.count}) > max_extent) {
        reject("the output's channels pass the limit of ", max_extent);
    }
    const int64_t batch = std::max<int64_t>(geometry.batch, 1);
    if (product({batch, geometry.groups, y.count, x.count, y.output, x.output}) > max_elements ||
        product({batch, geometry.groups, geometry.channels, y.input, x.input}) > max_elements) {
        reject("a tensor has more than 2^48 elements");
    }
}

/// Returns whether the axis had to be reversed. Values that do not matter become 1, so that they cannot
/// keep a problem from a kernel that would take it.
bool normalise(Axis& axis) {
    const bool reversed = axis.step < 0;
    if (reversed) {
        axis.first += (axis.count - 1) * axis.step;
    }
    axis.step = axis.count == 1 ? 1 : std::abs(axis.step);
    axis.stride = axis.output == 1 ? 1 : axis.stride;
    axis.dilation = axis.window == 1 ? 1 : axis.dilation;
    return reversed;
}

}  // namespace

Spec Spec::read(const Problem& problem) {
    KeyReader keys(problem);
    Spec spec{.problem = problem, .pass = by_operator(operator_names, problem.name())};
    const Dims shape = keys.shape(4, 4);
    spec.geometry.batch = shape[0];
    spec.geometry.channels = shape[1];
    spec.geometry.y.input = shape[2];
    spec.geometry.x.input = shape[3];

    switch (const Convention convention =
                keys.choice("convention", convention_names, Convention::megengine)) {
    case Convention::megengine:
    case Convention::flownet2:
        read_flownet(keys, convention, spec);
        break;
    case Convention::sampler:
    case Convention::mmcv:
        read_sampler(keys, convention, spec);
        break;
    case Convention::stereo:
        read_stereo(keys, spec);
        break;
    case Convention::general:
        read_general(keys, spec);
        break;
    }
    if (spec.pass == Pass::forward) {
        spec.activation = read_activation(keys);
    }
    spec.layout = keys.choice("layout", layout_names, Layout::nchw);
    spec.type = read_storage_type(keys);
    spec.problem = keys.finish();

    check_sizes(spec, keys);
    spec.reversed_y = normalise(spec.geometry.y);
    spec.reversed_x = normalise(spec.geometry.x);
    return spec;
}

}  // namespace saltern::correlation
