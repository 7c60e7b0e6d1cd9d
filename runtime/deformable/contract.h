#pragma once

// What deformable convolution's generator and its launchers agree on. A piece's samples are its columns, as
// in vol2col, and the rest is matrix products. runtime/sampling/contract.h has the kernels that sample.

#include "runtime/contract/division.h"
#include "runtime/contract/variant.h"
#include "runtime/deformable/spec.h"
#include "runtime/sampling/contract.h"

namespace saltern::deformable {

enum class Method { columns };
inline constexpr auto method_names = std::to_array<detail::Named<Method>>({{"columns", Method::columns}});

struct Variant {
    using Spec = deformable::Spec;

    Method method = Method::columns;
    int vectors = 1;   ///< The columns of a product's register tile, in vectors or warps.
    int rows = 1;      ///< Its rows.
    int channels = 1;  ///< See `sampling::Tiles`.
    int warps = 1;
    int piece_kb = 384;  ///< The size to aim at for a piece's columns: on a CPU, for each thread.

    void for_each_knob(auto visit) {
        visit("method", method, method_names);
        visit("vectors", vectors, detail::Limits{1, 8});
        visit("rows", rows, detail::Limits{1, 16});
        visit("channels", channels, detail::Limits{1, 16});
        visit("warps", warps, detail::Limits{1, 16});
        visit("piece_kb", piece_kb, detail::Limits{1, 1 << 16});
    }

    // NOLINTBEGIN(modernize-use-string-view): every family's variant has these signatures.
    [[nodiscard]] static std::string describe() { return "every problem"; }
    [[nodiscard]] static std::string objection(const Spec& /*spec*/, const detail::TargetInfo& /*target*/) {
        return {};
    }
    // NOLINTEND(modernize-use-string-view)

    [[nodiscard]] int vectors_in_a_half_tile() const { return (vectors + 1) / 2; }
    [[nodiscard]] sampling::Tiles tiles() const { return {channels, warps}; }
};

/// A sample is a window of this size.
inline constexpr sampling::Size<int64_t> corners = {2, 2};

/// Where a piece's taps lie along one axis, before their offsets.
template <typename Number>
struct TapLine {
    Number first;  ///< The first tap of the first output.
    Number stride;
    Number dilation;
    Number extent;  ///< The image's.

    void for_each_field(auto visit) {
        visit("first", first);
        visit("stride", stride);
        visit("dilation", dilation);
        visit("extent", extent);
    }
};

/// A piece's offsets and masks, as [n, f, tap, part, pixel].
template <typename Side>
struct Deformation {
    Flag<Side> has_mask;
    Input<Side, 5> offset;
    Input<Side, 5> mask;

    void for_each_field(auto visit) {
        visit("has_mask", has_mask);
        visit("offset", offset);
        visit("mask", mask);
    }
};

/// What `places` holds for each sample: its origin, and then its cells, which have the mask in them.
inline constexpr int origin_fields = 2;
inline constexpr int place_fields = origin_fields + 4;

template <typename Side>
struct LocateArguments {
    Integers<Side, TapLine> down;
    Integers<Side, TapLine> across;
    Integers<Side, Divisor> row_of_pixels;
    Integers<Side, Divisor> row_of_taps;
    Deformation<Side> deformation;
    Output<Side, 5> places;  ///< [field, n, f, tap, pixel]

    void for_each_field(auto visit) {
        visit("down", down);
        visit("across", across);
        visit("pixels", row_of_pixels);
        visit("taps", row_of_taps);
        visit("", deformation);
        visit("places", places);
    }
};

/// The gradients of the offset's y and x, and of the mask.
inline constexpr int gradient_fields = 3;

template <typename Side>
struct DeformationGradientArguments {
    Deformation<Side> deformation;
    Input<Side, 6> grad_cells;
    Output<Side, 5> gradients;  ///< [field, n, f, tap, pixel]

    void for_each_field(auto visit) {
        visit("", deformation);
        visit("grad_cells", grad_cells);
        visit("gradients", gradients);
    }
};

/// A batch of matrix products, with b for the three outermost axes:
///
///     result[b, row, column] = addend + sum over l and k of left[b, l, k, row] * right[b, l, k, column]
///
/// The result's columns are dense. On a CPU, so are those of `right` and the addend.
template <typename Side>
struct ProductArguments {
    Flag<Side> adds;
    Input<Side, 6> left;
    Input<Side, 6> right;
    Input<Side, 5> addend;  ///< It may be the result itself.
    Output<Side, 5> result;

    void for_each_field(auto visit) {
        visit("adds", adds);
        visit("left", left);
        visit("right", right);
        visit("addend", addend);
        visit("result", result);
    }
};

inline constexpr KernelSlot<LocateArguments> locate_kernel{0};
inline constexpr KernelSlot<DeformationGradientArguments> deformation_gradient_kernel{1};
/// On a CPU this takes only whole tiles of columns. The next takes a half tile, and the last any that are
/// left.
inline constexpr KernelSlot<ProductArguments> product_kernel{2};
inline constexpr KernelSlot<ProductArguments> half_product_kernel{3};
inline constexpr KernelSlot<ProductArguments> narrow_product_kernel{4};

constexpr sampling::Slots sampling_slots(Backend backend) {
    return {(backend == Backend::cpu ? narrow_product_kernel : product_kernel).index + 1};
}

}  // namespace saltern::deformable
