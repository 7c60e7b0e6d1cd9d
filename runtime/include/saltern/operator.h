#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "saltern/implementation.h"
#include "saltern/problem.h"
#include "saltern/view.h"

namespace saltern {

struct TensorSpec {
    enum class Use {
        plain,
        packable,  ///< Weights, which `Plan::pack` takes.
        in_place,  ///< An input that may be the very same view as the output.
    };

    std::string_view name;
    Dims shape;  ///< The physical shape, in the layout's order.
    Use use = Use::plain;
};

/// A valid problem, with all that follows from it whichever implementation runs it.
struct Signature {
    Problem problem;  ///< In canonical form: fixed key order, defaults left out.
    DataType type = DataType::f32;
    std::vector<TensorSpec> inputs;
    std::vector<TensorSpec> outputs;
    double flops = 0;  ///< Arithmetic operations; a multiply-add is two.
    double bytes = 0;  ///< What must be read and written at least once.

    /// Which input is packable, if any is.
    [[nodiscard]] std::optional<size_t> packable() const;
};

namespace detail {
class Operation;
}

/// Describes an operator to code that knows none in particular: plans, the command line, test sweeps.
struct Operator {
    std::string_view name;
    std::string_view family;   ///< Operators that share methods, and a folder in each part of the source.
    std::string_view pass;     ///< Names its kernels, which several operators may share.
    std::string_view summary;  ///< Inputs, outputs and meaning, in a line.

    /// Adds the keys, such as `shape`, that the problem leaves to its inputs' physical shapes and to the
    /// number of its outputs.
    void (*complete)(Problem& problem, std::span<const Dims> inputs, size_t outputs);
    /// Validates the problem.
    std::unique_ptr<const detail::Operation> (*resolve)(const Problem& problem);
    /// Says in a line which problems an `Implementation::variant` accepts.
    std::string (*describe)(std::span<const int> variant);
    /// Parses a recipe into the values of an `Implementation::variant`.
    std::vector<int> (*read_recipe)(std::string_view recipe);

    /// Whether the row is one for this operator. It may still decline a problem.
    [[nodiscard]] bool is_served_by(const Implementation& row) const {
        return row.definition.empty() ? row.pass == pass : row.definition == name;
    }
};

/// Validates a problem without making a plan.
Signature signature_of(const Operator& op, const Problem& problem);

}  // namespace saltern
