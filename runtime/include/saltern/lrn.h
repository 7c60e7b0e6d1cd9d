#pragma once

// Local response normalisation and its gradient. docs/lrn.md has the mathematics.

#include <array>

#include "saltern/plan.h"

namespace saltern {

enum class LrnRegion { across, within };

/// Which library to follow in placing a window of even size.
enum class EvenWindow { onnx, torch, onednn };

struct LrnParams {
    int64_t size = 0;
    float alpha = 1e-4F;
    float beta = 0.75F;
    float k = 1;
    LrnRegion region = LrnRegion::across;
    EvenWindow even_window = EvenWindow::onnx;
    bool workspace = false;  ///< Whether the forward also gives omega, and the gradient also takes it.
};

/// The problem that these parameters describe for an input like `x`.
Problem to_problem(const Operator& op, const LrnParams& params, const TensorDesc& x);

extern const Operator lrn_operator;
extern const Operator lrn_backward_operator;

/// The ready-made library's kernels.
Table lrn_implementations();
Table lrn_backward_implementations();

class Lrn : public Plan {
public:
    Lrn(const Context& context, const LrnParams& params, const TensorDesc& x,
        const Table& table = lrn_implementations())
        : Plan(context, lrn_operator, to_problem(lrn_operator, params, x), table) {}

    Event run(const ConstView& x, const View& y) const { return Plan::run({&x, 1}, {&y, 1}); }
    Event run(const ConstView& x, const View& y, const View& workspace) const {
        return Plan::run({&x, 1}, std::array{y, workspace});
    }
};

class LrnBackward : public Plan {
public:
    LrnBackward(const Context& context, const LrnParams& params, const TensorDesc& x,
                const Table& table = lrn_backward_implementations())
        : Plan(context, lrn_backward_operator, to_problem(lrn_backward_operator, params, x), table) {}

    Event run(const ConstView& grad, const ConstView& x, const View& grad_x) const {
        return Plan::run(std::array{grad, x}, {&grad_x, 1});
    }
    Event run(const ConstView& grad, const ConstView& x, const ConstView& workspace,
              const View& grad_x) const {
        return Plan::run(std::array{grad, x, workspace}, {&grad_x, 1});
    }
};

}  // namespace saltern
