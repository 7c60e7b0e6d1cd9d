#include "generators/convolution/sweep.h"

#include "generators/convolution/post_ops.h"
#include "generators/lowering/expressions.h"

namespace saltern::convolution {
namespace {

using namespace Halide;
using namespace generators;
using Loops = BasicLoopNest<Expr>;
using Indices = std::array<Expr, 4>;

/// Picks one of the sweep's tensors.
using InTensor = Expr BasicOffsets<Expr>::*;
constexpr InTensor in_source = &BasicOffsets<Expr>::source;
constexpr InTensor in_weights = &BasicOffsets<Expr>::weights;
constexpr InTensor in_target = &BasicOffsets<Expr>::target;
constexpr InTensor in_addend = &BasicOffsets<Expr>::addend;

/// How far these indices of the loops have moved in a tensor.
Expr moved(const Loops& loops, const Indices& indices, InTensor tensor) {
    Expr distance = 0;
    for (int level = 3; level >= 0; --level) {
        distance += indices.at(level) * loops.at(level).stride.*tensor;
    }
    return distance;
}

/// The loops' indices at their `count`-th iteration.
Indices unflatten(Expr count, const Loops& loops, const Reciprocals<Expr>& reciprocals) {
    Indices indices;
    for (int level = 0; level < 3; ++level) {
        const Expr outer = quotient(count, reciprocals.at(level));
        indices.at(level) = count - outer * loops.at(level).extent;
        count = outer;
    }
    indices[3] = count;
    return indices;
}

/// An entry of `pixel_offsets`: where a pixel is, and which of the task's columns it has.
struct PixelOffsets {
    explicit PixelOffsets(const FuncRef& entry)
        : source(entry[0]),
          target(entry[0] + entry[1]),
          addend(entry[0] + entry[2]),
          first_column(entry[3]),
          end_column(entry[4]) {}

    Expr source;
    Expr target;
    Expr addend;
    Expr first_column;
    Expr end_column;
};

/// Tasks are numbered with the panels innermost, then the blocks of pixels, and then the groups.
class SweepAlgorithm : public SweepStages {
public:
    SweepAlgorithm(const SweepArguments<InGenerator>& arguments, const Tiling& tiling)
        : arguments_(arguments),
          sweep_(arguments.sweep),
          tiling_(tiling),
          pixels_(iterations(sweep_.pixels)),
          block_pixels_(tiling.tiles * tiling.rows),
          panels_(max((sweep_.columns - 1) / tiling.width + 1, 1)),
          blocks_(max((pixels_ - 1) / block_pixels_ + 1, 1)),
          group_(task / panels_ / blocks_),
          first_column_(first_column_of(task)) {
        locate_pixels();
        multiply();
        finish();
        store();
    }

private:
    [[nodiscard]] Expr first_pixel_of(const Expr& which_task) const {
        return which_task / panels_ % blocks_ * block_pixels_;
    }

    [[nodiscard]] Expr first_column_of(const Expr& which_task) const {
        return which_task % panels_ * tiling_.width;
    }

    [[nodiscard]] Expr start_of_group(InTensor tensor) const {
        return sweep_.origin.*tensor + group_ * sweep_.groups.stride.*tensor;
    }

    [[nodiscard]] Expr pixel_at(const Expr& which_row, const Expr& which_tile) const {
        return which_tile * tiling_.rows + which_row;
    }

    /// Unless rows are cut, all of a task's pixels have the same columns, and so share their masks.
    [[nodiscard]] Expr has(const PixelOffsets& place, const Expr& which_task, const Expr& column) const {
        return select(tiling_.has_whole_rows, column < sweep_.columns - first_column_of(which_task),
                      column >= place.first_column && column < place.end_column);
    }

    /// Finding a pixel takes divisions, so a task does that once for each of its own, in a table.
    void locate_pixels() {
        // Rows past the last pixel repeat it, and are not stored.
        const Expr count = first_pixel_of(task) + pixel;
        const Indices index = unflatten(min(count, pixels_ - 1), sweep_.pixels, arguments_.reciprocals);
        const Expr begin = select(index[0] == 0, sweep_.cut_first, 0);
        const Expr end = sweep_.columns - select(index[0] == sweep_.pixels[0].extent - 1, sweep_.cut_last, 0);
        const Expr own_column = tiling_.terms == Terms::product ? 0 : first_column_;
        const Expr from = start_of_group(in_source) + own_column + moved(sweep_.pixels, index, in_source);
        const auto beside_source = [&](InTensor tensor) {
            return start_of_group(tensor) + first_column_ + moved(sweep_.pixels, index, tensor) - from;
        };
        // The target's offset is stored relative to the source's, which keeps the source's live until the
        // stores. Otherwise on a GPU, Halide would reuse its local memory for the panel, not seeing that a
        // later iteration reads it again.
        pixel_offsets(pixel, task) = {from, beside_source(in_target), beside_source(in_addend),
                                      begin - first_column_, end - first_column_};
    }

