#include "generators/convolution/grid.h"
#include "generators/convolution/grid_places.h"
#include "generators/convolution/post_ops.h"
#include "generators/lowering/expressions.h"

namespace saltern::convolution::grid {
namespace {

using namespace Halide;
using namespace generators;

/// What the two methods have in common.
class ProductAlgorithm : public ProductStages {
protected:
    ProductAlgorithm(const ProductArguments<InGenerator>& its_arguments, const Variant& variant,
                     Storage its_storage)
        : ProductStages{
              .rows = variant.pixels, .columns = variant.vectors, .fetches = {}, .terms = {}, .stored = {}},
          arguments_(its_arguments),
          product_(arguments_.product),
          storage_(std::move(its_storage)) {}

    [[nodiscard]] Expr left_at(const Place& row, const Place& term) const {
        Expr inside = constant_condition(true);
        for (int axis = 0; axis < 3; ++axis) {
            inside = inside && within(row.position.at(axis) + term.position.at(axis),
                                      product_.axes.at(axis).left_extent);
        }
        return storage_.widen(read_if(inside, arguments_.left, wrapping_sum(row.left, term.left)));
    }

    [[nodiscard]] Expr right_at(const Place& column, const Place& term) const {
        return storage_.widen(read_or_zero(arguments_.right, wrapping_sum(column.right, term.right)));
    }

    [[nodiscard]] Place column_of(const TaskPlaces& task, const Expr& index) const {
        Place column = task.column(index);
        column.bias =
            storage_.widen(load_if(arguments_.has_bias, read(arguments_.bias, task.channel_of(index))));
        return column;
    }

    /// The row and the column are those of (i, j, thread, block).
    void store(const Expr& blocks, const Place& own_row, const Place& own_column) {
        const PlaceTable row_table(own_rows, {i, thread, block},
                                   {.target = own_row.target, .cuts = own_row.cuts});
        const PlaceTable column_table(
            own_columns, {j, thread, block},
            {.target = own_column.target, .cuts = own_column.cuts, .bias = own_column.bias});
        result(i, j, thread, block) =
            (sums(i, j, thread, block) + column_table.at({j, thread, block}).bias) * arguments_.scale;
        epilogue_of(arguments_.activation).apply_piecewise_linear(result);

        stored = RDom(0, rows, 0, columns, 0, group_threads, 0, blocks, "stored");
        const Place row = row_table.at({stored.x, stored.z, stored.w});
        const Place column = column_table.at({stored.y, stored.z, stored.w});
        stored.where(opaque((row.cuts & column.cuts) == 0));
        store_at(output, arguments_.target_length, wrapping_sum(row.target, column.target),
                 result(stored.x, stored.y, stored.z, stored.w));
    }

    const ProductArguments<InGenerator>& arguments_;
    const BasicProduct<Expr>& product_;
    const Storage storage_;
};

/// How a block's rows or columns lie in local memory. A thread's own are a side apart, so that adjacent
/// threads store adjacent results. In local memory they are adjacent, up to four, so that one instruction
/// loads them.
struct Interleaving {
    int each;
    int vector = std::min(each, 4);

    [[nodiscard]] Expr entry(const Expr& own, const Expr& lane) const {
        return own % vector + vector * (lane + side * (own / vector));
    }

    [[nodiscard]] Expr index(const Expr& entry) const {
        return entry / vector % side + side * (entry % vector + vector * (entry / (vector * side)));
    }
};

class BlockedProduct : public ProductAlgorithm {
public:
    BlockedProduct(const ProductArguments<InGenerator>& arguments, const Variant& variant,
                   const Storage& storage)
        : ProductAlgorithm(arguments, variant, storage),
          task_(product_, block, side),
          row_table_(row_places, {entry, block},
                     task_.row(task_.row_block * side * rows + left_.index(entry))),
          column_table_(column_places, {entry, block},
                        column_of(task_, task_.column_block * side * columns + right_.index(entry))),
          term_table_(term_places, {entry, chunk, block},
                      task_.term(chunk * side + entry / side, entry % side)) {
        fetch();
        multiply();
        const auto [row_lane, column_lane] = lanes_of(thread);
        store(product_.tasks.count, row_table_.at({left_.entry(i, row_lane), block}),
              column_table_.at({right_.entry(j, column_lane), block}));
    }

private:
    /// A thread's places along the rows and along the columns. A GPU serves a vector load in half the time if
    /// threads 1 or 2 apart read the same address. So each of those two bits moves just one operand.
    [[nodiscard]] std::pair<Expr, Expr> lanes_of(const Expr& which) const {
        const Expr fast = which % 2 + which / 4 % (side / 2) * 2;
        const Expr slow = which / 2 % 2 + which / (2 * side) * 2;
        const Expr along_columns = opaque(arguments_.target_along_columns);
        return {select(along_columns, slow, fast), select(along_columns, fast, slow)};
    }

