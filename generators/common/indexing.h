#pragma once

// For kernels that find their own way through flat tensors.

#include "generators/common/kernel_generator.h"
#include "runtime/contract/division.h"

namespace saltern::generators {

/// The number must not be negative.
Halide::Expr quotient(const Halide::Expr& number, const Reciprocal<Halide::Expr>& reciprocal);

/// Takes a count apart into the indices of nested loops, innermost first.
class Digits {
public:
    explicit Digits(Halide::Expr count) : rest_(std::move(count)) {}

    Halide::Expr next(const Divisor<Halide::Expr>& extent);
    [[nodiscard]] const Halide::Expr& rest() const { return rest_; }

private:
    Halide::Expr rest_;
};

/// Whether the index is from 0 to below the extent, in one comparison.
Halide::Expr within(const Halide::Expr& index, const Halide::Expr& extent);

/// `base + index * step`. It may wrap around for a place outside a tensor, which signed numbers must not.
Halide::Expr wrapping_sum(const Halide::Expr& base, const Halide::Expr& index, const Halide::Expr& step = 1);

/// The launcher keeps a kernel inside its tensors, which Halide cannot see from numbers given at run time.
Halide::Expr promised_inside(const Halide::Expr& index, const Halide::ImageParam& tensor, int dimension);
Halide::Expr read(const Halide::ImageParam& flat, const Halide::Expr& place);

/// The index, or the tensor's last along that dimension. A tile that passes the end then repeats that one.
Halide::Expr at_most_last(const Halide::Expr& index, const Halide::ImageParam& tensor, int dimension);

/// The place if the condition holds. Otherwise one that stays outside the tensor when it is moved along an
/// axis.
Halide::Expr place_if(const Halide::Expr& condition, const Halide::Expr& place);

/// The element if the condition holds and the place is within the tensor, and otherwise zero. With the place
/// in the test, a GPU works it out before it branches, and so shares that work between neighbouring loads.
Halide::Expr read_if(const Halide::Expr& condition, const Halide::ImageParam& flat,
                     const Halide::Expr& place);
Halide::Expr read_or_zero(const Halide::ImageParam& flat, const Halide::Expr& place);

/// Defines a flat output of that length, which keeps what it holds everywhere but at `place`.
void store_at(Halide::Func& output, const Halide::Expr& length, const Halide::Expr& place,
              const Halide::Expr& value);

/// The place of an element, whose indices are in the view's order.
template <typename Layout>
Halide::Expr place_in(const Layout& layout, const decltype(Layout::strides)& indices) {
    Halide::Expr place = layout.origin;
    for (size_t axis = 0; axis < indices.size(); ++axis) {
        place = wrapping_sum(place, indices[axis], layout.strides[axis]);
    }
    return place;
}

}  // namespace saltern::generators
