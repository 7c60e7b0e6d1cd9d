#pragma once

// What a family says about a valid problem, whichever kernel runs it. Its `Spec` has these members:
//
//     static Spec read(const Problem&);      Validates the problem.
//     Problem problem;                       In canonical form.
//     DataType type;
//     Description<Spec> description() const;
//     Formula formula() const;               What the operator's definition compiles in. Problems with equal
//                                            formulas are a class, which one autoscheduled kernel can take.

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "runtime/problem/names.h"
#include "saltern/operator.h"

namespace saltern::detail {

template <typename Spec>
struct Operand {
    TensorSpec tensor;
    /// The same elements on the axes that the definition names, whatever the problem's layout.
    ConstView (*on_logical_axes)(const Spec& spec, ConstView physical);
};

template <typename Spec>
struct Description {
    std::vector<Operand<Spec>> inputs;
    std::vector<Operand<Spec>> outputs;
    double flops = 0;
    std::optional<double> bytes = {};  ///< The memory traffic, if it is not simply each tensor's size.

    /// The numbers that the definition takes at run time.
    std::vector<Named<float>> reals = {};
    /// A bound on the elements of any stage of the definition, with its padding.
    double largest_stage = 0;
};

template <typename Spec>
Signature make_signature(const Spec& spec) {
    const Description<Spec> description = spec.description();
    double elements = 0;
    const auto tensors_of = [&](const std::vector<Operand<Spec>>& operands) {
        std::vector<TensorSpec> tensors;
        for (const Operand<Spec>& operand : operands) {
            tensors.push_back(operand.tensor);
            elements += static_cast<double>(operand.tensor.shape.elements());
        }
        return tensors;
    };
    Signature signature{spec.problem, spec.type, tensors_of(description.inputs),
                        tensors_of(description.outputs), description.flops};
    signature.bytes = description.bytes.value_or(elements * static_cast<double>(size_of(spec.type)));
    return signature;
}

/// An operand of a `LogicalProblem`.
struct LogicalTensor {
    TensorSpec physical;
    std::function<ConstView(const ConstView& physical)> on_logical_axes;

    [[nodiscard]] Dims shape() const { return on_logical_axes({.shape = physical.shape}).shape; }

    /// Whether a kernel for one problem gets the tensor dense on its logical axes, so that its strides are
    /// constants. One with a reversed axis would always need a copy for that, and so keeps its strides.
    [[nodiscard]] bool is_made_dense() const {
        return std::ranges::min(on_logical_axes({.shape = physical.shape}).strides) >= 0;
    }
};

/// A problem of any family as its definition takes it. The kernel's arguments are the reals, the inputs and
/// the outputs, in that order.
struct LogicalProblem {
    DataType arithmetic;  ///< The type of all the kernel's tensors.
    std::vector<Named<float>> reals;
    std::vector<LogicalTensor> inputs;
    std::vector<LogicalTensor> outputs;
    double largest_stage;
};

inline DataType arithmetic_for(DataType storage) {
    return storage == DataType::f64 ? DataType::f64 : DataType::f32;
}

template <typename Spec>
LogicalProblem logical_problem(const Spec& spec) {
    const Description<Spec> description = spec.description();
    const auto bound = [&](const std::vector<Operand<Spec>>& operands) {
        std::vector<LogicalTensor> tensors;
        tensors.reserve(operands.size());
        for (const Operand<Spec>& operand : operands) {
            tensors.push_back({operand.tensor, std::bind_front(operand.on_logical_axes, spec)});
        }
        return tensors;
    };
    return {arithmetic_for(spec.type), description.reals, bound(description.inputs),
            bound(description.outputs), description.largest_stage};
}

/// Whether a definition that was compiled for the one problem, without its extents, takes the other.
template <typename Spec>
bool same_class(const Spec& example, const Spec& wanted) {
    return example.problem.name() == wanted.problem.name() && example.formula() == wanted.formula() &&
           arithmetic_for(example.type) == arithmetic_for(wanted.type);
}

}  // namespace saltern::detail
