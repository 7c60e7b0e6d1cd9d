#include "runtime/convolution/weights_launcher.h"

#include "runtime/convolution/channel_sums.h"
#include "runtime/convolution/images.h"
#include "runtime/convolution/packing.h"
#include "runtime/core/staging.h"

namespace saltern::convolution {
namespace {

using namespace detail;

AxisMappings gathering(const Spec& spec) {
    const auto mapping = [](const Axis& axis) { return AxisMapping(axis, AxisMapping::Kind::gather); };
    return {identity_axis(spec.batch), mapping(spec.axes[0]), mapping(spec.axes[1]), mapping(spec.axes[2])};
}

}  // namespace

WeightsLauncher::WeightsLauncher(const SweepSetup& setup, int tile)
    : setup_(setup),
      sum_(setup, gathering(setup.spec),
           {setup.spec.groups * setup.spec.large_channels,
            setup.gemm.groups * setup.gemm.panels() * setup.gemm.width},
           setup.spec.weights_shape().elements()) {
    if (tile != no_tile) {
        tiled_.emplace(setup, gathering(setup.spec), winograd::tile_shape(tile));
    }
}

std::string WeightsLauncher::objection() const {
    return std::max({sum_.pieces().elements(), static_cast<double>(setup_.spec.weights_shape().elements()),
                     tiled_ ? tiled_->scratch_elements() : 0}) >
                   static_cast<double>(max_extent - setup_.gemm.width)
               ? concat("the weights, or the inputs of one pixel, are more than the ", max_extent,
                        " elements that a kernel can index")
               : "";
}

std::string WeightsLauncher::method() const {
    return tiled_ ? tiled_->name() : std::string(name_in(form_names, setup_.gemm.form));
}

size_t WeightsLauncher::scratch_bytes() const {
    const Spec& spec = setup_.spec;
    const double working =
        std::max(sum_.scratch_elements(sum_.pieces().elements()), tiled_ ? tiled_->scratch_elements() : 0);
    const int64_t elements = std::max(static_cast<int64_t>(working) + spec.weights_shape().elements(),
                                      spec.bias ? channel_sums_scratch(setup_) : 0);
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

    const ConstView& small = spec.transposed ? x : grad;
    const ConstView& large = spec.transposed ? grad : x;
    const Scratch sums(run, {gemm.groups, gemm.depth, spec.axes[0].kernel, spec.axes[1].kernel,
                             spec.axes[2].kernel, gemm.columns});
    if (!tiled_ || !tiled_->compute(kernels, small, large, without_axis(sums.view(), 0))) {
        sum_.into(sums.view(), run, setup_,
                  [&](const Kernels& own, const Box& piece, const View& share, bool is_first) {
                      add_piece(own, small, large, piece, reshaped(share, sums.view().shape), is_first);
                  });
    }
    const View result = as_weights(spec, outputs[0]);
    const bool depthwise = setup_.variant.method == Method::depthwise;
    kernels.copy(sums.view(), move_axis(result, depthwise ? 0 : 1, 5));
}

void WeightsLauncher::add_piece(const Kernels& kernels, const ConstView& small, const ConstView& large,
                                const Box& piece, const View& sums, bool is_first) const {
    const Pieces& pieces = sum_.pieces();
    const GemmShape& gemm = setup_.gemm;
    const bool depthwise = setup_.variant.method == Method::depthwise;
    const ConstView matrix =
        move_axis(split_axis(crop(small, piece), 4, setup_.spec.groups), depthwise ? 5 : 4, 0);
    Staging staging(kernels.run(), setup_.row, {.joined = KernelNeeds::Joined::all});
    ConstView panels = reshaped(matrix, panels_shape(matrix.shape, gemm.width));
    if (gemm.columns != gemm.width || !staging.ready(matrix)) {
        const View copy = staging.scratch(panels.shape);
        copy_to_panels(kernels, matrix, copy);
        panels = copy;
    }
    const Box box = pieces.window(piece);
    const ImageWindow window(kernels, large, box);

    const Dims& source = window.view().strides;
    const Dims& weights = panels.strides;
    Sweep sweep{.pixels = {Loop{gemm.depth, {.source = setup_.depth_step(), .target = sums.strides[1]}}},
                .groups = {gemm.groups, {setup_.group_step(), weights[0], sums.strides[0]}},
                .columns = gemm.columns,
                .panel_step = weights[1]};
    for (int axis = 0; axis < 4; ++axis) {
        const auto [pixels, taps, first, stride, tap_step] = pieces.axes()[axis].phase(piece[axis], 0);
        sweep.terms[3 - axis] = loop_of(pixels.count, stride * source[axis], weights[2 + axis], 0);
        if (axis > 0) {
            sweep.pixels[4 - axis] = loop_of(taps.count, tap_step * source[axis], 0, sums.strides[1 + axis]);
            sweep.origin.source += (first - box[axis].begin) * source[axis];
            sweep.origin.target += taps.begin * sums.strides[1 + axis];
        }
    }
    const int64_t written = iterations(sweep.pixels);
    PostOps post_ops{.scale = setup_.spec.scale, .addend_scale = is_first ? 0.0F : 1.0F};
    if (is_first && written < gemm.depth * setup_.spec.taps()) {
        kernels.zero(sums);  // This piece leaves out the taps that only meet padding.
        post_ops.addend_scale = 1;
    }
    if (written > 0) {
        const int64_t footprint =
            std::min(window.view().shape.elements() / (gemm.groups * written), iterations(sweep.terms));
        kernels.multiply(sweep, {window.view(), panels, sums}, post_ops, footprint);
    }
}

}  // namespace saltern::convolution