    void multiply() {
        const auto& [k0, k1, k2, k3] = term;
        const bool is_product = tiling_.terms == Terms::product;
        Loops steps = sweep_.terms;
        if (is_product) {
            steps[0].stride.weights = tiling_.width;  // The innermost terms are adjacent rows of a panel.
        }
        // The min changes nothing. It keeps LLVM from stepping a pointer for each row through all four loops.
        const auto term_offset = [&](const ImageParam& flat, InTensor tensor) {
            return min(moved(steps, {0, k1, k2, k3}, tensor), flat.dim(0).extent()) +
                   k0 * steps[0].stride.*tensor;
        };
        source_values(n, pixel, k0, k1, k2, k3, task) =
            read(arguments_.source, PixelOffsets(pixel_offsets(pixel, task)).source +
                                        term_offset(arguments_.source, in_source) + n);
        const Expr panel_start = start_of_group(in_weights) + task % panels_ * sweep_.panel_step;
        panel(n, k0, k1, k2, k3, task) =
            read(arguments_.weights, panel_start + term_offset(arguments_.weights, in_weights) + n);

        terms = RDom(0, steps[0].extent, 0, steps[1].extent, 0, steps[2].extent, 0, steps[3].extent, "terms");
        const Expr value = source_values(is_product ? Expr(0) : n, pixel_at(row, tile), terms.x, terms.y,
                                         terms.z, terms.w, task);
        const Expr weight = panel(n, terms.x, terms.y, terms.z, terms.w, task);
        sums(n, row, tile, task) = 0.0F;
        sums(n, row, tile, task) += tiling_.terms == Terms::overlap ? value : value * weight;
    }

    void finish() {
        const PixelOffsets place(pixel_offsets(pixel_at(row, tile), task));
        result(n, row, tile, task) = sums(n, row, tile, task);
        apply_post_ops(result, arguments_.post_ops, group_ * sweep_.columns + first_column_ + n,
                       load_if(has(place, task, n), read(arguments_.addend, place.addend + n)));
    }

    void store() {
        const Expr tasks = panels_ * blocks_ * sweep_.groups.extent;
        stored = RDom(0, tiling_.width, 0, tiling_.rows, 0, tiling_.tiles, 0, tasks, "stored");
        const PixelOffsets place(pixel_offsets(pixel_at(stored.y, stored.z), stored.w));
        stored.where(first_pixel_of(stored.w) + stored.z * tiling_.rows < pixels_);
        stored.where(opaque(first_pixel_of(stored.w) + pixel_at(stored.y, stored.z) < pixels_));
        stored.where(has(place, stored.w, stored.x));
        store_at(output, arguments_.target_length, place.target + stored.x,
                 result(stored.x, stored.y, stored.z, stored.w));
    }

    const SweepArguments<InGenerator>& arguments_;
    const BasicSweep<Expr>& sweep_;
    const Tiling& tiling_;
    const Expr pixels_;
    const Expr block_pixels_;
    const Expr panels_;
    const Expr blocks_;
    const Expr group_;  // This task's group.
    const Expr first_column_;
};

}  // namespace

SweepStages tiled_sweep(const SweepArguments<InGenerator>& arguments, const Tiling& tiling) {
    const SweepAlgorithm algorithm(arguments, tiling);
    return static_cast<const SweepStages&>(algorithm);
}

RowSumStages row_sums(const RowSumArguments<InGenerator>& arguments) {
    RowSumStages stages;
    auto& [x, y, rows, totals, output] = stages;
    const Expr length = arguments.source.dim(0).extent();
    rows = RDom(0, min(rows_per_sum, (length - 1) / max(arguments.width, 1) + 1), "rows");
    const Expr place = (y * rows_per_sum + rows.x) * arguments.width + x;
    rows.where(place < length);
    totals(x, y) = 0.0F;
    totals(x, y) += read(arguments.source, place);
    output(x, y) = arguments.scale * totals(x, y);
    return stages;
}

}  // namespace saltern::convolution
