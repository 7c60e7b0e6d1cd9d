#pragma once

// What an operator's definition is written with. A definition is its formula as Halide Funcs over logical
// axes, with no tile, layout or target in it. Autoschedulers and users schedule it, by the names of
// its Funcs and Vars, which docs/scheduling.md promises to keep.

#include <Halide.h>

#include <map>

#include "generators/common/kernel_generator.h"
#include "runtime/contract/description.h"

namespace saltern::generators {

/// A definition's input. Its axes are innermost first, and each starts at zero.
struct Tensor {
    std::string name;
    Halide::Func elements;
    std::vector<Halide::Expr> extents;

    template <typename... Indices>
    Halide::Expr operator()(const Indices&... indices) const {
        return elements(indices...);
    }
};

/// The stage `padded_NAME` over `axes`: the tensor, and zero past its extents along those that are `padded`.
Halide::Func zero_padded(const Tensor& tensor, const std::vector<Halide::Var>& axes,
                         const std::vector<Halide::Var>& padded);

/// A problem's inputs and real numbers, by the names that its description gives them.
struct Operands {
    std::map<std::string, Tensor, std::less<>> tensors;
    std::map<std::string, Halide::Expr, std::less<>> reals;

    [[nodiscard]] bool has(std::string_view tensor_name) const { return tensors.contains(tensor_name); }
    [[nodiscard]] const Tensor& tensor(std::string_view name) const;
    [[nodiscard]] Halide::Expr real(std::string_view name) const;

    /// Applies the activation, using the reals `slope` and `limit`. For prelu, `channel`
    /// indexes the tensor `slopes`.
    [[nodiscard]] Halide::Expr activated(Activation::Kind kind, const Halide::Expr& z,
                                         const std::vector<Halide::Expr>& channel) const;
};

/// One Func for each of the problem's outputs.
using Definition = std::vector<Halide::Func>;

/// The definition with the problem's extents as estimates, and no schedule. If `all_constant`, those extents,
/// the strides and the reals are compiled in.
KernelSource definition_source(const detail::LogicalProblem& problem, bool all_constant,
                               const std::function<Definition(const Operands&)>& define);

}  // namespace saltern::generators
