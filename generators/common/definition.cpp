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
std::vector<Expr> estimate_extents(OutputImageParam tensor, const Dims& shape, bool all_constant) {
    std::vector<Expr> extents;
    for (int dimension = 0; dimension < shape.rank(); ++dimension) {
        const Expr extent = constant(std::max<int64_t>(shape[shape.rank() - 1 - dimension], 1));
        tensor.dim(dimension).set_estimate(0, extent);
        if (all_constant) {
            tensor.dim(dimension).set_extent(extent);
        }
        extents.push_back(all_constant ? extent : tensor.dim(dimension).extent());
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
            operands.tensors.emplace(
                tensor.physical.name,
                Tensor{inputs_[index], estimate_extents(inputs_[index], tensor.shape(), all_constant)});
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

Func zero_padded(const Tensor& tensor, int axes) {
    std::vector<Var> vars;
    std::vector<Expr> nearest;
    Expr inside = constant_condition(true);
    for (const Expr& extent : tensor.extents) {
        const Var& var = vars.emplace_back(concat("axis", vars.size()));
        const bool is_padded = std::ssize(vars) <= axes;
        nearest.push_back(is_padded ? clamp(var, 0, extent - 1) : var);
        inside = is_padded ? inside && var >= 0 && var < extent : inside;
    }
    Func padded(tensor.elements.name() + "_padded");
    padded(vars) = select(inside, tensor.elements(nearest), cast(tensor.elements.type(), 0));
    return padded;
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
    const auto generate = [=](const Target& target) {
        DefinitionArguments arguments(problem);
        return generate_pipeline(target, arguments.fields(), {problem.arithmetic}, [&] {
            const Definition outputs = define(arguments.operands(all_constant));
            for (size_t index = 0; index < outputs.size(); ++index) {
                estimate_extents(outputs[index].output_buffer(), problem.outputs.at(index).shape(),
                                 all_constant);
            }
            return Scheduled{outputs};
        });
    };
    return {0, generate};
}

}  // namespace saltern::generators
