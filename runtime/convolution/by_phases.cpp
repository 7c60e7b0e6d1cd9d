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
        // A folded row's pixels are adjacent, even if it has just one, whose stride may be anything.
        const bool is_joined = axis == 3 && setup_.joins_pixels();
        const int64_t target_step = is_joined ? target_channels_ : tensors.target.strides[axis];
        const int64_t addend_step = !tensors.addend ? 0
                                    : is_joined     ? target_channels_
                                                    : tensors.addend->strides[axis];
        sweep.pixels[3 - axis] = loop_of(targets.count, stride * source_step, 0, targets.step * target_step,
                                         targets.step * addend_step);
        if (axis > 0) {
            sweep.terms[4 - axis] =
                loop_of(taps.count, tap_step * source_step, taps.step * tap_steps[axis], 0);
        }
        sweep.origin.source += (source - window[axis].begin) * source_step;
        sweep.origin.weights += taps.begin * tap_steps[axis];
        sweep.origin.target += (targets.begin - piece[axis].begin) * target_step;
        sweep.origin.addend += (targets.begin - piece[axis].begin) * addend_step;
    }
    if (setup_.joins_pixels()) {
        const auto [begin, count, step] = phases[3].targets;
        sweep.columns = step * target_channels_;
        sweep.cut_first = (piece[3].begin - begin) * target_channels_;
        sweep.cut_last = (begin + count * step - piece[3].begin - piece[3].count) * target_channels_;
    }
    return sweep;
}

bool ImageLauncher::gains_by_skipping_padding() const {
    const Pieces& pieces = sharing_.pieces;
    const GemmShape& gemm = setup_.gemm;
    constexpr double most_to_count = 128;  // More taps or phases have too many borders.
    if (!setup_.on_cpu() || gemm.form != Form::phases || tiled_ || pieces.count() == 0 ||
        std::max(real(setup_.spec.taps()), count_phases(pieces.axes())) > most_to_count) {
        return false;
    }
    // These are in vector multiply-adds.
    constexpr double to_copy = 8;
    const double to_call = sharing_.one_for_each_thread ? 1500 : 5000.0 * setup_.threads;
    const int64_t weights = setup_.spec.weights_shape().elements();
    const int64_t to_fetch_weights = weights > setup_.cache() / 2 ? 16 : 0;

    const Box piece = pieces.at(0);
    const auto vectors = static_cast<double>(gemm.groups * gemm.panels() * setup_.variant.vectors);
    const auto cost = [&](Taps taps) {
        double total = 0;
        pieces.for_each_phase(piece, taps, [&](const std::array<Phase, 4>& phases) {
            int64_t pixels = 1;
            double terms = real(gemm.depth);
            for (const Phase& phase : phases) {
                pixels *= phase.targets.count;
                terms *= static_cast<double>(phase.taps.count);
            }
            total += to_call + terms * vectors *
                                   static_cast<double>(
                                       std::max(round_up(pixels, setup_.variant.pixels), to_fetch_weights));
        });
        return total;
    };
    const double copy =
        setup_.spec.copies_source()
            ? 0
            : to_copy * pieces.window_pixels() * static_cast<double>(source_channels_) / setup_.target->lanes;
    return cost(Taps::without_padding) < cost(Taps::that_meet_the_source) + copy + 3 * to_call;
}

void ImageLauncher::by_phases(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                              const PostOps& post_ops) const {
    const auto& [form, groups, depth, columns, width] = setup_.gemm;
    const Pieces& pieces = sharing_.pieces;
    const Box box = skips_padding_ ? pieces.inner_window(piece) : pieces.window(piece);
    const ImageWindow window(kernels, tensors.source, box);
    const SweepTensors local{window.view(), tensors.weights, tensors.target, tensors.addend};
    // The packed weights are [groups, panels, z, y, x, depth, width].
    const Dims& weight_strides = tensors.weights.strides;
    Dims tap_steps = {0, weight_strides[2], weight_strides[3], weight_strides[4]};
    int64_t first_tap = 0;
    if (form == Form::folded) {
        first_tap = (tensors.weights.shape[4] - 1) * weight_strides[4];
        tap_steps[3] = -weight_strides[4];
    }
    pieces.for_each_phase(
        piece, skips_padding_ ? Taps::without_padding : Taps::that_meet_the_source,
        [&](const std::array<Phase, 4>& phases) {
            Sweep sweep = sweep_of(phases, local, box, piece, tap_steps);
            sweep.terms[0] = {depth, {.source = setup_.depth_step(), .weights = width}};
            sweep.groups = {groups,
                            {setup_.group_step(), weight_strides[0], columns, tensors.addend ? columns : 0}};
            sweep.panel_step = weight_strides[1];
            sweep.origin.weights += first_tap;
            const double window_per_pixel = static_cast<double>(local.source.shape.elements()) /
                                            static_cast<double>(groups * iterations(sweep.pixels));
            kernels.multiply(sweep, local, post_ops,
                             std::min(static_cast<int64_t>(window_per_pixel), iterations(sweep.terms)));
        });
}

}  // namespace saltern::convolution
