#include "runtime/core/kernel_call.h"
#include "runtime/core/pieces.h"
#include "runtime/core/staging.h"
#include "runtime/glue/glue.h"
#include "runtime/glue/pieces.h"

namespace saltern::glue {
namespace {

using namespace detail;
using Operands = ZippedViews<3>;

constexpr int combine_rank = 3;

bool has_dense_rows(const ConstView& view) {
    const int64_t stride = view.strides[view.shape.rank() - 1];
    return stride == 0 || stride == 1;
}

/// The kernel takes a row that is repeated as one element.
ConstView with_short_rows(const ConstView& operand) {
    constexpr int last = combine_rank - 1;
    return operand.strides[last] == 0 ? slice(operand, last, {0, 1}) : operand;
}

Pieces pieces_of(const Operands& all) {
    Dims limits = all.shape();
    std::fill(limits.begin(), limits.end() - combine_rank, 1);
    // An operand in another order is transposed piece by piece, which is only quick if pieces have many rows.
    constexpr int64_t transposed_width = 256;
    if (!all.all_of(has_dense_rows)) {
        limits[all.rank() - 1] = transposed_width;
    }
    return {all.shape(), limits, task_elements};
}

}  // namespace

void Glue::combine(const Formula& formula, std::span<const ConstView> operands, const View& result) const {
    if (result.shape.elements() == 0) {
        return;
    }
    const ConstView unused = broadcast(operands[0], result.shape);
    Operands all{{operands[0], formula.pairing != Pairing::first ? operands[1] : unused,
                  formula.adds ? operands.back() : unused},
                 result};
    all.simplify();
    all.raise_rank_to(combine_rank);

    const Pieces pieces = pieces_of(all);
    Run run(context_.engine(), nullptr);
    run.for_each(pieces.count(), true, [&](int64_t index) {
        Operands piece = all;
        const auto box = pieces.at(index);
        for (int axis = 0; axis < all.rank(); ++axis) {
            piece = piece.sliced(axis, box.at(axis));
        }
        while (piece.rank() > combine_rank) {
            piece.drop(0);
        }
        Staging staging(run, row_);
        call_kernel(run, row_, combine_kernel,
                    {.pairing = static_cast<int>(formula.pairing),
                     .adds = formula.adds,
                     .activation = arguments_of(formula.activation),
                     .first = staging.read(with_short_rows(piece.inputs[0])),
                     .second = staging.read(with_short_rows(piece.inputs[1])),
                     .addend = staging.read(with_short_rows(piece.inputs[2])),
                     .result = staging.write(piece.output)});
        staging.write_back();
    });
}

}  // namespace saltern::glue
