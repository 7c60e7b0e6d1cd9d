#pragma once

// Describes matrices and their tensors to a grid's kernels.

#include "runtime/convolution/grid/cost.h"
#include "runtime/convolution/kernels.h"
#include "runtime/core/staging.h"

namespace saltern::convolution::grid {

/// Each starts with the groups and ends with z, y and x. Between those come the channels of two indices.
struct Operands {
    ConstView left;                        ///< [G, rows, terms, z, y, x]
    ConstView right;                       ///< [G, columns, terms, z, y, x]
    View target;                           ///< [G, rows, columns, z, y, x]
    std::optional<ConstView> addend = {};  ///< It has the target's shape.
};

/// How the problem's layouts lie in memory. It settles the order of a sum's terms, so results do not depend
/// on a view's strides.
struct Order {
    // How many of each index's channels come before its x.
    int64_t inner_rows = 1;
    int64_t inner_columns = 1;
    int64_t inner_terms = 1;

    bool left_along_terms = false;
    bool right_along_terms = false;
    bool target_along_columns = false;
    bool groups_first = false;  ///< These two are for the direct kernel's threads.
    bool parts_first = false;

    /// The target's axes, from the outermost in memory.
    std::array<int, join_rank> target_axes = {0, 1, 2, 3, 4, 5};
};

/// A forward pass's post-ops, with dense vectors.
PostOps post_ops_of(const Spec& spec, detail::Staging& staging, std::span<const ConstView> inputs);

class Multiplier {
public:
    /// The variant is the one that `kernel` was made with. The setup's problem gives the operands' type, and
    /// says whether its post-ops need the join.
    Multiplier(const detail::Setup<Variant>& setup, const Variant& variant,
               KernelWidths<ProductArguments> kernel, const Matrices& matrices, const Order& order,
               int64_t parts);

    /// The views must be `indexable`, and the post-ops' vectors dense.
    void run(detail::Run& run, Operands operands, const PostOps& post_ops) const;

private:
    void multiply(detail::Run& run, const Operands& operands, const PostOps& post_ops) const;
    void join(detail::Run& run, const ConstView& sums, const Operands& operands,
              const PostOps& post_ops) const;

    Implementation row_;
    DataType type_;
    KernelSlot<ProductArguments> kernel_;
    Order order_;
    bool joins_;
    int multiprocessors_;
    Product product_;  // Without its steps.
};

}  // namespace saltern::convolution::grid
