#include "runtime/convolution/image_launcher.h"

#include "runtime/convolution/images.h"
#include "runtime/convolution/packing.h"
#include "runtime/core/staging.h"

namespace saltern::convolution {
namespace {

using namespace detail;

Pieces cut_up(const SweepSetup& setup, int64_t window_channels, int64_t target_channels) {
    const Spec& spec = setup.spec;
    const Form form = setup.gemm.form;
    const AxisMapping::Kind kind =
        spec.role() == Role::scatter ? AxisMapping::Kind::scatter : AxisMapping::Kind::gather;
    const AxisMappings axes = {
        identity_axis(spec.batch), AxisMapping(spec.axes[0], kind), AxisMapping(spec.axes[1], kind),
        AxisMapping(spec.axes[2], form == Form::phases ? kind : AxisMapping::Kind::folded)};
    // Each piece rereads all the weights and calls a kernel for each phase, so it must not be too small.
    constexpr double weights_share = 4;
    constexpr double elements_per_call = 1 << 15;
    double calls = setup.threads;
    for (const AxisMapping& mapping : axes) {
        calls *= static_cast<double>(mapping.phases(mapping.targets()));
    }
    const double reread = std::max(weights_share * static_cast<double>(spec.weights_shape().elements()),
                                   elements_per_call * calls);
    const int64_t budget = setup.piece_budget(static_cast<int64_t>(std::min<double>(reread, max_extent)));
    // Overlap-add repeats the multiplications of a halo, whereas the other forms only repeat its copy.
    const int64_t least_halos = form == Form::overlap_add ? 12 : 1;
    return {axes, {window_channels, target_channels, budget, least_halos}};
}

}  // namespace

ImageLauncher::ImageLauncher(const SweepSetup& setup)
    : setup_(setup),
      source_channels_(setup.spec.groups * (setup.spec.role() == Role::scatter ? setup.spec.small_channels
                                                                               : setup.spec.large_channels)),
      target_channels_(setup.spec.groups * (setup.spec.role() == Role::scatter ? setup.spec.large_channels
                                                                               : setup.spec.small_channels)),
      patch_(setup.gemm.form == Form::overlap_add ? round_up(setup.gemm.columns, setup.target->lanes) : 0),
      pieces_(cut_up(setup, patch_ != 0 ? patch_ : source_channels_, target_channels_)) {}

std::string ImageLauncher::objection() const {
    double packed = 1;
    for (const int64_t extent : packed_shape(setup_)) {
        packed *= static_cast<double>(extent);
    }
    return std::max(packed, pieces_.elements() + static_cast<double>(vector_length())) > max_extent
               ? concat("the packed weights, or the inputs of one pixel, are more than the ", max_extent,
                        " elements that a kernel can index")
               : "";
}

int64_t ImageLauncher::vector_length() const {
    const GemmShape& gemm = setup_.gemm;
    return gemm.groups * gemm.columns + gemm.width;
}

size_t ImageLauncher::scratch_bytes() const {
    const Spec& spec = setup_.spec;
    const double target = pieces_.target_pixels() * static_cast<double>(target_channels_);
    double elements = pieces_.elements() + static_cast<double>(5 * vector_length());
    const bool regrouped = setup_.variant.method == Method::depthwise && !spec.depthwise();
    if (spec.type == DataType::f32 && spec.layout == Layout::nhwc && !regrouped) {
        elements -= target;
    } else if (patch_ != 0) {
        elements += static_cast<double>(std::max(setup_.piece_budget(0), source_channels_));
    }
    return static_cast<size_t>(elements) * sizeof(float) + setup_.threads * task_scratch_bytes;
}

Packing ImageLauncher::packing() const {
    const Spec& spec = setup_.spec;
    const Dims shape = packed_shape(setup_);
    return {shape, concat(spec.problem.name(), " weights of ", spec.weights_shape(), " as ", shape,
                          " in form ", static_cast<int>(setup_.gemm.form), " for ", setup_.gemm.columns,
                          setup_.variant.method == Method::depthwise ? " groups" : " columns")};
}

void ImageLauncher::pack(Run& run, const ConstView& weights, const View& packed) const {
    pack_weights({run, setup_}, weights, packed);
}

void ImageLauncher::spread(const Kernels& kernels, const ConstView& channels, const View& columns) const {
    const int64_t phases = setup_.gemm.form == Form::phases ? 1 : setup_.spec.axes[2].stride;
    copy_in(kernels, with_axis(channels, 0, phases, 0), reshaped(columns, {phases, target_channels_}));
}

void ImageLauncher::launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const {
    const Spec& spec = setup_.spec;
    const Kernels kernels(run, setup_);
    const Scratch vectors(run, {3, vector_length()});
    const auto vector = [&](int64_t index) { return at_index(vectors.view(), 0, index); };
    kernels.zero(vectors.view());
    const PostOps post_ops{.zeros = vector(0),
                           .bias = vector(1),
                           .slopes = vector(2),
                           .scale = spec.scale,
                           .addend_scale = spec.sum,
                           .activation = spec.activation};
    if (spec.bias) {
        spread(kernels, inputs[2], vector(1));
    }
    if (spec.activation.kind == Activation::Kind::prelu) {
        spread(kernels, inputs.back(), vector(2));
    }

    pieces_.for_each([&](const Box& piece) {
        const View target = crop(as_image(spec, outputs[0]), piece);
        const bool dense_rows = target.strides[3] == target_channels_ || target.shape[3] == 1;
        Staging staging(run, setup_.row);
        const bool in_place = staging.ready(target) && !regroups(setup_, target) &&
                              (setup_.gemm.form == Form::phases || dense_rows);
        const SweepTensors tensors{.source = as_image(spec, inputs[0]),
                                   .weights = inputs[1],
                                   .target = in_place ? target : staging.scratch(target.shape)};
        if (spec.sum != 0) {
            const ConstView addend = crop(as_image(spec, inputs[spec.bias ? 3 : 2]), piece);
            if (!same_elements(addend, tensors.target)) {
                copy_in(kernels, addend, tensors.target);
            }
        }
        if (setup_.gemm.form == Form::overlap_add) {
            by_overlap_add(kernels, tensors, piece, post_ops);
        } else {
            by_phases(kernels, tensors, piece, post_ops);
        }
        if (!in_place) {
            copy_out(kernels, tensors.target, target);
        }
    });
}

}  // namespace saltern::convolution
