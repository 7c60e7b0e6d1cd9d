#include <algorithm>

#include "apps/onnxruntime/nodes/views.h"
#include "apps/onnxruntime/nodes/window.h"

namespace saltern::onnx {
namespace {

using namespace detail;
using glue::Resampling;
using glue::Taps;
using Reduction = Resampling::Reduction;

/// Gives `taps_of(axis)` to each of an image's spatial axes.
Resolved pooled(Dims shape, Reduction reduction,
                const std::function<std::optional<Taps>(int axis)>& taps_of) {
    Resampling resampling{reduction, {std::nullopt, std::nullopt}};
    for (int axis = 2; axis < shape.rank(); ++axis) {
        if (const std::optional<Taps>& taps = resampling.axes.emplace_back(taps_of(axis))) {
            shape[axis] = taps->positions();
        }
    }
    return {{shape}, std::move(resampling)};
}

struct Pool {
    Window window;
    bool rounds_up;
    bool counts_padding;

    [[nodiscard]] Taps taps(int axis, int64_t extent) const {
        const int64_t stride = window.stride[axis];
        int64_t before = window.pad_begin[axis];
        int64_t after = window.pad_end[axis];
        if (window.is_same()) {
            const int64_t padding = (ceil_div(extent, stride) - 1) * stride + window.span(axis) - extent;
            before = (padding + (window.auto_pad == AutoPad::same_lower ? 1 : 0)) / 2;
            after = padding - before;
        }
        const int64_t room = extent + before + after - window.span(axis);
        // As in ONNX Runtime, the division rounds towards zero, so a window may be a little wider than the
        // image.
        int64_t positions = 1 + (rounds_up ? -floor_div(-room, stride) : room / stride);
        positions -= rounds_up && (positions - 1) * stride >= extent + before ? 1 : 0;
        if (positions < 0 || extent == 0) {
            refuse("a window of ", window.span(axis), " does not fit an extent of ", extent);
        }

        Taps taps(positions, std::min(window.kernel[axis], extent));
        const int64_t gap = window.dilation[axis];
        for (int64_t position = 0; position < positions; ++position) {
            const int64_t start = position * stride - before;
            const auto taps_below = [&](int64_t limit) {
                return std::min(ceil_div(std::max<int64_t>(limit - start, 0), gap), window.kernel[axis]);
            };
            const int64_t count = !counts_padding ? taps_below(extent) - taps_below(0)
                                  : rounds_up     ? taps_below(extent + after)
                                                  : window.kernel[axis];
            for (int64_t tap = taps_below(0); tap < taps_below(extent); ++tap) {
                taps.add(position, start + tap * gap, 1 / static_cast<float>(count));
            }
        }
        return taps;
    }
};

template <Reduction reduction>
Values pool(Translation& node) {
    const Pool pool{Window(node, dims_of(node->list("kernel_shape"))),
                    node->attribute<int64_t>("ceil_mode", 0) != 0,
                    node->attribute<int64_t>("count_include_pad", 0) != 0};
    const Window& window = pool.window;
    for (int axis = 0; axis < window.kernel.rank(); ++axis) {
        const int64_t padding = std::max(window.pad_begin[axis], window.pad_end[axis]);
        Translation::require(padding < window.kernel[axis] &&
                                 (window.dilation[axis] == 1 || (padding == 0 && !window.is_same())),
                             "a window may hold nothing but padding");
    }
    Translation::require(!pool.rounds_up || node->attribute<std::string>("auto_pad", "NOTSET") == "NOTSET",
                         "it has two rules for its size");
    return {node.step({node.input(0)}, [=](Forms forms) {
        const Dims& shape = forms[0].shape;
        if (shape.rank() != 2 + pool.window.kernel.rank()) {
            refuse("kernel_shape=", pool.window.kernel, " does not fit an input of shape ", shape);
        }
        return pooled(shape, reduction, [&](int axis) { return pool.taps(axis - 2, shape[axis]); });
    })};
}

/// Each position has the next `length` of the extent.
Taps in_runs(int64_t extent, int64_t length, float weight) {
    Taps taps(extent > length ? ceil_div(extent, length) : 1, std::min(length, extent));
    for (int64_t source = 0; source < extent; ++source) {
        taps.add(source / length, source, weight);
    }
    return taps;
}

/// A large image is first reduced in runs along its rows, which threads can share, and which keep the sums
/// short.
template <Reduction reduction>
Values global_pool(Translation& node) {
    constexpr int64_t run_length = 256;
    const int rank = node->input(0)->shape.value_or(Dims()).rank();
    Translation::require(rank >= 3 && rank <= 5, "it is not known to have one to three spatial axes");
    const Value runs = node.step({node.input(0)}, [](Forms forms) {
        const Dims& shape = forms[0].shape;
        if (shape.rank() < 3) {
            refuse("cannot pool an image of shape ", shape);
        }
        if (shape.elements() <= run_length * shape[0] * shape[1]) {
            return viewed(whole(shape));
        }
        return pooled(shape, reduction, [&](int axis) {
            return axis + 1 < shape.rank() ? std::nullopt
                                           : std::optional(in_runs(shape[axis], run_length, 1));
        });
    });
    return {node.step({runs, node.input(0)}, [](Forms forms) {
        const Dims& shape = forms[0].shape;
        return pooled(shape, reduction, [&](int axis) {
            return in_runs(shape[axis], shape[axis], 1 / static_cast<float>(forms[1].shape[axis]));
        });
    })};
}

/// PyTorch exports a global pool as this. Along one axis it is more often part of a norm that ONNX Runtime
/// fuses.
template <Reduction reduction>
Values reduce(Translation& node) {
    const int rank = node->input(0)->shape.value_or(Dims()).rank();
    std::vector<int64_t> axes = node.constant_integers(1, "axes");
    std::ranges::transform(axes, axes.begin(), [&](int64_t axis) { return axis_in(rank, axis); });
    std::ranges::sort(axes);
    Translation::require((rank == 4 && axes == std::vector<int64_t>{2, 3}) ||
                             (rank == 5 && axes == std::vector<int64_t>{2, 3, 4}),
                         "it is no global pool");
    const Values kept = global_pool<reduction>(node);
    return node->attribute<int64_t>("keepdims", 1) != 0 ? kept : Values{node.step(kept, [](Forms forms) {
        return viewed(whole({forms[0].shape[0], forms[0].shape[1]}));
    })};
}

}  // namespace

Translators pooling_translators() {
    static constexpr auto all = std::to_array<Translator>({
        {"AveragePool", Role::other, pool<Reduction::sum>},
        {"GlobalAveragePool", Role::other, global_pool<Reduction::sum>},
        {"GlobalMaxPool", Role::other, global_pool<Reduction::maximum>},
        {"MaxPool", Role::other, pool<Reduction::maximum>},
        {"ReduceMax", Role::other, reduce<Reduction::maximum>},
        {"ReduceMean", Role::other, reduce<Reduction::sum>},
    });
    return all;
}

}  // namespace saltern::onnx
