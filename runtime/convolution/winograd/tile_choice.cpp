// Which tile a problem takes. Times are estimated in units of one vector multiply-add, for a layer as a model
// meets it: with its weights out of the cache.

#include "runtime/convolution/winograd/tile_choice.h"

#include <cmath>

#include "runtime/convolution/winograd/tiling.h"
#include "runtime/problem/ranking.h"

namespace saltern::convolution::winograd {
namespace {

using namespace detail;

// docs/convolution.md says how these were measured. All but the last are for one vector.
constexpr double to_finish = 6;  // To start a sum and to store it.
constexpr double to_copy = 13;
constexpr double to_transform = 19;
constexpr double to_spill = 7;     // What a transform adds when the tiles do not fit the cache.
constexpr double to_stream = 22;   // To fetch a cache line of weights from memory.
constexpr double to_call = 30000;  // For each kernel that a piece calls.

/// A matrix product for each of `products`.
struct Products {
    double products;
    double rows;
    double terms;
    double vectors;

    [[nodiscard]] double cost(const Spec& spec, int tile_rows, int lanes) const {
        // A tile that is one vector wide is limited by its loads.
        const double width = products * std::max(vectors, 1.15);
        const auto in_tiles = [&](double count) { return std::ceil(count / tile_rows) * tile_rows; };
        if (spec.role() == Role::weights) {
            return width * in_tiles(terms) * (rows + to_finish);  // It sums over the pixels.
        }
        const double arithmetic = width * in_tiles(rows) * (terms + to_finish);
        const double weights = products * terms * vectors * lanes / 16 * to_stream;
        constexpr double not_overlapped = 0.25;
        return std::max(arithmetic, weights) + not_overlapped * std::min(arithmetic, weights);
    }
};

double plain_cost(const Spec& spec, const Variant& variant, int lanes) {
    Products plain = {real(spec.groups), real(spec.batch), real(spec.source_channels()),
                      real(ceil_div(spec.target_channels(), lanes))};
    for (const Axis& axis : spec.axes) {
        const int64_t phases = spec.role() == Role::scatter ? std::min(axis.stride, axis.kernel) : 1;
        // Taps that only meet padding are skipped.
        const int64_t taps =
            std::min(axis.kernel, ceil_div((axis.small - 1) * axis.stride + axis.large, axis.dilation));
        plain.products *= real(phases);
        plain.rows *= real(axis.small);
        plain.terms *= real(taps) / real(phases);
    }
    const double panels =
        spec.role() == Role::weights ? plain.products * plain.rows * plain.vectors * to_copy : 0;
    return plain.cost(spec, variant.pixels, lanes) + panels;
}

double tiled_cost(const Spec& spec, const Tiling& tiling, const Variant& variant, int lanes,
                  Weights weights) {
    const double source_phases = real(tiling.total(&TiledAxis::source_phases));
    const double target_phases = real(tiling.total(&TiledAxis::target_phases));
    Products tiled = {real(spec.groups * tiling.shape->points()), real(spec.batch),
                      real(spec.source_channels()) * source_phases * real(tiling.total(&TiledAxis::parts)),
                      real(ceil_div(spec.target_channels(), lanes)) * target_phases};
    double source_tiles = real(spec.batch);
    double residues = 1;
    for (const TiledAxis& axis : tiling.axes) {
        tiled.rows *= real(axis.tiles(axis.all_positions()));
        source_tiles *= real(axis.source_tiles(axis.all_positions()));
        residues *= real(std::min(axis.residues(), axis.all_positions()));
    }
    const double source_vectors = real(ceil_div(spec.source_channels(), lanes)) * source_phases;

    constexpr double least_tiles_of_a_piece = 24;
    const double piece_bytes = std::min(std::max(residues, least_tiles_of_a_piece), tiled.rows) *
                               tiled.products * std::max(source_vectors, tiled.vectors) * lanes *
                               sizeof(float);
    const double per_vector = to_transform + (piece_bytes > variant.cache_kb * 1024.0 ? to_spill : 0);
    double vectors = source_tiles * source_vectors + tiled.rows * tiled.vectors;
    if (spec.role() == Role::weights) {
        vectors += tiled.terms * tiled.vectors;
    }
    const double packing = weights == Weights::plain
                               ? tiled.products * tiled.terms * tiled.vectors * (to_transform + to_stream)
                               : 0;
    return packing + tiled.cost(spec, variant.pixels, lanes) + tiled.products * vectors * per_vector +
           residues * (source_phases + target_phases) * to_call;
}

/// Whether the shape is worth costing: it wastes few taps, its weights can be indexed, and it is accurate
/// enough.
bool suits(const Spec& spec, const TileShape& shape, int lanes) {
    if (!Tiling::fits(spec, shape, lanes)) {
        return false;
    }
    const Tiling tiling(spec, shape);
    for (const TiledAxis& axis : tiling.axes) {
        const Filtering& filtering = axis.filtering();
        if (axis.dense_taps() < filtering.taps - (filtering.takes_parts() ? 1 : 0)) {
            return false;
        }
    }
    const double terms = real(spec.source_channels()) * real(tiling.total(&TiledAxis::source_phases)) *
                         real(tiling.total(&TiledAxis::parts));
    const double weights = terms * shape.points() *
                           real(spec.groups * tiling.total(&TiledAxis::target_phases)) *
                           real(round_up(spec.target_channels(), 64));
    // The largest error is up to 3e-8 of the largest output, times the gain and the root of the sum's length.
    // The weights' gradient sums a piece's tiles at a time.
    constexpr double most_error = 600;
    const double length = spec.role() == Role::weights ? 1024 : terms;
    return weights < max_extent / 4.0 && shape.error_gain * std::sqrt(length) <= most_error;
}

}  // namespace

std::vector<int> tiles_to_consider(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    if (variant.method == Method::depthwise) {
        return {no_tile};
    }
    if (spec.tile > no_tile || variant.winograd_tile != any_tile) {
        return {spec.tile > no_tile ? spec.tile : variant.winograd_tile};
    }
    std::vector tiles = {no_tile};
    if (spec.allows_winograd && gemm_shape(variant, spec, target).form == Form::phases) {
        for (const TileShape& shape : variant.tile_shapes(target)) {
            if (suits(spec, shape, target.lanes)) {
                tiles.push_back(shape.id);
            }
        }
    }
    return tiles;
}

std::vector<int> tiles_by_cost(const Variant& variant, const Spec& spec, const TargetInfo& target,
                               Weights weights) {
    std::vector<int> tiles = tiles_to_consider(variant, spec, target);
    if (tiles.size() > 1) {
        // The estimates are rough, and the plain sum needs less memory and rounds less.
        constexpr double margin = 1.1;
        rank_by_time(tiles, [&](int tile) {
            return tile == no_tile
                       ? plain_cost(spec, variant, target.lanes)
                       : margin * tiled_cost(spec, {spec, tile_shape(tile)}, variant, target.lanes, weights);
        });
    }
    return tiles;
}

int tile_for(const Variant& variant, const Spec& spec, const TargetInfo& target, Weights weights) {
    return tiles_by_cost(variant, spec, target, weights).front();
}

double least_share_of_cost(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const Spec large = spec.on_large_images();
    double share = 1;
    for (const TileShape& shape : variant.tile_shapes(target)) {
        if (spec.allows_winograd && suits(spec, shape, target.lanes)) {
            share = std::min(share, tiled_cost(large, {large, shape}, {}, target.lanes, Weights::packed) /
                                        plain_cost(large, {}, target.lanes));
        }
    }
    return share;
}

Spec as_grouped_product(const Spec& spec) {
    // The stage's tensors have their tiles innermost, so the tiles are the columns.
    const int64_t pixels = spec.out_channels();
    return {.problem = spec.problem,
            .rank = 1,
            .axes = {{{}, {}, {.small = pixels, .large = pixels}}},
            .batch = 1,
            .groups = points_of(spec.tile),
            .small_channels = std::max<int64_t>(spec.grid(spec.tile).elements(), 1),
            .large_channels = spec.in_channels()};
}

}  // namespace saltern::convolution::winograd
