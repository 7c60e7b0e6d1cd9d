#include "runtime/convolution/winograd/tiled_gradient.h"

#include "runtime/convolution/images.h"

namespace saltern::convolution::winograd {
namespace {

using namespace detail;

Pieces::Costs costs_of(const Tiling& tiling, const GemmShape& gemm, int64_t source_room) {
    const int64_t tile = tiling.shape->points() * (source_room + gemm.panels() * gemm.width);
    const int64_t positions = int64_t{tiling.shape->along.taps} * tiling.shape->across().taps;
    return {.source_channels = gemm.depth,
            .target_channels = gemm.columns + ceil_div(tile, positions),
            .least_halos = tiling.total(&TiledAxis::parts) > 1 ? 4 : 1};
}

}  // namespace

TiledGradient::TiledGradient(const SweepSetup& setup, const AxisMappings& axes, const TileShape& shape)
    : tiling_(setup.spec, shape),
      transforms_(setup, shape, tiling_.main_axis),
      gemm_(setup.gemm),
      depth_(tiling_.total(&TiledAxis::source_phases) * gemm_.depth),
      source_room_(depth_ + std::max<int64_t>(transforms_.least_channels() - gemm_.depth, 0)),
      sums_shape_({shape.points(), depth_, tiling_.axes[0].parts(), tiling_.axes[1].parts(),
                   tiling_.axes[2].parts(), gemm_.columns}),
      sum_(setup, in_cells(tiling_, axes), costs_of(tiling_, gemm_, source_room_),
           tiles_elements(sums_shape_)) {}

double TiledGradient::scratch_elements() const {
    const TiledPiece piece = largest_piece(tiling_, sum_.pieces());
    const double tiles =
        tiling_.shape->points() * (point_elements(piece.source_shape(source_room_)) +
                                   point_elements(piece.shape(gemm_.panels() * gemm_.width)));
    const double copies = sum_.pieces().window_pixels() * static_cast<double>(gemm_.depth) +
                          sum_.pieces().target_pixels() * static_cast<double>(gemm_.columns);
    return sum_.scratch_elements(tiles + copies) + static_cast<double>(tiles_elements(sums_shape_));
}

void TiledGradient::add_piece(const Kernels& kernels, const ConstView& small, const ConstView& large,
                              const Box& piece, const View& sums, bool is_first) const {
    Run& run = kernels.run();
    const int64_t lanes = transforms_.least_channels();
    const TiledPiece tiled(tiling_, piece);
    const Scratch source_memory(run, {tiles_elements(tiled.source_shape(source_room_))});
    const View source = tiles_at(source_memory.view(), tiled.source_shape(source_room_));
    Dims panels_shape = tiled.shape(gemm_.width);
    panels_shape.insert(1, gemm_.panels());
    const int64_t point_step = odd_lines(panels_shape.elements() / panels_shape[0]);
    const Scratch panels_memory(run, {panels_shape[0] * point_step});
    View panels = reshaped(panels_memory.view(), panels_shape);
    panels.strides[0] = point_step;

    const Box window = sum_.pieces().inner_window(piece);
    tiled.transform_source(run, transforms_, ImageWindow(kernels, large, window, gemm_.depth < lanes).view(),
                           window, source);
    const int64_t last_columns = gemm_.columns - (gemm_.panels() - 1) * gemm_.width;
    const ImageWindow filters(kernels, small, piece, last_columns < lanes);
    for (int64_t index = 0; index < gemm_.panels(); ++index) {
        const Range columns = {index * gemm_.width, index + 1 < gemm_.panels() ? gemm_.width : last_columns};
        const View panel = at_index(panels, 1, index);
        if (columns.count < gemm_.width) {
            kernels.zero(panel);  // Subnormals left in the padding would slow the multiply-adds.
        }
        tiled.for_each_residue(
            slice(panel, 5, {0, columns.count}), [&](const View& own, const Indices& first) {
                transforms_.filter(run, slice(filters.view(), 4, columns), tiled.targets(first, {}), own);
            });
    }

    Sweep sweep{.pixels = {Loop{depth_, {.source = 1, .target = sums.strides[1]}}},
                .groups = {panels_shape[0], {source.strides[0], point_step, sums.strides[0]}},
                .columns = gemm_.columns,
                .panel_step = panels.strides[1]};
    for (int level = 0; level < 4; ++level) {
        sweep.terms[level] =
            loop_of(panels_shape[5 - level], source.strides[4 - level], panels.strides[5 - level], 0);
    }
    for (int level = 0; level < 3; ++level) {
        const TiledAxis& axis = tiling_.axes[2 - level];
        sweep.pixels[1 + level] =
            loop_of(axis.parts(), axis.residues() * source.strides[4 - level], 0, sums.strides[4 - level]);
    }
    kernels.multiply(sweep, {source, panels, sums}, {.addend_scale = is_first ? 0.0F : 1.0F},
                     iterations(sweep.terms));
}

bool TiledGradient::are_tame(const ConstView& sums) const {
    // A channel of either image shows in a whole row or column of the sums, so a diagonal tells.
    const int64_t rows = sums.shape.elements() / sums.shape[0] / gemm_.columns;
    bool tame = true;
    for_each_telling_point(*tiling_.shape, [&](int64_t point) {
        const float* own = first_element(sums) + point * sums.strides[0];
        for (int64_t index = 0; index < std::max(rows, gemm_.columns); ++index) {
            tame &= is_tame(own[index % rows * sums.strides[4] + index % gemm_.columns]);
        }
    });
    return tame;
}

bool TiledGradient::compute(const Kernels& kernels, const ConstView& small, const ConstView& large,
                            const View& result) const {
    const Scratch memory(kernels.run(), {tiles_elements(sums_shape_)});
    sum_.into(memory.view(), kernels.run(), kernels.setup(),
              [&](const Kernels& own, const Box& piece, const View& share, bool is_first) {
                  add_piece(own, small, large, piece, tiles_at(share, sums_shape_), is_first);
              });
    const View sums = tiles_at(memory.view(), sums_shape_);
    if (!are_tame(sums)) {
        return false;
    }
    for_each_index(per_axis([&](int axis) { return tiling_.axes[axis].source_phases(); }),
                   [&](const Indices& phase, int64_t number) {
                       const Sampling taps =
                           per_axis([&](int axis) { return tiling_.axes[axis].taps(phase[axis]); });
                       transforms_.output(kernels.run(), slice(sums, 1, {number * gemm_.depth, gemm_.depth}),
                                          taps, result, std::nullopt, {.scale = kernels.setup().spec.scale});
                   });
    return true;
}

}  // namespace saltern::convolution::winograd
