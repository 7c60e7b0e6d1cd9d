#include "runtime/convolution/image_launcher.h"

#include <cstring>

#include "runtime/convolution/images.h"
#include "runtime/convolution/packing.h"
#include "runtime/core/staging.h"

namespace saltern::convolution {
namespace {

using namespace detail;

double elements_in(const Dims& shape) {
    double elements = 1;
    for (const int64_t extent : shape) {
        elements *= real(extent);
    }
    return elements;
}

AxisMappings mappings_of(const SweepSetup& setup) {
    using enum AxisMapping::Kind;
    const Spec& spec = setup.spec;
    const AxisMapping::Kind kind = spec.role() == Role::scatter ? scatter : gather;
    return {identity_axis(spec.batch), AxisMapping(spec.axes[0], kind), AxisMapping(spec.axes[1], kind),
            AxisMapping(spec.axes[2], setup.joins_pixels() ? folded : kind)};
}

/// `costs.budget` is the least that makes it worth reading all the weights again for each piece.
Sharing share_out(const SweepSetup& setup, const AxisMappings& axes, Pieces::Costs costs, double weights) {
    const int64_t least = costs.budget;
    if (setup.on_cpu()) {
        costs.budget = std::max(setup.cache(), least);
        Pieces own(axes, costs);
        own.share_among(setup.threads);
        if (setup.threads == 1 ||
            (own.count() >= setup.threads && real(own.count()) * own.elements() >= weights)) {
            return {own, true};
        }
    }
    costs.budget = setup.on_cpu() ? setup.threads * costs.budget : setup.piece_budget(least);
    return {{axes, costs}, false};
}

Sharing cut_up(const SweepSetup& setup, int64_t window_channels, int64_t target_channels) {
    const AxisMappings axes = mappings_of(setup);
    // Each piece rereads all the weights and calls a kernel for each phase, so it must not be too small.
    constexpr double weights_share = 4;
    // A gather that slides over the images themselves keeps nothing in the cache, and soon finishes a piece.
    const bool streams =
        setup.gemm.form == Form::sliding && setup.spec.role() == Role::gather && !setup.spec.copies_source();
    const double elements_per_call = streams ? 1 << 19 : 1 << 15;
    const double calls = count_phases(axes);
    const double weights = real(setup.spec.weights_shape().elements());
    const double least =
        std::min(std::max(weights_share * weights, elements_per_call * calls), real(max_extent));
    // Overlap-add repeats the multiplications of a halo, whereas the other forms only repeat its copy.
    const int64_t least_halos = setup.gemm.form == Form::overlap_add ? 12 : 1;
    return share_out(setup, axes,
                     {window_channels, target_channels, static_cast<int64_t>(least), least_halos}, weights);
}

Sharing cut_into_tiles(const SweepSetup& setup, const winograd::TiledProduct& tiled) {
    return share_out(setup, tiled.in_cells(mappings_of(setup)), tiled.costs(), tiled.packed_elements());
}

std::optional<winograd::TiledProduct> tiled_product(const SweepSetup& setup, int tile) {
    return tile == no_tile ? std::nullopt
                           : std::optional(winograd::TiledProduct(setup, winograd::tile_shape(tile)));
}

}  // namespace

ImageLauncher::ImageLauncher(const SweepSetup& setup, int tile)
    : setup_(setup),
      tiled_(tiled_product(setup, tile)),
      source_channels_(setup.spec.groups * setup.spec.source_channels()),
      target_channels_(setup.spec.groups * setup.spec.target_channels()),
      patch_(setup.gemm.form == Form::overlap_add ? round_up(setup.gemm.columns, setup.target->lanes) : 0),
      plain_weights_(packed_shape(setup)),
      sharing_(tiled_ ? cut_into_tiles(setup, *tiled_)
                      : cut_up(setup, patch_ != 0 ? patch_ : source_channels_,
                               std::max(target_channels_, least_channels()))),
      skips_padding_(gains_by_skipping_padding()) {}

std::string ImageLauncher::objection() const {
    const double packed = elements_in(plain_weights_) + (tiled_ ? tiled_->packed_elements() : 0);
    const double piece =
        std::max(sharing_.pieces.elements(), tiled_ ? tiled_->scratch_elements(sharing_) : 0);
    return std::max(packed, piece + real(vector_length())) > max_extent
               ? concat("the packed weights, or the inputs of one pixel, are more than the ", max_extent,
                        " elements that a kernel can index")
               : "";
}

std::string ImageLauncher::method() const {
    return tiled_ ? tiled_->name() : std::string(name_in(form_names, setup_.gemm.form));
}

int64_t ImageLauncher::vector_length() const {
    const GemmShape& gemm = setup_.gemm;
    return gemm.groups * gemm.columns + gemm.width;
}

int64_t ImageLauncher::least_channels() const {
    return setup_.on_cpu() && (tiled_ || setup_.gemm.form == Form::sliding) ? setup_.target->lanes : 1;
}

size_t ImageLauncher::scratch_bytes() const {
    const Spec& spec = setup_.spec;
    const Pieces& pieces = sharing_.pieces;
    const bool regrouped = setup_.sweeps_groups() && !spec.depthwise();
    const bool staged =
        !spec.has_plain_images() || regrouped || setup_.joins_pixels() || target_channels_ < least_channels();
    const double target = pieces.target_pixels() * real(std::max(target_channels_, least_channels()));
    double piece = pieces.window_pixels() * real(patch_ != 0 ? patch_ : source_channels_) +
                   target * ((staged ? 1 : 0) + (spec.sum != 0 ? 1 : 0));
    if (patch_ != 0 && spec.copies_source()) {
        piece += real(std::max(setup_.piece_budget(0), source_channels_));
    }
    piece += tiled_ ? tiled_->scratch_elements(sharing_) : 0;
    // The sliding kernel keeps two numbers for each tap along x and each pixel of its tile.
    const int64_t tables = setup_.gemm.form == Form::sliding
                               ? spec.axes[2].kernel * 2 * SlidingWindow{}.tile_pixels() * setup_.threads
                               : 0;
    const double elements =
        piece * (sharing_.one_for_each_thread ? setup_.threads : 1) + real(5 * vector_length() + tables);
    return static_cast<size_t>(elements) * sizeof(float) + setup_.threads * task_scratch_bytes;
}

Packing ImageLauncher::packing() const {
    const Spec& spec = setup_.spec;
    const std::string plain =
        concat(spec.problem.name(), " weights of ", spec.weights_shape(), " as ", plain_weights_, " in form ",
               name_in(form_names, setup_.gemm.form), " for ", setup_.gemm.columns,
               setup_.variant.method == Method::depthwise ? " groups" : " columns");
    if (!tiled_) {
        return {{plain_weights_.elements()}, plain};
    }
    return {{plain_weights_.elements() + static_cast<int64_t>(tiled_->packed_elements())},
            concat(plain, " and ", tiled_->format())};
}

void ImageLauncher::pack(Run& run, const ConstView& weights, const View& packed) const {
    const Kernels kernels(run, setup_);
    const View plain = reshaped(packed, plain_weights_);
    pack_weights(kernels, weights, plain);
    if (tiled_) {
        tiled_->pack(kernels, plain, winograd::following(plain));
    }
}

void ImageLauncher::spread(const Kernels& kernels, const ConstView& channels, const View& columns) const {
    const int64_t phases = setup_.joins_pixels() ? setup_.spec.axes[2].stride : 1;
    const bool is_in_order = phases == 1 && !regroups(setup_, channels) && channels.strides[0] == 1;
    if (setup_.on_cpu() && is_in_order && channels.type == DataType::f32) {
        // Two more kernel calls would be a large part of a small layer's time.
        std::byte* first = static_cast<std::byte*>(columns.data) + columns.byte_offset;
        std::memset(first, 0, columns.shape[0] * sizeof(float));
        std::memcpy(first, static_cast<const std::byte*>(channels.data) + channels.byte_offset,
                    target_channels_ * sizeof(float));
        return;
    }
    kernels.zero(columns);
    copy_in(kernels, with_axis(channels, 0, phases, 0), reshaped(columns, {phases, target_channels_}));
}

void ImageLauncher::launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const {
    const Spec& spec = setup_.spec;
    Staging staging(run, setup_.row);
    const auto as_columns = [&](const ConstView& channels) {
        const bool whole_panels = setup_.variant.method != Method::depthwise && !setup_.joins_pixels() &&
                                  setup_.gemm.columns % setup_.gemm.width == 0;
        if (staging.ready(channels) &&
            (whole_panels || (setup_.gemm.form == Form::sliding && target_channels_ >= least_channels()))) {
            return channels;
        }
        const View columns = staging.scratch({vector_length()});
        spread({run, setup_}, channels, columns);
        return ConstView(columns);
    };
    PostOps post_ops = PostOps::of(spec);
    if (spec.bias) {
        post_ops.bias = as_columns(inputs[2]);
    }
    if (spec.activation.kind == Activation::Kind::prelu) {
        post_ops.slopes = as_columns(inputs.back());
    }

    const Kernels kernels(run, setup_, sharing_.one_for_each_thread);
    run.for_each(sharing_.pieces.count(), sharing_.one_for_each_thread, [&](int64_t index) {
        const Box piece = sharing_.pieces.at(index);
        SweepTensors tensors = {as_image(spec, inputs[0]), reshaped(inputs[1], plain_weights_),
                                crop(as_image(spec, outputs[0]), piece)};
        if (spec.sum != 0) {
            tensors.addend = crop(as_image(spec, inputs[spec.bias ? 3 : 2]), piece);
        }
        compute(kernels, tensors, piece, post_ops);
    });
}

void ImageLauncher::compute(const Kernels& kernels, SweepTensors tensors, const Box& piece,
                            const PostOps& post_ops) const {
    Staging staging(kernels.run(), setup_.row);
    const auto is_ready = [&](const ConstView& image) {
        const bool dense_rows = image.strides[3] == target_channels_ || image.shape[3] == 1;
        return staging.ready(image) && !regroups(setup_, image) && target_channels_ >= least_channels() &&
               (dense_rows || !setup_.joins_pixels());
    };
    const auto room = [&] {
        return slice(staging.scratch(shape_of(piece, std::max(target_channels_, least_channels()))), 4,
                     {0, target_channels_});
    };
    const View result = tensors.target;
    const bool in_place = is_ready(result);
    tensors.target = in_place ? result : room();
    if (tensors.addend) {
        // A last vector that repeats some channels would find their results in place of their addend.
        const bool overwritten =
            same_elements(*tensors.addend, tensors.target) && target_channels_ % least_channels() != 0;
        if (overwritten || !is_ready(*tensors.addend)) {
            const View copy = room();
            copy_in(kernels, *tensors.addend, copy);
            tensors.addend = copy;
        }
    }

    if (setup_.gemm.form == Form::overlap_add) {
        by_overlap_add(kernels, tensors, piece, post_ops);
    } else if (setup_.gemm.form == Form::sliding) {
        by_sliding(kernels, tensors, piece, post_ops);
    } else if (!tiled_ ||
               !tiled_->compute(kernels, tensors, piece, sharing_.pieces.inner_window(piece), post_ops)) {
        by_phases(kernels, tensors, piece, post_ops);
    }
    if (!in_place) {
        copy_out(kernels, tensors.target, result);
    }
}

}  // namespace saltern::convolution
