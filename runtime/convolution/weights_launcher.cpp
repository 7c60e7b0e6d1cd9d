#include "runtime/convolution/weights_launcher.h"

#include "runtime/convolution/channel_sums.h"
#include "runtime/convolution/images.h"
#include "runtime/convolution/packing.h"

namespace saltern::convolution {
namespace {

using namespace detail;

Pieces cut_up(const SweepSetup& setup) {
    const Spec& spec = setup.spec;
    const GemmShape& gemm = setup.gemm;
    const auto mapping = [](const Axis& axis) { return AxisMapping(axis, AxisMapping::Kind::gather); };
    // Each piece reads and writes all the sums, so the budget allows for twice the weights.
    return {{identity_axis(spec.batch), mapping(spec.axes[0]), mapping(spec.axes[1]), mapping(spec.axes[2])},
            {spec.groups * spec.large_channels, gemm.groups * gemm.panels() * gemm.width,
             setup.piece_budget(2 * spec.weights_shape().elements())}};
}

}  // namespace

WeightsLauncher::WeightsLauncher(const SweepSetup& setup) : setup_(setup), pieces_(cut_up(setup)) {}

std::string WeightsLauncher::objection() const {
    return std::max(pieces_.elements(), static_cast<double>(setup_.spec.weights_shape().elements())) >
                   static_cast<double>(max_extent - setup_.gemm.width)
               ? concat("the weights, or the inputs of one pixel, are more than the ", max_extent,
                        " elements that a kernel can index")
               : "";
}

size_t WeightsLauncher::scratch_bytes() const {
    const Spec& spec = setup_.spec;
    const GemmShape& gemm = setup_.gemm;
    const int64_t weights = spec.weights_shape().elements();
    int64_t elements =
        static_cast<int64_t>(pieces_.elements()) + weights + gemm.groups * gemm.columns + 2 * gemm.width;
    elements = std::max(elements, spec.bias ? channel_sums_scratch(setup_) : 0);
    return elements * sizeof(float) + setup_.threads * task_scratch_bytes;
}

void WeightsLauncher::launch(Run& run, std::span<const ConstView> inputs,
                             std::span<const View> outputs) const {
    const Spec& spec = setup_.spec;
    const GemmShape& gemm = setup_.gemm;
    const Kernels kernels(run, setup_);
    const ConstView grad = as_image(spec, inputs[0]);
    const ConstView x = as_image(spec, inputs[1]);
    if (spec.bias) {
        sum_channels(kernels, grad, outputs[1]);
    }

    const Scratch zeros(run, {gemm.groups * gemm.columns + gemm.width});
    kernels.zero(zeros.view());
    PostOps post_ops{.zeros = zeros.view(), .scale = spec.scale};
    const Scratch sums(run, {gemm.groups, gemm.depth, spec.axes[0].kernel, spec.axes[1].kernel,
                             spec.axes[2].kernel, gemm.columns});
    if (spec.batch == 0) {
        kernels.zero(sums.view());
    }
    pieces_.for_each([&](const Box& piece) {
        add_piece(kernels, spec.transposed ? x : grad, spec.transposed ? grad : x, piece, sums.view(),
                  post_ops);
    });
    const View result = as_weights(spec, outputs[0]);
    const bool depthwise = setup_.variant.method == Method::depthwise;
    kernels.copy(sums.view(), move_axis(result, depthwise ? 0 : 1, 5));
}

void WeightsLauncher::add_piece(const Kernels& kernels, const ConstView& small, const ConstView& large,
                                const Box& piece, const View& sums, PostOps& post_ops) const {
    const GemmShape& gemm = setup_.gemm;
    const bool depthwise = setup_.variant.method == Method::depthwise;
    const ConstView matrix =
        move_axis(split_axis(crop(small, piece), 4, setup_.spec.groups), depthwise ? 5 : 4, 0);
    const Scratch panels(kernels.run(), panels_shape(matrix.shape, gemm.width));
    copy_to_panels(kernels, matrix, panels.view());
    const Box box = pieces_.window(piece);
    const ImageWindow window(kernels, large, box);

    const Dims& source = window.view().strides;
    const Dims& weights = panels.view().strides;
    Sweep sweep{.pixels = {Loop{gemm.depth, {.source = setup_.depth_step(), .target = sums.strides[1]}}},
                .groups = {gemm.groups, {setup_.group_step(), weights[0], sums.strides[0]}},
                .columns = gemm.columns,
                .panel_step = weights[1]};
    for (int axis = 0; axis < 4; ++axis) {
        const auto [pixels, taps, first, stride, tap_step] = pieces_.axes()[axis].phase(piece[axis], 0);
        sweep.terms[3 - axis] = loop_of(pixels.count, stride * source[axis], weights[2 + axis], 0);
        if (axis > 0) {
            sweep.pixels[4 - axis] = loop_of(taps.count, tap_step * source[axis], 0, sums.strides[1 + axis]);
            sweep.origin.source += (first - box[axis].begin) * source[axis];
            sweep.origin.target += taps.begin * sums.strides[1 + axis];
        }
    }
    const int64_t written = iterations(sweep.pixels);
    if (post_ops.addend_scale == 0 && written < gemm.depth * setup_.spec.taps()) {
        kernels.zero(sums);  // This piece leaves out the taps that only meet padding.
        post_ops.addend_scale = 1;
    }
    if (written > 0) {
        const int64_t footprint =
            std::min(window.view().shape.elements() / (gemm.groups * written), iterations(sweep.terms));
        kernels.multiply(sweep, {window.view(), panels.view(), sums}, post_ops, footprint);
    }
    post_ops.addend_scale = 1;
}

}  // namespace saltern::convolution
