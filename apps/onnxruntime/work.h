#pragma once

// What a node comes to once the shapes of its inputs are known.

#include <string>
#include <variant>
#include <vector>

#include "runtime/glue/glue.h"
#include "runtime/problem/range.h"
#include "saltern/convolution_params.h"
#include "saltern/operator.h"

namespace saltern::onnx {

/// What is known of a tensor before anything runs. An integer tensor holds a shape, so that is all of it.
struct Form {
    Dims shape;
    std::vector<int64_t> integers = {};
};

/// Its operands are x, the weights, and then any of the bias, the addend and the slopes.
struct Convolving {
    const Operator* op;
    ConvolutionParams params;
    std::string geometry;  ///< The parameters as text, before anything was fused.
    std::string weights;   ///< Their name.
};

/// Any other of Saltern's operators.
struct Planned {
    const Operator* op;
    Table (*implementations)();
    Problem problem;
    /// Whether it is as fast channels last, with all its images in the first one's layout.
    bool keeps_layout = false;
    std::string constant_weights = {};  ///< Their name, if it has some that can be packed once.
    size_t operands = 0;                ///< How many of its step's inputs are the plan's.
};

struct Concatenation {
    int axis;  ///< It is -1 for a copy of one part, which may have no axes.
};

/// The result is a view of the operand.
struct Viewing {
    struct Axis {
        int source = -1;  ///< Which of the operand's axes it moves along, if any.
        detail::Range range = {};
    };

    std::vector<Axis> axes;
};

/// Nothing is left to do for a result that follows from shapes alone.
using Work = std::variant<std::monostate, Convolving, Planned, glue::Formula, glue::Resampling, Concatenation,
                          Viewing>;

struct Resolved {
    Form result;
    Work work = {};
};

}  // namespace saltern::onnx
