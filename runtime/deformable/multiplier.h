#pragma once

#include <optional>

#include "runtime/core/family_operation.h"
#include "runtime/deformable/contract.h"

namespace saltern::deformable {

/// The tensors of `ProductArguments`. An input's axis of one element serves the whole of that axis.
struct Product {
    ConstView left;
    ConstView right;
    std::optional<ConstView> addend;
    View result;
};

class Multiplier {
public:
    explicit Multiplier(const detail::Setup<Variant>& setup)
        : row_(setup.row),
          tile_width_(int64_t{setup.variant.vectors} * setup.target->lanes),
          half_width_(int64_t{setup.variant.vectors_in_a_half_tile()} * setup.target->lanes) {}

    [[nodiscard]] int64_t tile_width() const { return tile_width_; }

    /// If it is the result's rows that are dense, they take the columns' part.
    void multiply(detail::Run& run, const Product& given) const;

private:
    void call(detail::Run& run, KernelSlot<ProductArguments> kernel, const Product& product,
              const detail::Range& columns) const;

    Implementation row_;
    int64_t tile_width_;
    int64_t half_width_;
};

}  // namespace saltern::deformable
