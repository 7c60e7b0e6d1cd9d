#include "runtime/deformable/multiplier.h"

#include "runtime/core/kernel_call.h"
#include "runtime/core/pieces.h"

namespace saltern::deformable {
namespace {

using namespace detail;

// These are axes of the result.
constexpr int row_axis = 3;
constexpr int column_axis = 4;
// These are axes of both factors.
constexpr int outer_terms = 3;
constexpr int inner_terms = 4;
constexpr int rows_or_columns = 5;

ConstView repeated_to(ConstView view, const Dims& shape) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
        view.strides[axis] = step_along(view, axis);
    }
    view.shape = shape;
    return view;
}

/// Gives each input its full shape, and makes the result's columns its dense axis.
Product as_kernels_take_it(Product product) {
    const Dims shape = product.result.shape;
    const auto terms = [&](int axis) {
        return std::max(product.left.shape[axis], product.right.shape[axis]);
    };
    Dims of_factor = {shape[0], shape[1], shape[2], terms(outer_terms), terms(inner_terms), shape[row_axis]};
    product.left = repeated_to(product.left, of_factor);
    of_factor[rows_or_columns] = shape[column_axis];
    product.right = repeated_to(product.right, of_factor);
    if (product.addend) {
        product.addend = repeated_to(*product.addend, shape);
    }
    if (shape[column_axis] == 1 || product.result.strides[column_axis] == 1) {
        return product;
    }
    const auto transposed = [](const auto& view) { return swap_axes(view, row_axis, column_axis); };
    return {.left = product.right,
            .right = product.left,
            .addend = product.addend ? std::optional(transposed(*product.addend)) : std::nullopt,
            .result = transposed(product.result)};
}

}  // namespace

void Multiplier::multiply(Run& run, const Product& given) const {
    const Product whole = as_kernels_take_it(given);
    const int64_t columns = whole.result.shape[column_axis];
    if (row_.backend != Backend::cpu) {
        call(run, product_kernel, whole, {0, columns});
        return;
    }
    // A long sum is taken in parts, so that a tile's columns of `right` stay in the level-2 cache.
    constexpr int64_t elements_in_cache = 80 << 10;
    const int64_t most_terms = elements_in_cache / tile_width_;
    const int64_t outer = whole.left.shape[outer_terms];
    const int64_t inner = whole.left.shape[inner_terms];
    const std::array cuts = {Cut{outer, even_part(outer, most_terms / inner)},
                             Cut{inner, even_part(inner, most_terms)}};
    const int64_t in_tiles = columns / tile_width_ * tile_width_;
    const Range half = {in_tiles, columns - in_tiles >= half_width_ ? half_width_ : 0};
    const Range rest = {in_tiles + half.count, columns - in_tiles - half.count};
    Product part = whole;
    for_each_piece(cuts, [&](const std::array<Range, 2>& terms) {
        part.left = slice(slice(whole.left, outer_terms, terms[0]), inner_terms, terms[1]);
        part.right = slice(slice(whole.right, outer_terms, terms[0]), inner_terms, terms[1]);
        call(run, product_kernel, part, {0, in_tiles});
        call(run, half_product_kernel, part, half);
        call(run, narrow_product_kernel, part, rest);
        part.addend = whole.result;
    });
}

void Multiplier::call(Run& run, KernelSlot<ProductArguments> kernel, const Product& product,
                      const Range& columns) const {
    if (columns.count > 0) {
        call_kernel(run, row_, kernel,
                    {.adds = product.addend.has_value(),
                     .left = product.left,
                     .right = slice(product.right, rows_or_columns, columns),
                     .addend = slice(product.addend.value_or(product.result), column_axis, columns),
                     .result = slice(product.result, column_axis, columns)});
    }
}

}  // namespace saltern::deformable
