// The sliding form. Each phase is one call of the kernel that sliding.h describes.

#include "runtime/convolution/image_launcher.h"
#include "runtime/convolution/images.h"

namespace saltern::convolution {

using namespace detail;

namespace {

/// Keeps one of `count` interleaved rows of the targets, and of the source whose pixels they read.
void take_interleaved_row(int64_t index, int64_t count, BasicSlide<int64_t>& slide, Range& targets) {
    BasicSlideAxis<int64_t>& x = slide.axes[0];
    const int64_t first = floor_div(x.first + index, count);
    const int64_t residue = x.first + index - first * count;
    targets = {targets.begin + index, ceil_div(targets.count - index, count), count};
    if (residue >= x.extent) {
        x.first = far_away;  // It reads nothing but padding.
    } else {
        slide.source_origin += residue * x.source_step;
        x.first = first;
        x.extent = ceil_div(x.extent - residue, count);
        x.source_step *= x.extent > 1 ? count : 0;
    }
    x.tap_step = 1;
}

}  // namespace

void ImageLauncher::by_sliding(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                               const PostOps& post_ops) const {
    constexpr int rows_per_task = 8;  // More would be too many streams for the prefetcher.
    const int64_t lanes = least_channels();
    const Box box = sharing_.pieces.inner_window(piece);
    const ImageWindow window(kernels, tensors.source, box, source_channels_ < lanes);
    const ConstView image = widened(window.view(), lanes);
    const auto step_in_image = [&](int axis) { return image.shape[axis] > 1 ? image.strides[axis] : 0; };
    const ConstView weights = reshaped(tensors.weights, {tensors.weights.shape.elements()});
    const size_t index = sliding_window_for(setup_.spec, *setup_.target).value_or(0);
    const int tile_rows = sliding_windows.at(index).tile_rows(*setup_.target);
    const int64_t rows = interleaved_rows(setup_.spec);
    sharing_.pieces.for_each_phase(piece, Taps::all, [&](const std::array<Phase, 4>& phases) {
        BasicSlide<int64_t> slide{.image_step = step_in_image(0)};
        Box own;
        for (int axis = 0; axis < 4; ++axis) {
            const auto& [targets, taps, source, stride, tap_step] = phases[axis];
            own[axis] = {targets.begin - piece[axis].begin, targets.count, targets.step};
            if (axis > 0) {
                const int64_t weights_step = tensors.weights.strides[axis - 1];
                slide.axes[3 - axis] = {std::clamp(source - box[axis].begin, -far_away, far_away),
                                        stride,
                                        taps.count,
                                        tap_step,
                                        image.shape[axis],
                                        step_in_image(axis),
                                        taps.count > 1 ? taps.step * weights_step : 0};
                slide.weights_origin += taps.begin * weights_step;
            }
        }
        const int64_t planes = own[0].count * own[1].count;
        const int64_t tiles = ceil_div(own[2].count, tile_rows);
        slide.tiles_per_task = even_part(
            tiles, std::min<int64_t>(rows_per_task / tile_rows, ceil_div(planes * tiles, kernels.threads())));
        const ConstView flat_image = flat(image, slide.source_origin);
        for (int64_t row = 0; row < std::min(rows, own[3].count); ++row) {
            BasicSlide<int64_t> its_slide = slide;
            Box its_box = own;
            if (rows > 1) {
                take_interleaved_row(row, rows, its_slide, its_box[3]);
            }
            const View target = widened(crop(tensors.target, its_box), lanes);
            call_kernel(kernels.run(), setup_.row, sliding_kernel(index, !setup_.row.problem.empty()),
                        {.slide = its_slide,
                         .post_ops = post_ops.arguments(weights),
                         .source = flat_image,
                         .weights = weights,
                         .addend = tensors.addend ? widened(crop(*tensors.addend, its_box), lanes) : target,
                         .target = target});
        }
    });
}

}  // namespace saltern::convolution
