#pragma once

// The types that tensors are stored in.

#include <Halide.h>

#include "runtime/problem/targets.h"

namespace saltern::generators {

/// f16 and bf16 are stored as uint16: Halide's own bfloat16 fails on GPUs and loses NaN when it narrows, and
/// its float16 needs an extension of OpenCL.
Halide::Type storage_type(DataType type);

/// Converts between a storage type and the arithmetic type, with the same results on every target.
class Storage {
public:
    Storage(DataType type, const detail::TargetInfo& target)
        : type_(type), by_instruction_(target.converts_f16) {}

    /// If the type has 16 bits, the flag says at run time which of the two it is.
    Storage(DataType type, const detail::TargetInfo& target, const Halide::Expr& is_bf16)
        : Storage(type, target) {
        is_bf16_ = size_of(type) == 2 ? is_bf16 : Halide::Expr();
    }

    [[nodiscard]] DataType type() const { return type_; }

    /// Widening is exact.
    [[nodiscard]] Halide::Expr widen(const Halide::Expr& stored) const;

    /// Rounds to nearest, with ties to even.
    [[nodiscard]] Halide::Expr narrow(const Halide::Expr& value) const;

private:
    [[nodiscard]] Halide::Expr widen_from(DataType type, const Halide::Expr& stored) const;
    [[nodiscard]] Halide::Expr narrow_to(DataType type, const Halide::Expr& value) const;

    DataType type_;
    Halide::Expr is_bf16_;
    bool by_instruction_;  // Whether f16 is converted by an instruction, and not by integer operations.
};

/// Tests the bits for NaN. Halide assumes that no float is NaN, so it may drop a floating-point test.
Halide::Expr is_nan_bits(const Halide::Expr& value);

/// The value, or NaN if `tested` is.
Halide::Expr or_nan_of(const Halide::Expr& tested, const Halide::Expr& value);

}  // namespace saltern::generators
