#pragma once

// Where a task of a grid finds its rows, columns and terms.

#include "generators/convolution/stages.h"

namespace saltern::convolution::grid {

/// What a row, a column or a term adds to an element's place. Fields that it does not move are zero.
struct Place {
    Expr left = 0;  ///< An offset into each tensor.
    Expr right = 0;
    Expr target = 0;
    std::array<Expr, 3> position = {0, 0, 0};  ///< In the left image.
    /// A result is stored unless its row and its column have one of these bits in common.
    Expr cuts = 0;
    Expr bias = 0;
};

/// Keeps a place in a Func, without the fields that are always zero.
class PlaceTable {
public:
    PlaceTable(Func& table, const std::vector<Var>& vars, Place place);

    [[nodiscard]] Place at(const std::vector<Expr>& entry) const;

private:
    Func table_;
    Place stored_;
};

class TaskPlaces {
public:
    /// A task past the last has no results.
    TaskPlaces(const BasicProduct<Expr>& product, const Expr& task, int slice_terms);

    Expr row_block;
    Expr column_block;
    Expr slices;  ///< How many its part of the sum has.

    // A row or a column past the last repeats it, and is cut.
    [[nodiscard]] Place row(const Expr& index) const;
    [[nodiscard]] Place column(const Expr& index) const;

    [[nodiscard]] Expr channel_of(const Expr& column) const;

    /// A term past the last lies outside both operands.
    [[nodiscard]] Place term(const Expr& slice, const Expr& within_slice) const;

private:
    const BasicProduct<Expr>& product_;
    int slice_terms_;
    Expr exists_;
    Expr group_;
    Expr part_;
    Index<Expr> terms_;  // Those of its phase.
    std::array<Expr, 3> phase_;
    std::array<Expr, 3> left_first_;
    std::array<Expr, 3> target_first_;
};

}  // namespace saltern::convolution::grid