    /// For each operand, a thread fetches one term of the slice, for as many rows or columns as its tile has.
    void fetch() {
        fetches = RDom(0, rows + columns, 0, group_threads, "fetches");
        const Expr is_left = fetches.x < rows;
        const Expr along_terms =
            opaque(select(is_left, Expr(arguments_.left_along_terms), Expr(arguments_.right_along_terms)));
        const Expr own_term = select(along_terms, fetches.y % side, fetches.y / side);
        const Expr lane = select(along_terms, fetches.y / side, fetches.y % side);
        const Expr row = left_.entry(min(fetches.x, rows - 1), lane);
        const Expr column = right_.entry(max(fetches.x - rows, 0), lane);
        const Place term = term_table_.at({slice * side + own_term, chunk, block});

        operands(entry, k, slice, chunk, block) = undef<float>();
        operands(select(is_left, row, side * rows + column), own_term, slice, chunk, block) =
            select(is_left, left_at(row_table_.at({row, block}), term),
                   right_at(column_table_.at({column, block}), term));
    }

    void multiply() {
        const Expr most = max(product_.most_slices, 1);
        terms = RDom(0, side, 0, min(most, side), 0, (most - 1) / side + 1, "terms");
        terms.where(opaque(terms.z * side + terms.y < task_.slices));
        const auto [row_lane, column_lane] = lanes_of(thread);
        sums(i, j, thread, block) = 0.0F;
        sums(i, j, thread, block) +=
            operands(left_.entry(i, row_lane), terms.x, terms.y, terms.z, block) *
            operands(side * rows + right_.entry(j, column_lane), terms.x, terms.y, terms.z, block);
    }

    const Interleaving left_{rows};
    const Interleaving right_{columns};
    const TaskPlaces task_;
    const PlaceTable row_table_;
    const PlaceTable column_table_;
    const PlaceTable term_table_;
};

/// A thread's rows are far apart, so that adjacent threads have adjacent ones.
class DirectProduct : public ProductAlgorithm {
public:
    DirectProduct(const ProductArguments<InGenerator>& arguments, const Variant& variant,
                  const Storage& storage, bool has_right)
        : ProductAlgorithm(arguments, variant, storage) {
        const TaskPlaces task(product_, block * group_threads + thread, direct_slice);
        const PlaceTable row_table(row_places, {i, thread, block},
                                   task.row(task.row_block + i * product_.tasks.row_blocks.value));
        terms = RDom(0, direct_slice, 0, product_.most_slices, "terms");
        terms.where(opaque(terms.y < task.slices));
        const Place term = task.term(terms.y, terms.x);
        const Expr left = left_at(row_table.at({i, thread, block}), term);
        sums(i, j, thread, block) = 0.0F;
        sums(i, j, thread, block) += has_right ? left * right_at(task.column(task.column_block), term) : left;

        store((product_.tasks.count - 1) / group_threads + 1, row_table.at({i, thread, block}),
              column_of(task, task.column_block));
    }
};

}  // namespace

ProductStages blocked_product(const ProductArguments<InGenerator>& arguments, const Variant& variant,
                              const Storage& storage) {
    const BlockedProduct algorithm(arguments, variant, storage);
    return static_cast<const ProductStages&>(algorithm);
}

ProductStages direct_product(const ProductArguments<InGenerator>& arguments, const Variant& variant,
                             const Storage& storage, bool has_right) {
    const DirectProduct algorithm(arguments, variant, storage, has_right);
    return static_cast<const ProductStages&>(algorithm);
}

}  // namespace saltern::convolution::grid
