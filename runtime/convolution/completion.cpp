#include "runtime/convolution/completion.h"

#include <algorithm>

#include "runtime/convolution/spec.h"
#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"
#include "runtime/problem/placement.h"

namespace saltern::convolution {
namespace {

using namespace detail;

class Completion {
public:
    Completion(Problem& problem, const Dims& first)
        : problem_(problem),
          given_(problem),
          keys_(given_),
          transposed_(by_operator(operator_names, problem.name()).transposed),
          layout_(keys_.choice("layout", layout_names, Layout::nchw)),
          rank_(first.rank() - 2) {
        if (rank_ < 1 || rank_ > 3) {
            refuse(problem.name(), ": the first input has shape ", first,
                   ", and must have a batch, channels and one to three spatial axes");
        }
        first_ = logical_shape(first, layout_);
        placement_ = read_placement(keys_, rank_, transposed_);
    }

    void forward(const Dims& weights, size_t inputs) {
        set_if_absent(problem_, "shape", first_);
        complete_from_weights(problem_, weights, rank_, transposed_);
        const size_t others = 2 + (keys_.real("sum", 0) != 0 ? 1 : 0) +
                              (read_activation(keys_).kind == Activation::Kind::prelu ? 1 : 0);
        set_if_absent(problem_, "bias", inputs > others);
    }

    void backward_data(const Dims& weights) {
        Dims shape = {first_[0], complete_from_weights(problem_, weights, rank_, transposed_)};
        for (int axis = 0; axis < rank_; ++axis) {
            const int64_t stride = placement_.stride[axis];
            const int64_t output = first_[2 + axis];
            const int64_t span = placement_.dilation[axis] * (weights[weights.rank() - rank_ + axis] - 1) + 1;
            // Several input sizes would give this output, so the shape cannot be inferred.
            if (transposed_ ? placement_.output_shape[axis] != 0 : stride != 1) {
                return;
            }
            shape.push_back(placement_.same() ? output / stride
                            : transposed_     ? (output + cropped(axis) - span) / stride + 1
                                              : output - cropped(axis) + span - 1);
        }
        set_if_absent(problem_, "shape", shape);
    }

    void backward_weights(const Dims& physical, size_t outputs) {
        if (physical.rank() != first_.rank()) {
            refuse(problem_.name(), ": grad has ", first_.rank(), " axes, but x has shape ", physical);
        }
        const Dims x = logical_shape(physical, layout_);
        set_if_absent(problem_, "shape", x);
        set_if_absent(problem_, "out_channels", first_[1]);
        set_if_absent(problem_, "bias", outputs > 1);
        Dims kernel;
        for (int axis = 0; axis < rank_; ++axis) {
            const int64_t stride = placement_.stride[axis];
            // Several kernel sizes would give this output, so the kernel cannot be inferred.
            if (placement_.same() || (transposed_ ? placement_.output_shape[axis] != 0 : stride != 1)) {
                return;
            }
            const int64_t small = (transposed_ ? x : first_)[2 + axis];
            const int64_t large = (transposed_ ? first_ : x)[2 + axis];
            kernel.push_back((large + cropped(axis) - stride * (small - 1) - 1) / placement_.dilation[axis] +
                             1);
        }
        set_if_absent(problem_, "kernel", kernel);
    }

private:
    [[nodiscard]] int64_t cropped(int axis) const {
        return placement_.pad_begin[axis] + placement_.pad_end[axis] -
               (transposed_ ? placement_.output_padding[axis] : 0);
    }

    Problem& problem_;
    const Problem given_;
    KeyReader keys_;
    bool transposed_;
    Layout layout_;
    int rank_;
    Dims first_;  // The first input's logical shape.
    Placement placement_;
};

}  // namespace

void complete(Problem& problem, std::span<const Dims> inputs, size_t outputs) {
    const Pass pass = by_operator(operator_names, problem.name()).pass;
    if (inputs.size() < 2) {
        refuse(problem.name(), ": the first two inputs are ", pass == Pass::forward ? "x" : "grad", " and ",
               pass == Pass::backward_weights ? "x" : "weights", ", but ", inputs.size(), " were given");
    }
    Completion completion(problem, inputs[0]);
    switch (pass) {
    case Pass::forward:
        completion.forward(inputs[1], inputs.size());
        break;
    case Pass::backward_data:
        completion.backward_data(inputs[1]);
        break;
    case Pass::backward_weights:
        completion.backward_weights(inputs[1], outputs);
        break;
    }
}

}  // namespace saltern::convolution
