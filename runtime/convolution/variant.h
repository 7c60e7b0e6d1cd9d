#pragma once

// How a row of convolution's kernels is made, and from that, which problems it takes and in which form.

#include "runtime/contract/variant.h"
#include "runtime/convolution/spec.h"
#include "runtime/convolution/winograd/tile_shapes.h"
#include "runtime/problem/targets.h"

namespace saltern::convolution {

/// The first three multiply with the kernel that sweep.h describes. The others are for GPUs: see
/// grid/product.h.
enum class Method {
    product,    ///< A matrix product of pixels and weights, or of their Winograd transforms where that pays.
    depthwise,  ///< Each column is a group, with source channels of its own.
    winograd,   ///< The same as `product`, for Winograd's own operators.
    blocked,    ///< A work-group stages slices of both matrices in local memory.
    direct,     ///< For groups with few channels. Each thread sums straight from the tensors.
};

/// How a plain sum fills its lanes, and how a scatter avoids multiplying the zeros between its strides. A row
/// has the kernels for all its method's forms, so a plan chooses among them.
enum class Form {
    cheapest,
    phases,       ///< Outputs a stride apart share their taps, so each such phase is a small convolution.
    folded,       ///< A row's phases lie side by side in memory, and become more columns.
    overlap_add,  ///< Each input pixel times all the weights, then the sum of the patches that overlap.
    sliding,      ///< Depthwise on a CPU: phases by the kernel that sliding.h describes.
};

inline constexpr auto method_names = std::to_array<detail::Named<Method>>({{"product", Method::product},
                                                                           {"depthwise", Method::depthwise},
                                                                           {"winograd", Method::winograd},
                                                                           {"blocked", Method::blocked},
                                                                           {"direct", Method::direct}});
inline constexpr auto form_names = std::to_array<detail::Named<Form>>({{"cheapest", Form::cheapest},
                                                                       {"phases", Form::phases},
                                                                       {"folded", Form::folded},
                                                                       {"overlap_add", Form::overlap_add},
                                                                       {"sliding", Form::sliding}});
inline constexpr auto tile_names = [] {
    std::array<detail::Named<int>, 2 + winograd::tile_shapes.size()> names = {
        {{"any", any_tile}, {"none", no_tile}}};
    std::ranges::transform(winograd::tile_shapes, names.begin() + 2, [](const winograd::TileShape& shape) {
        return detail::Named<int>{shape.name, shape.id};
    });
    return names;
}();

struct Variant {
    using Spec = convolution::Spec;

    Method method = Method::product;
    Form form = Form::cheapest;
    int winograd_tile = any_tile;

    // The sweep's register tile, which recipes call tile_n and tile_m after GEMM's N and M.
    int vectors = 1;  ///< The tile's width, in vectors of columns. In a grid, it counts a thread's columns.
    int pixels = 1;

    int group_y = 1;  ///< A GPU's work-group is a warp of columns by this many tiles.
    /// On a CPU, what a task may keep in the level-2 cache. A ready-made row's value is for a cache of 1 MiB,
    /// and is scaled to the machine's.
    int cache_kb = 768;

    /// The variant declines a problem that would fill less than this percentage of its tiles.
    int min_fill = 0;

    int parts = 0;  ///< How many parts a grid splits each sum into, or zero for the cheapest number.

    void for_each_knob(auto visit) {
        using detail::Limits;
        visit("method", method, method_names);
        visit("tile_n", vectors, Limits{1, 8});
        visit("tile_m", pixels, Limits{1, 16});
        visit("group_y", group_y, Limits{1, 16});
        visit("cache_kb", cache_kb, Limits{32, 2048});
        visit("min_fill", min_fill, Limits{0, 100});
        visit("form", form, form_names);
        visit("tile", winograd_tile, tile_names);
        visit("parts", parts, Limits{0, 1024});
    }

    [[nodiscard]] std::string objection(const Spec& spec, const detail::TargetInfo& target) const;
    [[nodiscard]] std::string describe() const;
    [[nodiscard]] std::optional<double> microseconds(const Spec& spec, int multiprocessors) const;

    [[nodiscard]] bool is_grid() const { return method == Method::blocked || method == Method::direct; }

    /// The Winograd tiles that its row has transforms for.
    [[nodiscard]] std::span<const winograd::TileShape> tile_shapes(const detail::TargetInfo& target) const;
};

/// The matrix products that a variant makes of a problem.
struct GemmShape {
    Form form;        ///< This is never `cheapest`. A pass that is not a scatter has one phase.
    int64_t groups;   ///< The number of separate products.
    int64_t depth;    ///< The source channels that each sums over.
    int64_t columns;  ///< The results that each gives for a pixel.
    int64_t width;    ///< The columns of a panel, which is as wide as a tile.

    [[nodiscard]] int64_t panels() const { return detail::ceil_div(columns, width); }
};

/// A gather in the overlap-add form is that of `spec.mirrored()`.
GemmShape gemm_shape(const Variant& variant, const Spec& spec, const detail::TargetInfo& target);

}  // namespace saltern::convolution
