#include "generators/common/definition.h"

#include "generators/lowering/expressions.h"

namespace saltern::generators {
namespace {

using namespace Halide;
using detail::concat;
using detail::LogicalProblem;

template <typename Map>
const auto& operand_named(const Map& operands, std::string_view name) {
    const auto found = operands.find(name);
    if (found == operands.end()) {
        detail::refuse("the definition asks for '", name, "', which the problem's description lacks");
    }
    return found->second;
}

/// Returns the extents, innermost first.
std::vector<Expr> describe_shape(OutputImageParam parameter, const detail::LogicalTensor& tensor,
                                 bool all_constant) {
    const Dims shape = tensor.shape();
    const Dims strides = dense_strides(shape);
    std::vector<Expr> extents;
    for (int dimension = 0; dimension < shape.rank(); ++dimension) {
        const int axis = shape.rank() - 1 - dimension;
        const Expr extent = constant(std::max<int64_t>(shape[axis], 1));
        parameter.dim(dimension).set_estimate(0, extent);
        if (all_constant) {
            parameter.dim(dimension).set_extent(extent);
        }
        if (all_constant && tensor.is_made_dense() && shape[axis] > 1) {
            parameter.dim(dimension).set_stride(constant(strides[axis]));
        }
        extents.push_back(all_constant ? extent : parameter.dim(dimension).extent());
    }
    return extents;
}

/// The arguments of a definition's kernel, in the order that `LogicalProblem` gives.
class DefinitionArguments {
public:
    explicit DefinitionArguments(const LogicalProblem& problem)
        : problem_(problem),
          reals_(problem.reals.size()),
          inputs_(problem.inputs.size()),
          outputs_(problem.outputs.size()) {}

    std::vector<Field> fields() {
        std::vector<Field> fields;
        fields.reserve(reals_.size() + inputs_.size() + outputs_.size());
        for (size_t index = 0; index < reals_.size(); ++index) {
            fields.push_back({concat("real_", problem_.reals[index].name), &reals_[index]});
        }
        // A prefix keeps a tensor such as x apart from the Var of that name.
        for (size_t index = 0; index < inputs_.size(); ++index) {
            inputs_[index].rank = problem_.inputs[index].shape().rank();
            fields.push_back({concat("in_", problem_.inputs[index].physical.name), &inputs_[index]});
        }
        for (size_t index = 0; index < outputs_.size(); ++index) {
            outputs_[index].rank = problem_.outputs[index].shape().rank();
            fields.push_back({concat("out_", problem_.outputs[index].physical.name), &outputs_[index]});
        }
        return fields;
    }

    /// Call this only after the fields have been filled in.
    [[nodiscard]] Operands operands(bool all_constant) const {
        Operands operands;
        for (size_t index = 0; index < reals_.size(); ++index) {
            const auto& [name, value] = problem_.reals[index];
            operands.reals.emplace(name, all_constant ? Expr(value) : Expr(reals_[index]));
        }
        for (size_t index = 0; index < inputs_.size(); ++index) {
            const detail::LogicalTensor& tensor = problem_.inputs[index];
            operands.tensors.emplace(tensor.physical.name,
                                     Tensor{std::string(tensor.physical.name), inputs_[index],
                                            describe_shape(inputs_[index], tensor, all_constant)});
        }
        return operands;
    }

private:
    const LogicalProblem& problem_;
    std::vector<RealArgument> reals_;
    std::vector<InputArgument> inputs_;
    std::vector<OutputArgument> outputs_;
};

}  // namespace

Func zero_padded(const Tensor& tensor, const std::vector<Var>& axes, const std::vector<Var>& padded) {
    std::vector<Expr> nearest(axes.begin(), axes.end());
    Expr inside = constant_condition(true);
    for (size_t axis = 0; axis < axes.size(); ++axis) {
        const Var& var = axes[axis];
        if (std::ranges::any_of(padded, [&](const Var& other) { return other.same_as(var); })) {
            nearest[axis] = clamp(var, 0, tensor.extents.at(axis) - 1);
            inside = inside && var >= 0 && var < tensor.extents[axis];
        }
    }
    Func stage("padded_" + tensor.name);
    stage(axes) = select(inside, tensor.elements(nearest), cast(tensor.elements.type(), 0));
    return stage;
}

const Tensor& Operands::tensor(std::string_view name) const {
    return operand_named(tensors, name);
}

Expr Operands::real(std::string_view name) const {
    return operand_named(reals, name);
}

Expr Operands::activated(Activation::Kind kind, const Expr& z, const std::vector<Expr>& channel) const {
    const Epilogue epilogue = {static_cast<int>(kind), real("slope"), real("limit")};
    return epilogue.of(z, kind == Activation::Kind::prelu ? tensor("slopes")(channel) : 0.0F);
}

KernelSource definition_source(const LogicalProblem& problem, bool all_constant,
                               const std::function<Definition(const Operands&)>& define) {
    const auto generate = [=](const Target& target, const KnownArguments& known) {
        DefinitionArguments arguments(problem);
        return generate_pipeline(target, arguments.fields(), known, {problem.arithmetic}, [&] {
            const Definition outputs = define(arguments.operands(all_constant));
            for (size_t index = 0; index < outputs.size(); ++index) {
                describe_shape(outputs[index].output_buffer(), problem.outputs.at(index), all_constant);
            }
            return Scheduled{outputs};
        });
    };
    return {0, generate};
}

}  // namespace saltern::generators
