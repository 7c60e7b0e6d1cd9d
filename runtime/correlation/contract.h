#pragma once

// What correlation's generator and its launcher agree on: the variant, and the kernels' arguments.

#include "runtime/contract/arguments.h"
#include "runtime/contract/variant.h"
#include "runtime/correlation/quads.h"
#include "runtime/correlation/spec.h"
#include "runtime/problem/targets.h"

namespace saltern::correlation {

/// Each has a file in generators/correlation, with its forward and its gradient.
enum class Method {
    direct,  ///< Sums straight from the tensors. It takes every problem.
    banded,  ///< For a window of one pixel. A tile spans rows that pair with the same row of the other image.
    windowed,  ///< Takes each pixel's cost once, and then separable window sums.
    /// For a product of single pixels on a GPU, in one launch for any type and strides. A thread's pixels are
    /// one displacement's step apart, so each value of the other image serves four of its sums.
    by_quads,
};

inline constexpr auto method_names = std::to_array<detail::Named<Method>>({{"direct", Method::direct},
                                                                           {"banded", Method::banded},
                                                                           {"windowed", Method::windowed},
                                                                           {"quads", Method::by_quads}});
inline constexpr auto metric_names = std::to_array<detail::Named<Metric>>(
    {{"any", Metric::either}, {"product", Metric::product}, {"difference", Metric::difference}});

struct Variant {
    using Spec = correlation::Spec;

    Method method = Method::direct;

    // These two limit the problems that the variant takes.
    Metric metric = Metric::either;
    int pitch = 0;  ///< It takes only problems that use every `pitch`-th pixel, or with zero, any.

    // The register tile.
    int tile_x = 1;  ///< Vectors along a row. For `quads`, a block's width in warps of pixels.
    /// Vertical displacements in the forward, or rows in a gradient. Only `banded` has more than one.
    int tile_u = 1;
    int tile_v = 1;  ///< Horizontal displacements. Of the gradients, only `quads` has more than one.
    int tile_c = 1;  ///< A gradient's channels. In the forward of `quads`, the threads that share a sum.

    // A GPU's work-group is a warp along a row, times these two extents.
    int group_y = 1;  ///< Tiles of rows.
    /// Only `banded` and `quads` use this. It counts tiles of vertical displacements, or in a gradient, of
    /// channels.
    int group_z = 1;
    int group_v = 1;  ///< In the forward of `quads`, it also has this many tiles of horizontal displacements.

    int cache_kb = 640;  ///< On a CPU, what a block may keep in the level-2 cache.

    /// The variant declines a problem that would fill less than this percentage of its tiles.
    int min_fill = 0;

    void for_each_knob(auto visit) {
        using detail::Limits;
        visit("method", method, method_names);
        visit("metric", metric, metric_names);
        visit("pitch", pitch, Limits{0, 4});
        visit("tile_x", tile_x, Limits{1, 8});
        visit("tile_u", tile_u, Limits{1, method == Method::banded ? 9 : 1});
        visit("tile_v", tile_v, Limits{1, 16});
        visit("tile_c", tile_c, Limits{1, 16});
        visit("group_y", group_y, Limits{1, 16});
        visit("group_z", group_z, Limits{1, method == Method::banded || method == Method::by_quads ? 16 : 1});
        visit("group_v", group_v, Limits{1, method == Method::by_quads ? 16 : 1});
        visit("cache_kb", cache_kb, Limits{16, 2048});
        visit("min_fill", min_fill, Limits{0, 100});
    }

    [[nodiscard]] std::string objection(const Spec& spec, const detail::TargetInfo& target) const;
    [[nodiscard]] std::string describe() const;
    [[nodiscard]] std::optional<double> microseconds(const Spec& spec, int multiprocessors) const;
};

/// A kernel's output has three axes for its rows: row (phase, index, sub) is
/// `(phase + index * period) * subs + sub`. Rows of one phase are a displacement's step apart, and only meet
/// each other. In a gradient, `sub` counts the rows that a stride skips.
struct RowSplit {
    int64_t period = 1;
    int64_t phases = 1;
    int64_t indices = 1;
    int64_t subs = 1;
};

/// What is the same in all the calls that the launcher makes for one problem, and so can be compiled in.
struct PieceConstants {
    Geometry piece;  ///< The largest piece.
    RowSplit rows;
    bool single_piece;
    bool same_outputs;  ///< Whether each piece has all the outputs, and so the same origin.
};

PieceConstants constants_of(const Variant& variant, const Spec& spec, const detail::TargetInfo& target);

/// The numbers that both kernels take. Below, U and V count the vertical and the horizontal displacements.
template <typename Side>
struct PieceArguments {
    Integers<Side, BasicAxis> x;
    Integers<Side, BasicAxis> y;
    Flag<Side> is_product;
    Real<Side> scale;
    Integer<Side> block_columns;  ///< The width of a CPU's task, in register tiles.
    Integer<Side> block_rows;     ///< The task's height.

    void for_each_field(auto visit) {
        visit("x", x);
        visit("y", y);
        visit("is_product", is_product);
        visit("scale", scale);
        visit("block_columns", block_columns);
        visit("block_rows", block_rows);
    }
};

template <typename Side>
struct ForwardArguments {
    PieceArguments<Side> piece;
    ActivationArguments<Side> activation;
    Input<Side, 3> slopes;  ///< [G, U, V]
    Input<Side, 5> a;       ///< Both images are [N, G, C, H, W].
    Input<Side, 5> b;
    Output<Side, 7> costs;  ///< [N, G, U, V, phase, index, OW]

    void for_each_field(auto visit) {
        visit("", piece);
        visit("", activation);
        visit("slopes", slopes);
        visit("a", a);
        visit("b", b);
        visit("costs", costs);
    }
};

/// Both gradients are one computation, on the image that the gradient is for and the other one.
template <typename Side>
struct BackwardArguments {
    PieceArguments<Side> piece;
    Flag<Side> of_b;
    Flag<Side> accumulate;
    Input<Side, 6> grad;  ///< [N, G, U, V, OH, OW]
    Input<Side, 5> own;   ///< `own`, `other` and `previous` are [N, G, C, H, W].
    Input<Side, 5> other;
    Input<Side, 5> previous;   ///< The earlier pieces' result, if it accumulates.
    Output<Side, 7> gradient;  ///< [N, G, C, phase, index, sub, W]

    void for_each_field(auto visit) {
        visit("", piece);
        visit("of_b", of_b);
        visit("accumulate", accumulate);
        visit("grad", grad);
        visit("own", own);
        visit("other", other);
        visit("previous", previous);
        visit("gradient", gradient);
    }
};

inline constexpr KernelSlot<ForwardArguments> forward_kernel{0};
inline constexpr KernelSlot<BackwardArguments> backward_kernel{0};

}  // namespace saltern::correlation
