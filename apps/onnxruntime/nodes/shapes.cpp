// A model with dynamic shapes works out its sizes from its tensors. Left to ONNX Runtime, each Shape node
// would need its tensor converted, and would cut the stretch in two.

#include <algorithm>

#include "apps/onnxruntime/nodes/views.h"
#include "apps/onnxruntime/translation.h"

namespace saltern::onnx {
namespace {

Resolved list_of(std::vector<int64_t> integers) {
    return {{{std::ssize(integers)}, std::move(integers)}};
}

/// Declines the node unless it and its inputs are scalars or short lists.
Values short_lists(Translation& node) {
    const auto require_short = [](const Tensor* tensor) {
        const Dims shape = tensor == nullptr ? Dims() : tensor->shape.value_or(Dims{-1});
        Translation::require(
            shape.rank() == 0 || (shape.rank() == 1 && shape[0] >= 0 && shape[0] <= Dims::max_rank),
            "it is no shape");
    };
    require_short(node->outputs[0]);
    Values values;
    for (const Tensor* input : node->inputs) {
        require_short(input);
        values.push_back(node.integers(values.size()));
    }
    return values;
}

Values shape(Translation& node) {
    const Form start{{1}, {node->attribute<int64_t>("start", 0)}};
    const Form end{{1}, {node->attribute<int64_t>("end", Dims::max_rank)}};
    return {node.step({node.input(0)}, [=](Forms forms) {
        const Dims& extents = forms[0].shape;
        const detail::Range range =
            sliced(std::array<Form, 5>{Form{{extents.rank()}}, start, end}).axes[0].range;
        return list_of({extents.begin() + range.begin, extents.begin() + range.begin + range.count});
    })};
}

Values gather(Translation& node) {
    return {node.step(short_lists(node), [](Forms forms) {
        Form result = forms[1];
        for (int64_t& each : result.integers) {
            each = forms[0].integers[axis_in(static_cast<int>(forms[0].integers.size()), each)];
        }
        return Resolved{result};
    })};
}

Values slice_list(Translation& node) {
    const Value list = short_lists(node)[0];
    return {node.step({list, node.integers(1, "starts"), node.integers(2, "ends"), node.integers(3, "axes"),
                       node.integers(4)},
                      [](Forms forms) {
                          const auto [begin, count, step] = sliced(forms).axes.at(0).range;
                          std::vector<int64_t> integers(count);
                          for (int64_t index = 0; index < count; ++index) {
                              integers[index] = forms[0].integers[begin + index * step];
                          }
                          return list_of(integers);
                      })};
}

Values join_lists(Translation& node) {
    return {node.step(short_lists(node), [](Forms forms) {
        std::vector<int64_t> integers;
        for (const Form& form : forms) {
            integers.insert(integers.end(), form.integers.begin(), form.integers.end());
        }
        return list_of(integers);
    })};
}

/// For the nodes that keep the integers, and at most make a scalar a list or a list a scalar.
Values same_integers(Translation& node) {
    const Value first = short_lists(node)[0];
    return {node.step({first}, [is_list = node->outputs[0]->shape != Dims()](Forms forms) {
        return is_list ? list_of(forms[0].integers) : Resolved{{{}, {forms[0].integers.at(0)}}};
    })};
}

int64_t quotient(int64_t numerator, int64_t divisor) {
    if (divisor == 0 || (divisor == -1 && numerator == INT64_MIN)) {
        detail::refuse("cannot divide ", numerator, " by ", divisor);
    }
    return numerator / divisor;
}

/// Unsigned numbers wrap around where signed ones would overflow.
template <auto operation, typename Number = uint64_t>
Values arithmetic(Translation& node) {
    return {node.step(short_lists(node), [](Forms forms) {
        const std::vector<int64_t>&left = forms[0].integers, &right = forms[1].integers;
        Form result = forms[left.size() == 1 && forms[1].shape.rank() == 1 ? 1 : 0];
        for (size_t index = 0; index < result.integers.size(); ++index) {
            result.integers[index] =
                static_cast<int64_t>(operation(static_cast<Number>(left.at(left.size() == 1 ? 0 : index)),
                                               static_cast<Number>(right.at(right.size() == 1 ? 0 : index))));
        }
        return Resolved{result};
    })};
}

}  // namespace

Translators shape_translators() {
    static constexpr auto all = std::to_array<Translator>({
        {"Add", Role::other, arithmetic<std::plus{}>},
        {"Cast", Role::other, same_integers},
        {"Concat", Role::other, join_lists},
        {"Div", Role::other, arithmetic<quotient, int64_t>},
        {"Gather", Role::other, gather},
        {"Mul", Role::other, arithmetic<std::multiplies{}>},
        {"Reshape", Role::other, same_integers},
        {"Shape", Role::other, shape},
        {"Slice", Role::other, slice_list},
        {"Squeeze", Role::other, same_integers},
        {"Sub", Role::other, arithmetic<std::minus{}>},
        {"Unsqueeze", Role::other, same_integers},
    });
    return all;
}

}  // namespace saltern::onnx
