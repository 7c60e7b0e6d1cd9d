#pragma once

// 3x3 convolution by Winograd's method, whole and as its four stages. docs/winograd.md has the mathematics.

#include "saltern/convolution.h"

namespace saltern {

/// These describe the whole layer. Each stage takes the parameters that concern it.
struct WinogradParams {
    int64_t out_channels = 0;
    int tile = 0;             ///< 2, 4 or 6. With 0, the whole convolution chooses and the stages take 2.
    Dims padding = {};        ///< This pads both sides, per axis or for all: 1 is SAME, and 2 is FULL.
    Dims padding_total = {};  ///< This overrides `padding`. An odd pixel goes to the bottom and the right.
    bool bias = false;
    Activation activation = {};
};

/// The problem that these parameters describe for a layer whose input is like `x`.
Problem to_problem(const Operator& op, const WinogradParams& params, const TensorDesc& x);

extern const Operator winograd_convolution_operator;
extern const Operator winograd_input_operator;
extern const Operator winograd_filter_operator;
extern const Operator winograd_product_operator;
extern const Operator winograd_output_operator;

/// The ready-made library's kernels. The first serve the whole convolution and the product.
Table winograd_implementations();
Table winograd_input_implementations();
Table winograd_filter_implementations();
Table winograd_output_implementations();

namespace detail {

template <const Operator& op, Table (*stock)()>
class WinogradPlan : public Plan {
public:
    WinogradPlan(const Context& context, const WinogradParams& params, const TensorDesc& x,
                 const Table& table = stock())
        : Plan(context, op, to_problem(op, params, x), table) {}
};

}  // namespace detail

class WinogradConvolution
    : public detail::WinogradPlan<winograd_convolution_operator, winograd_implementations> {
public:
    using WinogradPlan::WinogradPlan;

    Event run(const ConstView& x, const PackedWeights& weights, const View& y,
              const FusedInputs& fused = {}) const {
        return detail::run_convolution(*this, x, nullptr, &weights, fused, y);
    }

    /// Transforms the weights for just this run.
    Event run(const ConstView& x, const ConstView& weights, const View& y,
              const FusedInputs& fused = {}) const {
        return detail::run_convolution(*this, x, &weights, nullptr, fused, y);
    }
};

class WinogradInput : public detail::WinogradPlan<winograd_input_operator, winograd_input_implementations> {
public:
    using WinogradPlan::WinogradPlan;

    Event run(const ConstView& x, const View& v) const { return Plan::run({&x, 1}, {&v, 1}); }
};

class WinogradFilter
    : public detail::WinogradPlan<winograd_filter_operator, winograd_filter_implementations> {
public:
    using WinogradPlan::WinogradPlan;

    Event run(const ConstView& weights, const View& u) const { return Plan::run({&weights, 1}, {&u, 1}); }
};

class WinogradProduct : public detail::WinogradPlan<winograd_product_operator, winograd_implementations> {
public:
    using WinogradPlan::WinogradPlan;

    Event run(const ConstView& u, const ConstView& v, const View& m) const {
        return Plan::run(std::array{u, v}, {&m, 1});
    }
};

class WinogradOutput
    : public detail::WinogradPlan<winograd_output_operator, winograd_output_implementations> {
public:
    using WinogradPlan::WinogradPlan;

    Event run(const ConstView& m, const View& y, const FusedInputs& fused = {}) const {
        return detail::run_convolution(*this, m, nullptr, nullptr, fused, y);
    }
};

}  // namespace saltern
