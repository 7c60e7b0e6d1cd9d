// The overlap-add form. One sweep multiplies each source pixel by all the weights, which gives its patch. A
// second adds up the patches that overlap each target pixel.

#include "runtime/convolution/image_launcher.h"
#include "runtime/convolution/images.h"

namespace saltern::convolution {

using namespace detail;

void ImageLauncher::by_overlap_add(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                                   const PostOps& post_ops) const {
    const Box box = sharing_.pieces.window(piece);
    const PaddedWindow patches(kernels, box, tensors.source.shape, patch_, setup_.target->lanes);
    const ConstView source = crop(tensors.source, patches.inside_box());
    const auto multiply = [&](const Box& part) {
        const ImageWindow window(kernels, source, part);
        const SweepTensors product{window.view(), tensors.weights, crop(patches.inside(), part)};
        // Whole vectors are stored, so that the sums never load what was not written.
        Sweep sweep{.terms = {Loop{source_channels_, {.source = 1, .weights = setup_.gemm.width}}},
                    .columns = patch_,
                    .panel_step = tensors.weights.strides[1]};
        for (int axis = 0; axis < 4; ++axis) {
            sweep.pixels[3 - axis] =
                loop_of(part[axis].count, product.source.strides[axis], 0, product.target.strides[axis]);
        }
        kernels.multiply(sweep, product, {}, source_channels_);
    };
    whole_pixels(source.shape, setup_.piece_budget(0)).for_each(multiply);

    const auto& [z, y, x] = setup_.spec.axes;
    const int64_t row = round_up(x.kernel, x.stride) * target_channels_;
    if (const int64_t padding = row - x.kernel * target_channels_; padding > 0) {
        // A row's taps are padded to whole strides, and zero times a NaN must not be added.
        const ConstView& all = patches.whole();
        const View rows = with_axis(reshaped(patches.whole(), {all.shape.elements() / patch_, patch_}), 1,
                                    z.kernel * y.kernel, row);
        kernels.zero(slice(rows, 2, {row - padding, padding}));
    }
    const SweepTensors local{patches.whole(), tensors.weights, tensors.target, tensors.addend};
    sharing_.pieces.for_each_phase(
        piece, Taps::that_meet_the_source, [&](const std::array<Phase, 4>& phases) {
            Sweep sweep =
                sweep_of(phases, local, box, piece, {0, y.kernel * row, row, x.stride * target_channels_});
            // A tap picks a part of each patch.
            for (BasicOffsets<int64_t>* offsets :
                 {&sweep.terms[1].stride, &sweep.terms[2].stride, &sweep.terms[3].stride, &sweep.origin}) {
                offsets->source += std::exchange(offsets->weights, 0);
            }
            kernels.add_overlaps(sweep, local, post_ops);
        });
}

}  // namespace saltern::convolution
