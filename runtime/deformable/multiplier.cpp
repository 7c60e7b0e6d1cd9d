#include "runtime/deformable/multiplier.h"

#include "runtime/core/kernel_call.h"
#include "runtime/core/pieces.h"

namespace saltern::deformable {
namespace {

using namespace detail;

constexpr int row_axis = 3;
constexpr int column_axis = 4;

ConstView repeated_to(ConstView view, const Dims& shape) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
        view.strides[axis] = step_along(view, axis);
    }
    view.shape = shape;
    return view;
}

}  // namespace

void Multiplier::multiply(Run& run, Product product) const {
    auto& [left, right, addend, result] = product;
    const Dims& shape = result.shape;
    const int64_t outer_terms = std::max(left.shape[3], right.shape[3]);
    const int64_t inner_terms = std::max(left.shape[4], right.shape[4]);
    left = repeated_to(left, {shape[0], shape[1], shape[2], outer_terms, inner_terms, shape[row_axis]});
    right = repeated_to(right, {shape[0], shape[1], shape[2], outer_terms, inner_terms, shape[column_axis]});
    ConstView added = addend ? repeated_to(*addend, shape) : ConstView(result);
    if (shape[column_axis] > 1 && result.strides[column_axis] != 1) {
        std::swap(left, right);
        added = swap_axes(added, row_axis, column_axis);
        result = swap_axes(result, row_axis, column_axis);
    }

    if (row_.backend != Backend::cpu) {
        call_kernel(
            run, row_, product_kernel,
            {.adds = addend.has_value(), .left = left, .right = right, .addend = added, .result = result});
        return;
    }
    // A long sum is taken in parts, so that a tile's columns of `right` stay in the level-2 cache.
    constexpr int64_t elements_in_cache = 80 << 10;
    const int64_t terms = elements_in_cache / tile_width_;
    const int64_t in_tiles = shape[column_axis] / tile_width_ * tile_width_;
    bool adds = addend.has_value();
    const std::array cuts = {Cut{outer_terms, even_part(outer_terms, terms / inner_terms)},
                             Cut{inner_terms, even_part(inner_terms, terms)}};
    for_each_piece(cuts, [&](const std::array<Range, 2>& part) {
        const auto of_part = [&](const ConstView& factor) {
            return slice(slice(factor, 3, part[0]), 4, part[1]);
        };
        for (const auto& [kernel, columns] :
             {std::pair(product_kernel, Range{0, in_tiles}),
              {narrow_product_kernel, {in_tiles, product.result.shape[column_axis] - in_tiles}}}) {
            if (columns.count > 0) {
                call_kernel(run, row_, kernel,
                            {.adds = adds,
                             .left = of_part(product.left),
                             .right = slice(of_part(product.right), column_axis + 1, columns),
                             .addend = slice(added, column_axis, columns),
                             .result = slice(product.result, column_axis, columns)});
            }
        }
        adds = true;
        added = product.result;
    });
}

}  // namespace saltern::deformable
