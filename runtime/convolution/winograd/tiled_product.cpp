#include "runtime/convolution/winograd/tiled_product.h"

#include "runtime/convolution/images.h"
#include "runtime/core/scratch.h"

namespace saltern::convolution::winograd {

using namespace detail;

TiledProduct::TiledProduct(const SweepSetup& setup, const TileShape& shape)
    : tiling_(setup.spec, shape),
      transforms_(setup, shape, tiling_.main_axis),
      gemm_(setup.gemm),
      source_phases_(tiling_.total(&TiledAxis::source_phases)),
      target_phases_(tiling_.total(&TiledAxis::target_phases)),
      depth_(source_phases_ * gemm_.depth),
      terms_(depth_ * tiling_.total(&TiledAxis::parts)),
      columns_(target_phases_ == 1 ? gemm_.columns : target_phases_ * gemm_.panels() * gemm_.width),
      source_room_(gemm_.groups * depth_ +
                   std::max<int64_t>(transforms_.least_channels() - gemm_.groups * gemm_.depth, 0)),
      product_room_(std::max(gemm_.groups * columns_, transforms_.least_channels())),
      can_overwrite_(gemm_.groups == 1 && terms_ <= setup.longest_sum()) {}

Pieces::Costs TiledProduct::costs() const {
    const TileShape& shape = *tiling_.shape;
    const int64_t tile = shape.points() * (can_overwrite_ ? std::max(source_room_, product_room_)
                                                          : source_room_ + product_room_);
    const int64_t targets = target_phases_ * shape.along.outputs * shape.across().outputs;
    // Each vector of weights comes from beyond the level-2 cache, and serves this many tiles while the next
    // does.
    constexpr int64_t least_tiles = 40;
    const int64_t source_channels = gemm_.groups * gemm_.depth;
    const int64_t target_channels = gemm_.groups * gemm_.columns + ceil_div(tile, targets);
    // Neighbouring pieces both transform the tiles that a kernel's further parts read.
    const int64_t least_halos = terms_ > depth_ ? 4 : 1;
    const int64_t per_tile =
        targets * target_channels + targets / target_phases_ * source_phases_ * source_channels;
    return {source_channels, target_channels, std::min(least_tiles * per_tile, max_extent / 4), least_halos};
}

double TiledProduct::scratch_elements(const Sharing& sharing) const {
    const TiledPiece piece = largest_piece(tiling_, sharing.pieces);
    const double source = point_elements(piece.source_shape(source_room_));
    const double products = point_elements(piece.shape(product_room_));
    const int points = tiling_.shape->points();
    return overwrites_source(sharing.one_for_each_thread) ? (points + 1) * std::max(source, products)
                                                          : points * (source + products);
}

double TiledProduct::packed_elements() const {
    return static_cast<double>(gemm_.groups * tiling_.shape->points()) * static_cast<double>(terms_) *
           static_cast<double>(round_up(columns_, gemm_.width));
}

std::string TiledProduct::format() const {
    const Indices phases = per_axis([&](int axis) { return tiling_.axes[axis].taps(0).step; });
    return concat("for ", name(), " with steps of ", Dims{phases[0], phases[1], phases[2]}, " taps");
}

void TiledProduct::pack(const Kernels& kernels, const ConstView& plain, const View& packed) const {
    const int64_t filters = gemm_.depth * gemm_.width;
    const auto [z, y, x] = per_axis([&](int axis) { return tiling_.axes[axis].parts(); });
    const View all = reshaped(packed, {gemm_.groups, tiling_.shape->points(), target_phases_, gemm_.panels(),
                                       z, y, x, source_phases_ * filters});
    const Indices phases = per_axis(
        [&](int axis) { return tiling_.axes[axis].source_phases() * tiling_.axes[axis].target_phases(); });
    for (int64_t group = 0; group < gemm_.groups; ++group) {
        const ConstView taps = joined(at_index(plain, 0, group), 5);
        for_each_index(phases, [&](const Indices& phase, int64_t number) {
            const View tiles = slice(at_index(at_index(all, 0, group), 1, number % target_phases_), 5,
                                     {number % source_phases_ * filters, filters});
            transforms_.filter(kernels.run(), taps,
                               per_axis([&](int axis) { return tiling_.axes[axis].taps(phase[axis]); }),
                               tiles);
        });
    }
}

void TiledProduct::multiply(const Kernels& kernels, const SweepTensors& tensors, int64_t group) const {
    const Dims& source = tensors.source.strides;
    const Dims& target = tensors.target.strides;
    const int64_t points = tiling_.shape->points();
    const int64_t point_weights = terms_ * round_up(columns_, gemm_.width);
    Sweep sweep{.terms = {Loop{depth_, {.source = 1, .weights = gemm_.width}}},
                .groups = {points, {source[0], point_weights, target[0]}},
                .origin = {group * depth_, group * points * point_weights, group * columns_},
                .columns = columns_,
                .panel_step = terms_ * gemm_.width};
    for (int level = 0; level < 4; ++level) {
        sweep.pixels[level] =
            loop_of(tensors.target.shape[4 - level], source[4 - level], 0, target[4 - level]);
    }
    int64_t part_weights = depth_ * gemm_.width;
    for (int level = 0; level < 3; ++level) {
        const TiledAxis& axis = tiling_.axes[2 - level];
        sweep.terms[1 + level] = loop_of(axis.parts(), axis.residues() * source[4 - level], part_weights, 0);
        part_weights *= axis.parts();
    }
    kernels.multiply(sweep, tensors, {}, depth_);
}

bool TiledProduct::are_tame(const ConstView& products) const {
    // Whatever is wrong with an input shows in all its group's columns, so one column tells. It changes from
    // tile to tile, in case a filter is too small to show an overflow.
    const int64_t tiles = products.shape.elements() / products.shape[0] / products.shape[5];
    bool tame = true;
    int64_t column = 0;
    for_each_telling_point(*tiling_.shape, [&](int64_t point) {
        for (int64_t group = 0; group < gemm_.groups; ++group) {
            const float* own = first_element(products) + point * products.strides[0] + group * columns_;
            for (int64_t tile = 0; tile < tiles; ++tile) {
                tame &= is_tame(own[tile * products.strides[4] + column]);
                column = column + 1 < gemm_.columns ? column + 1 : 0;
            }
        }
    });
    return tame;
}

bool TiledProduct::compute(const Kernels& kernels, const SweepTensors& tensors, const Box& piece,
                           const Box& window, const PostOps& post_ops) const {
    Run& run = kernels.run();
    const bool on_cpu = kernels.setup().on_cpu();
    const TiledPiece tiled(tiling_, piece);
    const int64_t points = tiling_.shape->points();
    const Dims source_shape = tiled.source_shape(source_room_);
    const Dims product_shape = tiled.shape(product_room_);
    int64_t source_step = tile_strides(source_shape)[0];
    int64_t product_step = tile_strides(product_shape)[0];
    int64_t source_start = points * product_step;
    if (overwrites_source(on_cpu && kernels.threads() == 1)) {
        source_start = source_step = product_step = std::max(source_step, product_step);
    }
    const Scratch memory(run, {source_start + points * source_step});
    View products = tiles_at(memory.view(), product_shape);
    View source = tiles_at(slice(memory.view(), 0, {source_start, 1}), source_shape);
    products.strides[0] = product_step;
    source.strides[0] = source_step;

    {
        const ImageWindow image(kernels, tensors.source, window,
                                tensors.source.shape[4] < transforms_.least_channels());
        tiled.transform_source(run, transforms_, image.view(), window, source);
    }
    const ConstView weights = reshaped(following(tensors.weights), {static_cast<int64_t>(packed_elements())});
    for (int64_t group = 0; group < gemm_.groups; ++group) {
        multiply(kernels, {source, weights, products}, group);
    }
    if (on_cpu && !are_tame(products)) {
        return false;
    }

    const Indices phases = per_axis([&](int axis) { return tiling_.axes[axis].target_phases(); });
    tiled.for_each_residue(products, [&](const View& own, const Indices& first) {
        for_each_index(phases, [&](const Indices& phase, int64_t number) {
            const View channels =
                slice(own, 5, {number * columns_ / target_phases_, tensors.target.shape[4]});
            transforms_.output(run, channels, tiled.targets(first, phase), tensors.target, tensors.addend,
                               post_ops);
        });
    });
    return true;
}

}  // namespace saltern::convolution::winograd
