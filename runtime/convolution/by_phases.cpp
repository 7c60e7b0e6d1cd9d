// The phases and folded forms. Each phase is one sweep, whose terms are the source's channels and the phase's
// taps. A convolution has a single phase.

#include "runtime/convolution/image_launcher.h"
#include "runtime/convolution/images.h"

namespace saltern::convolution {

using namespace detail;

Sweep ImageLauncher::sweep_of(const std::array<Phase, 4>& phases, const SweepTensors& tensors,
                              const Box& window, const Box& piece, const Dims& tap_steps) const {
    Sweep sweep{.columns = setup_.gemm.columns};
    const bool has_taps =
        std::ranges::all_of(phases, [](const Phase& phase) { return phase.taps.count > 0; });
    // The axes are the batch, z, y and x, but a sweep's loops are innermost first. Its innermost terms are
    // left for the channels.
    for (int axis = 0; axis < 4; ++axis) {
        const auto& [targets, taps, source, stride, tap_step] = phases[axis];
        const int64_t source_step = has_taps ? tensors.source.strides[axis] : 0;
        const int64_t target_step = tensors.target.strides[axis];
        sweep.pixels[3 - axis] = loop_of(targets.count, stride * source_step, 0, targets.step * target_step);
        if (axis > 0) {
            sweep.terms[4 - axis] =
                loop_of(taps.count, tap_step * source_step, taps.step * tap_steps[axis], 0);
        }
        sweep.origin.source += (source - window[axis].begin) * source_step;
        sweep.origin.weights += taps.begin * tap_steps[axis];
        sweep.origin.target += (targets.begin - piece[axis].begin) * target_step;
    }
    if (setup_.gemm.form != Form::phases) {
        const auto [begin, count, step] = phases[3].targets;
        sweep.columns = step * target_channels_;
        sweep.cut_first = (piece[3].begin - begin) * target_channels_;
        sweep.cut_last = (begin + count * step - piece[3].begin - piece[3].count) * target_channels_;
    }
    return sweep;
}

void ImageLauncher::by_phases(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                              const PostOps& post_ops) const {
    const auto& [form, groups, depth, columns, width] = setup_.gemm;
    const Box box = pieces_.window(piece);
    const ImageWindow window(kernels, tensors.source, box);
    SweepTensors local{window.view(), tensors.weights, tensors.target};
    // The packed weights are [groups, panels, z, y, x, depth, width].
    const Dims& weight_strides = tensors.weights.strides;
    Dims tap_steps = {0, weight_strides[2], weight_strides[3], weight_strides[4]};
    int64_t first_tap = 0;
    if (form == Form::folded) {
        local.target.strides[3] = target_channels_;  // A single pixel may have any stride.
        first_tap = (tensors.weights.shape[4] - 1) * weight_strides[4];
        tap_steps[3] = -weight_strides[4];
    }
    pieces_.for_each_phase(piece, [&](const std::array<Phase, 4>& phases) {
        Sweep sweep = sweep_of(phases, local, box, piece, tap_steps);
        sweep.terms[0] = {depth, {.source = setup_.depth_step(), .weights = width}};
        sweep.groups = {groups, {setup_.group_step(), weight_strides[0], columns}};
        sweep.panel_step = weight_strides[1];
        sweep.origin.weights += first_tap;
        const double window_per_pixel = static_cast<double>(local.source.shape.elements()) /
                                        static_cast<double>(groups * iterations(sweep.pixels));
        kernels.multiply(sweep, local, post_ops,
                         std::min(static_cast<int64_t>(window_per_pixel), iterations(sweep.terms)));
    });
}

}  // namespace saltern::convolution
