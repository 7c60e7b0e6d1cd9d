#include "generators/convolution/stages.h"

namespace saltern::convolution {
namespace {

using namespace Halide;
using Loops = std::array<BasicLoop<Expr>, 4>;
using Tensor = Expr BasicLoop<Expr>::*;

constexpr Tensor in_source = &BasicLoop<Expr>::source;
constexpr Tensor in_weights = &BasicLoop<Expr>::weights;
constexpr Tensor in_target = &BasicLoop<Expr>::target;

/// How far these indices of the loops have moved in a tensor.
Expr moved(const Loops& loops, const std::array<Expr, 4>& indices, Tensor tensor) {
    Expr distance = 0;
    for (int level = 3; level >= 0; --level) {
        distance += indices.at(level) * loops.at(level).*tensor;
    }
    return distance;
}

Expr start(const BasicSweep<Expr>& sweep, const Expr& group, Tensor tensor) {
    return sweep.origin.*tensor + group * sweep.groups.*tensor;
}

RDom domain_of(const Loops& terms) {
    return {0, terms[0].extent, 0, terms[1].extent, 0, terms[2].extent, 0, terms[3].extent, "terms"};
}

/// The launcher keeps a sweep inside its tensors, which Halide cannot see from a table of places.
Expr within(const Flat& memory, const Expr& place) {
    return Internal::promise_clamped(place, 0, memory.length - 1);
}

Expr read(const Flat& memory, const Expr& place) {
    return memory.elements(within(memory, place));
}

/// The loops' indices at their `count`-th iteration.
std::array<Expr, 4> unflatten(Expr count, const Loops& loops, const std::array<Reciprocal, 3>& reciprocals) {
    std::array<Expr, 4> indices;
    for (int level = 0; level < 3; ++level) {
        const auto& [multiplier, shift] = reciprocals.at(level);
        const Expr product =
            cast<uint64_t>(cast<uint32_t>(count)) * cast<uint64_t>(reinterpret<uint32_t>(multiplier));
        const Expr outer = cast<int>(product >> cast<uint64_t>(shift));
        indices.at(level) = count - outer * loops.at(level).extent;
        count = outer;
    }
    indices[3] = count;
    return indices;
}

}  // namespace

Func direct_algorithm(const SweepInputs& inputs) {
    const BasicSweep<Expr>& sweep = inputs.sweep;
    const Var n("n"), p0("p0"), p1("p1"), p2("p2"), p3("p3"), g("g");
    const std::vector<Var> at = {n, p0, p1, p2, p3, g};
    const auto place = [&](Tensor tensor) {
        return start(sweep, g, tensor) + moved(sweep.pixels, {p0, p1, p2, p3}, tensor);
    };
    const RDom k = domain_of(sweep.terms);
    const auto term = [&](Tensor tensor) { return moved(sweep.terms, {k.x, k.y, k.z, k.w}, tensor); };

    Func sums("sums"), result("result");
    sums(at) = 0.0F;
    sums(at) += inputs.source.elements(place(in_source) + term(in_source)) *
                inputs.weights.elements(start(sweep, g, in_weights) + term(in_weights) + n);
    const Expr channel = g * sweep.columns + n;
    const Expr kept = select(inputs.keep != 0, inputs.previous.elements(place(in_target) + n), 0.0F);
    result(at) = inputs.scale * (sums(at) + inputs.bias.elements(channel)) + inputs.keep * kept;
    inputs.epilogue.apply(result, inputs.slopes.elements(channel));
    return result;
}

TiledStages tiled_algorithm(const SweepInputs& inputs, const Tiling& tiling) {
    TiledStages stages;
    auto& [n, row, tile, task, pixel, term, terms, kept, stored, places, factors, panel, sums, result,
           output] = stages;
    const BasicSweep<Expr>& sweep = inputs.sweep;

    const Expr pixels = iterations(sweep.pixels);
    const Expr block_pixels = tiling.tiles * tiling.rows;
    const Expr panels = max((sweep.columns - 1) / tiling.width + 1, 1);
    const Expr blocks = max((pixels - 1) / block_pixels + 1, 1);
    const auto first_pixel = [&](const Expr& which) { return which / panels % blocks * block_pixels; };
    const Expr group = task / panels / blocks;
    const Expr first_column = task % panels * tiling.width;

    // Rows past the last pixel repeat it, and have no columns.
    const Expr count = first_pixel(task) + pixel;
    const std::array<Expr, 4> index = unflatten(min(count, pixels - 1), sweep.pixels, tiling.by_pixels);
    const Expr begin = select(index[0] == 0, sweep.cut_first, 0);
    const Expr end = sweep.columns - select(index[0] == sweep.pixels[0].extent - 1, sweep.cut_last, 0);
    const Expr own_column = tiling.terms == Terms::product ? 0 : first_column;
    const Expr from = start(sweep, group, in_source) + own_column + moved(sweep.pixels, index, in_source);
    const Expr to = start(sweep, group, in_target) + first_column + moved(sweep.pixels, index, in_target);
    // The target counts from the source, which keeps that in use to the end. Halide would give its local
    // memory to the panel, not seeing that a loop comes back to it.
    const auto target_of = [](const FuncRef& place) { return place[0] + place[1]; };
    places(pixel, task) = {from, to - from, begin - first_column,
                           select(count < pixels, end - first_column, 0)};
    const auto pixel_of = [&](const Expr& which_row, const Expr& which_tile) {
        return which_tile * tiling.rows + which_row;
    };
    const auto has_column = [](const Expr& column, const FuncRef& place) {
        return column >= place[2] && column < place[3];
    };

    const auto& [k0, k1, k2, k3] = term;
    Loops steps = sweep.terms;
    if (tiling.terms == Terms::product) {
        steps[0].weights = tiling.width;
    }
    factors(n, pixel, k0, k1, k2, k3, task) =
        read(inputs.source, places(pixel, task)[0] + moved(steps, {k0, k1, k2, k3}, in_source) + n);
    panel(n, k0, k1, k2, k3, task) =
        read(inputs.weights, start(sweep, group, in_weights) + task % panels * sweep.panel_step +
                                 moved(steps, {k0, k1, k2, k3}, in_weights) + n);

    terms = domain_of(sweep.terms);
    const Expr factor = factors(tiling.terms == Terms::product ? Expr(0) : n, pixel_of(row, tile), terms.x,
                                terms.y, terms.z, terms.w, task);
    sums(n, row, tile, task) = 0.0F;
    sums(n, row, tile, task) +=
        tiling.terms == Terms::overlap ? factor : factor * panel(n, terms.x, terms.y, terms.z, terms.w, task);

    const Expr channel = group * sweep.columns + first_column + n;
    result(n, row, tile, task) = inputs.scale * (sums(n, row, tile, task) + read(inputs.bias, channel));
    const FuncRef place = places(pixel_of(row, tile), task);
    kept = RDom(0, tiling.width, "kept");
    kept.where(inputs.keep != 0);
    kept.where(has_column(kept.x, place));
    result(kept.x, row, tile, task) += inputs.keep * read(inputs.previous, target_of(place) + kept.x);
    inputs.epilogue.apply(result, read(inputs.slopes, channel));

    stored = RDom(0, tiling.width, 0, tiling.rows, 0, tiling.tiles, 0, panels * blocks * sweep.groups.extent,
                  "stored");
    const FuncRef target = places(pixel_of(stored.y, stored.z), stored.w);
    stored.where(first_pixel(stored.w) + stored.z * tiling.rows < pixels);
    stored.where(has_column(stored.x, target));
    output(n) = undef<float>();
    output(within(inputs.previous, target_of(target) + stored.x)) =
        result(stored.x, stored.y, stored.z, stored.w);
    return stages;
}

RowSumStages row_sums_algorithm(const Flat& source, const Expr& width, const Expr& scale) {
    RowSumStages stages;
    auto& [x, y, rows, totals, output] = stages;
    rows = RDom(0, rows_per_sum, "rows");
    const Expr place = (y * rows_per_sum + rows.x) * width + x;
    rows.where(place < source.length);
    totals(x, y) = 0.0F;
    totals(x, y) += read(source, place);
    output(x, y) = scale * totals(x, y);
    return stages;
}

}  // namespace saltern::convolution
