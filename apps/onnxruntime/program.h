#pragma once

// Some of a model's nodes as a list of steps, which holds nothing of ONNX Runtime's and suits any shapes.

#include <functional>
#include <span>

#include "apps/onnxruntime/work.h"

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

    size_t values = 0;
    std::vector<Port> inputs;
    std::vector<Constant> constants;
    std::vector<Step> steps;
    std::vector<Port> outputs;
};

/// A step, for one set of shapes. Its operands are the inputs whose elements it reads.
struct Action {
    const Step* step;
    Work work;
    Values operands;
    Value result;
};

}  // namespace saltern::onnx
