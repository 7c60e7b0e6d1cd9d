#include "runtime/correlation/contract.h"
#include "runtime/problem/gpu_time.h"

namespace saltern::correlation::quads {
namespace {

using namespace detail;

int64_t step_of(const Axis& axis) {
    return axis.count > 1 ? axis.step : axis.stride;
}

BasicTiledAxis<int64_t> tiled(const Axis& axis, Pass pass, int64_t pixels, int64_t displacements) {
    const bool forward = pass == Pass::forward;
    const int64_t step = step_of(axis);
    const int64_t period = forward ? step / axis.stride : step;
    const int64_t extent = forward ? axis.output : axis.input;
    const int64_t other_first = forward               ? axis.origin + axis.first
                                : pass == Pass::data1 ? axis.first
                                                      : -axis.first - (axis.count - 1) * step;
    // A gradient's first pixel meets grad where a is this far from the origin.
    const int64_t from_origin = (pass == Pass::data2 ? other_first : 0) - axis.origin;
    const int64_t first_output = floor_div(from_origin, axis.stride);
    return {.input = axis.input,
            .output = axis.output,
            .count = axis.count,
            .stride = forward ? axis.stride : 1,
            .step = step,
            .period = period,
            .own_first = forward ? axis.origin : first_output,
            .other_first = other_first,
            .grad_stride = divisor_of(axis.stride),
            .grad_step = step / axis.stride,
            .lead = from_origin - first_output * axis.stride,
            .shear = pass == Pass::data2 ? 1 : 0,
            .phases = divisor_of(std::min(period, extent)),
            .pixel_tiles = divisor_of(ceil_div(extent, period * pixels)),
            .displacement_tiles = divisor_of(ceil_div(axis.count, displacements))};
}

}  // namespace

Block::Block(const Variant& variant, Pass pass)
    : width(warp * variant.tile_x),
      height(variant.group_y),
      tile_v(variant.tile_v),
      columns_v(tile_v * (pass == Pass::forward ? variant.group_v : 1)),
      rows_u(pass == Pass::forward ? variant.group_z : 1),
      span(static_cast<int>(round_up(width + columns_v - 1, quad))),
      channels(pass == Pass::forward ? std::max(8, 4 * variant.tile_c) : variant.tile_c * variant.group_z),
      sharers(pass == Pass::forward ? variant.tile_c : 1),
      threads(width / quad * height * (columns_v / tile_v) * variant.group_z * sharers) {}

Grid grid_of(const Spec& spec, const Block& block) {
    const Geometry& geometry = spec.geometry;
    Grid grid = {.x = tiled(geometry.x, spec.pass, block.width, block.columns_v),
                 .y = tiled(geometry.y, spec.pass, block.height, block.rows_u),
                 .channels = geometry.channels,
                 .channel_tiles = divisor_of(ceil_div(geometry.channels, block.channels)),
                 .groups = divisor_of(geometry.groups),
                 .blocks = geometry.batch * geometry.groups};
    for (const BasicTiledAxis<int64_t>& axis : {grid.x, grid.y}) {
        grid.blocks *= axis.phases.value * axis.pixel_tiles.value *
                       (spec.pass == Pass::forward ? axis.displacement_tiles.value : 1);
    }
    grid.blocks *= spec.pass == Pass::forward ? 1 : grid.channel_tiles.value;
    return grid;
}

const char* objection_to(const Variant& variant, const Spec& spec) {
    const Block block(variant, spec.pass);
    if (block.threads % warp != 0 || block.channels % 8 != 0 || block.channels % block.sharers != 0) {
        return "the kernel needs work-groups of whole warps, and channels in eights";
    }
    const Geometry& geometry = spec.geometry;
    if (!geometry.pointwise() || geometry.metric != Metric::product) {
        return "the kernel needs a product with a window of one pixel";
    }
    // Tiles overhang by up to a few hundred steps.
    constexpr int64_t longest_step = 1 << 16;
    constexpr double most = 1 << 30;
    auto costs = static_cast<double>(geometry.batch * geometry.groups);
    for (const Axis& axis : {geometry.x, geometry.y}) {
        if (step_of(axis) % axis.stride != 0) {
            return "the kernel needs a displacement's step that is a multiple of the stride";
        }
        if (step_of(axis) > longest_step || reach_of(axis) > most / 2) {
            return "the problem has a step of over 2^16, or reaches past pixel 2^29";
        }
        costs *= static_cast<double>(axis.output) * static_cast<double>(axis.count);
    }
    return std::max(costs, static_cast<double>(geometry.image_elements())) >= most
               ? "the kernel takes tensors of fewer than 2^30 elements"
               : "";
}

double microseconds_for(const Variant& variant, const Spec& spec, int multiprocessors) {
    const Block block(variant, spec.pass);
    const Grid grid = grid_of(spec, block);
    const auto real = [](int64_t count) { return static_cast<double>(count); };
    const bool forward = spec.pass == Pass::forward;
    const double pixels = block.width * block.height;
    const double staged = block.channels * block.span * (block.height + block.rows_u - 1) +
                          pixels * (forward ? block.channels : block.tile_v);
    const double products = pixels * block.channels * block.columns_v * block.rows_u;
    const double results =
        pixels * (forward ? block.columns_v * block.rows_u * (1 + block.sharers / 8.0) : block.channels);
    const double slices = real(forward ? grid.channel_tiles.value
                                       : grid.x.displacement_tiles.value * grid.y.displacement_tiles.value);
    const GridWork work = {
        .groups = real(grid.blocks),
        .threads = real(block.threads),
        .instructions = 300 + (slices * (1.8 * products + 7 * staged) + 20 * results) / block.threads,
        .waits = 2500 + 700 * slices,
        .resident = std::max(std::floor(576.0 / block.threads), 1.0)};
    return work.cycles(multiprocessors) / cycles_per_microsecond;
}

}  // namespace saltern::correlation::quads
