#include "runtime/convolution/weights_launcher.h"

#include "runtime/convolution/channel_sums.h"
#include "runtime/convolution/images.h"
#include "runtime/convolution/packing.h"

namespace saltern::convolution {
namespace {

using namespace detail;

Pieces cut_up(const Setting& setting) {
    const Spec& spec = setting.spec;
    const Route& route = setting.route;
    const auto walk = [](const Axis& axis) { return Walk(axis, Walk::Kind::gather); };
    // Each piece reads and writes all the sums.
    return {{straight(spec.batch), walk(spec.axes[0]), walk(spec.axes[1]), walk(spec.axes[2])},
            {spec.groups * spec.large_channels, route.groups * route.panels() * route.width,
             setting.piece_budget(2 * spec.weights_shape().elements())}};
}

}  // namespace

WeightsLauncher::WeightsLauncher(const Setting& setting) : setting_(setting), pieces_(cut_up(setting)) {}

std::string WeightsLauncher::objection() const {
    return std::max(pieces_.elements(), static_cast<double>(setting_.spec.weights_shape().elements())) >
                   static_cast<double>(max_extent - setting_.route.width)
               ? concat("the weights, or the inputs of one pixel, are more than the ", max_extent,
                        " elements that a kernel can index")
               : "";
}

size_t WeightsLauncher::scratch_bytes() const {
    const Spec& spec = setting_.spec;
    const Route& route = setting_.route;
    const int64_t weights = spec.weights_shape().elements();
    int64_t elements =
        static_cast<int64_t>(pieces_.elements()) + weights + route.groups * route.columns + 2 * route.width;
    if (setting_.recipe.method == Method::direct) {
        // What it keeps of the sums, and any stage that an autoscheduler stores whole, rounded up to tiles.
        elements += 5 * weights + setting_.threads * (int64_t{1} << 19);
    }
    elements = std::max(elements, spec.bias ? channel_sums_scratch(setting_) : 0);
    return elements * sizeof(float) + setting_.threads * task_scratch_bytes;
}

void WeightsLauncher::launch(Run& run, std::span<const ConstView> inputs,
                             std::span<const View> outputs) const {
    const Spec& spec = setting_.spec;
    const Route& route = setting_.route;
    const Toolbox tools(run, setting_);
    const ConstView grad = as_image(spec, inputs[0]);
    const ConstView x = as_image(spec, inputs[1]);
    if (spec.bias) {
        sum_channels(tools, setting_, grad, outputs[1]);
    }

    const Scratch zeros(run, {route.groups * route.columns + route.width});
    tools.zero(zeros.view());
    Finish finish{.zeros = zeros.view(), .scale = spec.scale};
    const Scratch sums(run, {route.groups, route.depth, spec.axes[0].kernel, spec.axes[1].kernel,
                             spec.axes[2].kernel, route.columns});
    if (spec.batch == 0) {
        tools.zero(sums.view());
    }
    pieces_.for_each([&](const Box& piece) {
        add_piece(tools, spec.transposed ? x : grad, spec.transposed ? grad : x, piece, sums.view(), finish);
    });
    const View result = as_weights(spec, outputs[0]);
    const bool depthwise = setting_.recipe.method == Method::depthwise;
    tools.copy(sums.view(), move_axis(result, depthwise ? 0 : 1, 5));
}

void WeightsLauncher::add_piece(const Toolbox& tools, const ConstView& small, const ConstView& large,
                                const Box& piece, const View& sums, Finish& finish) const {
    const Route& route = setting_.route;
    const bool depthwise = setting_.recipe.method == Method::depthwise;
    const ConstView matrix =
        move_axis(split_axis(crop(small, piece), 4, setting_.spec.groups), depthwise ? 5 : 4, 0);
    const Scratch panels(tools.run(), panels_shape(matrix.shape, route.width));
    copy_to_panels(tools, matrix, panels.view());
    const Box box = pieces_.window(piece);
    const Window window(tools, setting_, large, box);

    const Dims& source = window.view().strides;
    const Dims& weights = panels.view().strides;
    Sweep sweep{.pixels = {Loop{route.depth, setting_.depth_step(), 0, sums.strides[1]}},
                .groups = {route.groups, setting_.group_step(), weights[0], sums.strides[0]},
                .columns = route.columns,
                .panel_step = weights[1]};
    for (int axis = 0; axis < 4; ++axis) {
        const auto [pixels, taps, first, stride, reach] = pieces_.walks()[axis].phase(piece[axis], 0);
        sweep.terms[3 - axis] = loop_of(pixels.count, stride * source[axis], weights[2 + axis], 0);
        if (axis > 0) {
            sweep.pixels[4 - axis] = loop_of(taps.count, reach * source[axis], 0, sums.strides[1 + axis]);
            sweep.origin.source += (first - box[axis].begin) * source[axis];
            sweep.origin.target += taps.begin * sums.strides[1 + axis];
        }
    }
    if (setting_.recipe.method == Method::direct) {
        // An image's longest axis may be its batch. Channels take that place, so that the same tiles fit.
        std::ranges::rotate(sweep.pixels, sweep.pixels.begin() + 1);
    }
    const int64_t written = iterations(sweep.pixels);
    if (finish.keep == 0 && written < route.depth * setting_.spec.taps()) {
        tools.zero(sums);  // This piece leaves out the taps that only meet padding.
        finish.keep = 1;
    }
    if (written > 0) {
        const int64_t footprint =
            std::min(window.view().shape.elements() / (route.groups * written), iterations(sweep.terms));
        tools.multiply(sweep, {window.view(), panels.view(), sums}, finish, footprint);
    }
    finish.keep = 1;
}

}  // namespace saltern::convolution
