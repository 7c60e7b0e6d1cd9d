#pragma once

// Some of a model's nodes as a list of steps, which holds nothing of ONNX Runtime's and suits any shapes.

#include <functional>
#include <span>

#include "apps/onnxruntime/work.h"
#include "runtime/problem/text.h"

namespace saltern::onnx {

/// Numbers a program's tensors.
using Value = size_t;
using Values = std::vector<Value>;

using Forms = std::span<const Form>;
using Operation = std::function<Resolved(Forms inputs)>;

struct Step {
    std::string node;  ///< For messages.
    Values inputs;
    Value result;
    Operation operation;
};

/// Calls `body`, and names the step's node in any error.
template <typename Body>
void for_step(const Step& step, const Body& body) {
    try {
        body();
    } catch (const Error& error) {
        detail::fail(error.kind(), "node '", step.node, "': ", error.what());
    }
}

/// A step, for one set of shapes. Its operands are the inputs whose elements it reads.
struct Action {
    const Step* step;
    Work work;
    Values operands;
    Value result;
};

struct Program {
    /// One of the inputs or outputs of the node that ONNX Runtime sees in the program's place.
    struct Port {
        size_t index;
        Value value;
        bool has_integers;
        bool is_constant = false;
    };

    struct Constant {
        Value value;
        Form form;
        std::vector<float> floats = {};
    };

    /// Returns a form for each value, of which the constants' are filled in.
    [[nodiscard]] std::vector<Form> constant_forms() const;

    /// Given the inputs' forms too, this fills in the rest, and returns the actions that are left to do.
    std::vector<Action> resolve(std::vector<Form>& forms) const;

    size_t values = 0;
    std::vector<Port> inputs;
    std::vector<Constant> constants;
    std::vector<Step> steps;
    std::vector<Port> outputs;
};

}  // namespace saltern::onnx
