// The nodes that only move elements. Most become views, and move none.

#include "apps/onnxruntime/nodes/views.h"

#include <algorithm>
#include <numeric>

#include "apps/onnxruntime/translation.h"

namespace saltern::onnx {
namespace {

using namespace detail;

Range clamped(int64_t start, int64_t end, int64_t step, int64_t extent) {
    if (step == 0) {
        refuse("a slice's step must not be 0");
    }
    const auto within = [&](int64_t index, int64_t least, int64_t most) {
        return std::max(least, std::min(index < 0 ? index + extent : index, most));
    };
    if (step < 0 && (end == INT32_MAX || end == INT64_MAX)) {
        end = INT64_MIN;  // To ONNX Runtime these mean the end in either direction.
    }
    step = std::clamp(step, -extent - 1, extent + 1);
    start = within(start, 0, step > 0 ? extent : extent - 1);
    const int64_t length = step > 0 ? within(end, 0, extent) - start : start - within(end, -1, extent - 1);
    return length > 0 && extent > 0 ? Range{start, ceil_div(length, std::abs(step)), step} : Range{0, 0};
}

Values slice(Translation& node) {
    return {node.step({node.input(0), node.integers(1, "starts"), node.integers(2, "ends"),
                       node.integers(3, "axes"), node.integers(4)},
                      [](Forms forms) { return viewed(sliced(forms)); })};
}

Values split(Translation& node) {
    const Values inputs = {node.input(0), node.integers(1, "split")};
    const auto along = node->attribute<int64_t>("axis", 0);
    const auto parts = std::ssize(node->outputs);
    Values results;
    for (int64_t part = 0; part < parts; ++part) {
        results.push_back(node.step(inputs, [=](Forms forms) {
            const Dims& shape = forms[0].shape;
            const int axis = axis_in(shape.rank(), along);
            std::vector<int64_t> sizes = forms[1].integers;
            if (sizes.empty()) {
                sizes.resize(parts - 1, ceil_div(shape[axis], parts));
                sizes.push_back(shape[axis] - (parts - 1) * ceil_div(shape[axis], parts));
            }
            if (std::ssize(sizes) != parts || std::ranges::min(sizes) < 0 ||
                std::ranges::max(sizes) > shape[axis] ||
                std::reduce(sizes.begin(), sizes.end()) != shape[axis]) {
                refuse("cannot split ", shape[axis], " elements into ", join(sizes));
            }
            Viewing viewing = whole(shape);
            viewing.axes[axis].range = {std::reduce(sizes.begin(), sizes.begin() + part), sizes[part]};
            return viewed(viewing);
        }));
    }
    return results;
}

Values transpose(Translation& node) {
    const std::vector<int64_t> order = node->list("perm");
    std::vector<int64_t> axes(order.size());
    std::iota(axes.begin(), axes.end(), 0);
    Translation::require(!order.empty() && std::ranges::is_permutation(order, axes),
                         "it lists no order of the axes");
    return {node.step({node.input(0)}, [=](Forms forms) {
        const Dims& shape = forms[0].shape;
        if (shape.rank() != std::ssize(order)) {
            refuse("perm=", join(order), " does not fit shape ", shape);
        }
        Viewing viewing;
        for (const int64_t axis : order) {
            viewing.axes.push_back(whole(shape).axes[axis]);
        }
        return viewed(viewing);
    })};
}

std::vector<int> sorted_axes(int rank, const std::vector<int64_t>& given) {
    std::vector<int> axes(given.size());
    std::ranges::transform(given, axes.begin(), [&](int64_t axis) { return axis_in(rank, axis); });
    std::ranges::sort(axes);
    if (std::ranges::adjacent_find(axes) != axes.end()) {
        refuse("axes=", join(given), " must differ");
    }
    return axes;
}

Values unsqueeze(Translation& node) {
    return {node.step({node.input(0), node.integers(1, "axes")}, [](Forms forms) {
        Viewing viewing = whole(forms[0].shape);
        for (const int axis : sorted_axes(static_cast<int>(viewing.axes.size() + forms[1].integers.size()),
                                          forms[1].integers)) {
            viewing.axes.insert(viewing.axes.begin() + axis, Viewing::Axis());
        }
        return viewed(viewing);
    })};
}

Values squeeze(Translation& node) {
    return {node.step({node.input(0), node.integers(1, "axes")}, [](Forms forms) {
        const Dims& shape = forms[0].shape;
        const std::vector<int> axes = sorted_axes(shape.rank(), forms[1].integers);
        if (std::ranges::any_of(axes, [&](int axis) { return shape[axis] != 1; })) {
            refuse("cannot squeeze axes=", join(axes), " of shape ", shape);
        }
        Viewing viewing = whole(shape);
        std::erase_if(viewing.axes, [&](const Viewing::Axis& axis) {
            return axes.empty() ? axis.range.count == 1 : std::ranges::binary_search(axes, axis.source);
        });
        return viewed(viewing);
    })};
}

Values identity(Translation& node) {
    return {node.input(0)};
}

Values concatenate(Translation& node) {
    return {node.step(node.inputs(), [along = node->attribute<int64_t>("axis", 1)](Forms forms) {
        // ONNX Runtime lets an empty part have any shape.
        const auto filled =
            std::ranges::find_if(forms, [](const Form& form) { return form.shape.elements() != 0; });
        Dims shape = (filled != forms.end() ? *filled : forms[0]).shape;
        const int axis = axis_in(shape.rank(), along);
        int64_t total = 0;
        for (const Form& part : forms) {
            shape[axis] = part.shape.rank() == shape.rank() ? part.shape[axis] : 0;
            if (part.shape != shape && part.shape.elements() != 0) {
                refuse("cannot concatenate shapes ", filled->shape, " and ", part.shape, " along axis ",
                       axis);
            }
            total += part.shape == shape ? shape[axis] : 0;
        }
        shape[axis] = total;
        return Resolved{{shape}, Concatenation{axis}};
    })};
}

}  // namespace

Viewing whole(const Dims& shape) {
    Viewing viewing;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        viewing.axes.push_back({axis, {0, shape[axis]}});
    }
    return viewing;
}

Resolved viewed(Viewing viewing) {
    Dims shape;
    for (const Viewing::Axis& axis : viewing.axes) {
        shape.push_back(axis.range.count);
    }
    return {{shape}, std::move(viewing)};
}

Viewing sliced(Forms forms) {
    const Dims& shape = forms[0].shape;
    const std::vector<int64_t>&starts = forms[1].integers, &ends = forms[2].integers,
          &axes = forms[3].integers, &steps = forms[4].integers;
    if (ends.size() != starts.size() || (!axes.empty() && axes.size() != starts.size()) ||
        (!steps.empty() && steps.size() != starts.size())) {
        refuse("a slice's starts, ends, axes and steps must be equally many");
    }
    Viewing viewing = whole(shape);
    for (int64_t index = 0; index < std::ssize(starts); ++index) {
        const int axis = axis_in(shape.rank(), axes.empty() ? index : axes[index]);
        viewing.axes[axis].range =
            clamped(starts[index], ends[index], steps.empty() ? 1 : steps[index], shape[axis]);
    }
    return viewing;
}

Translators view_translators() {
    static constexpr auto all = std::to_array<Translator>({
        {"Concat", Role::other, concatenate},
        {"Identity", Role::other, identity},
        {"Slice", Role::other, slice},
        {"Split", Role::other, split},
        {"Squeeze", Role::other, squeeze},
        {"Transpose", Role::reordering, transpose},
        {"Unsqueeze", Role::other, unsqueeze},
    });
    return all;
}

}  // namespace saltern::onnx
