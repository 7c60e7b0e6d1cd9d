#pragma once

// RAFT's correlation look-up and its gradients. docs/lookup.md has the mathematics.

#include <array>

#include "saltern/plan.h"

namespace saltern {

struct LookupParams {
    int64_t radius = 4;
    int64_t levels = 4;
    int64_t axes = 2;  ///< With 1, it is RAFT-Stereo's form, which searches along x alone.
    Dims b_size = {};  ///< The height and width of b, if they are not a's.
};

/// The problem that these parameters describe for an input like `a`.
Problem to_problem(const Operator& op, const LookupParams& params, const TensorDesc& a);

extern const Operator correlation_lookup_operator;
extern const Operator correlation_lookup_backward_operator;

/// The ready-made library's kernels, which serve both operators.
Table lookup_implementations();

class CorrelationLookup : public Plan {
public:
    CorrelationLookup(const Context& context, const LookupParams& params, const TensorDesc& a,
                      const Table& table = lookup_implementations())
        : Plan(context, correlation_lookup_operator, to_problem(correlation_lookup_operator, params, a),
               table) {}

    /// `pack(b)` makes the pyramid, once for all of a model's iterations.
    Event run(const ConstView& a, const PackedWeights& pyramid, const ConstView& coords,
              const View& out) const {
        return Plan::run(std::array{a, coords}, pyramid, {&out, 1});
    }

    Event run(const ConstView& a, const ConstView& b, const ConstView& coords, const View& out) const {
        return Plan::run(std::array{a, b, coords}, {&out, 1});
    }
};

class CorrelationLookupBackward : public Plan {
public:
    CorrelationLookupBackward(const Context& context, const LookupParams& params, const TensorDesc& a,
                              const Table& table = lookup_implementations())
        : Plan(context, correlation_lookup_backward_operator,
               to_problem(correlation_lookup_backward_operator, params, a), table) {}

    Event run(const ConstView& grad, const ConstView& a, const ConstView& b, const ConstView& coords,
              const View& grad_a, const View& grad_b) const {
        return Plan::run(std::array{grad, a, b, coords}, std::array{grad_a, grad_b});
    }
};

}  // namespace saltern
