#pragma once

// What LRN's generator and its launcher agree on: the variant, and the kernels' arguments.

#include "runtime/contract/arguments.h"
#include "runtime/contract/variant.h"
#include "runtime/lrn/spec.h"
#include "runtime/problem/targets.h"

namespace saltern::lrn {

/// The kernels' tensors are [n, w, z, y, x], where w is simply a fourth axis. The launcher orders a layout's
/// axes so that the window lies along the innermost of those, and never along n.
inline constexpr int kernel_rank = 5;
inline constexpr int window_rank = 4;

/// Holds a value for each of x, y, z and w, in that order.
template <typename Number>
using PerAxis = std::array<Number, window_rank>;

template <typename Number>
using Window = PerAxis<BasicReach<Number>>;

/// Both methods sum over a sliding window, and differ in where that reads.
enum class Method {
    fused,   ///< Sums read x itself.
    staged,  ///< A CPU's task first copies x as f32, in the order of its channels and with zeros around it.
};

/// The kernel axes that a window may lie along. Each costs a loop, and along x, unaligned loads.
enum class Along { any, x, y, xy };

inline constexpr auto method_names =
    std::to_array<detail::Named<Method>>({{"fused", Method::fused}, {"staged", Method::staged}});
inline constexpr auto along_names = std::to_array<detail::Named<Along>>(
    {{"any", Along::any}, {"x", Along::x}, {"y", Along::y}, {"xy", Along::xy}});
inline constexpr auto block_names = std::to_array<detail::Named<int>>({{"0", 0}, {"8", 8}, {"16", 16}});

struct Variant {
    using Spec = lrn::Spec;

    Method method = Method::fused;

    // These four limit the problems that the variant takes.
    Along along = Along::any;
    int block = 0;                  ///< The channels in a block, for windows that cross those.
    int size = 0;                   ///< An odd window size that is compiled in, or zero for any.
    DataType type = DataType::f32;  ///< An f32 kernel takes the other types through converted copies.

    int tile_y = 1;     ///< The rows of a register tile, which is a CPU's vector or a GPU's thread wide.
    int cache_kb = 16;  ///< The size to aim at for each stage of a CPU's task.
    int group_y = 1;    ///< The rows of a GPU's work-group.

    void for_each_knob(auto visit) {
        visit("method", method, method_names);
        visit("along", along, along_names);
        visit("block", block, block_names);
        visit("size", size, detail::Limits{0, 15});
        visit("dtype", type, detail::storage_type_names);
        visit("tile_y", tile_y, detail::Limits{1, 16});
        visit("cache_kb", cache_kb, detail::Limits{2, 256});
        visit("group_y", group_y, detail::Limits{1, 16});
    }

    [[nodiscard]] std::string objection(const Spec& spec, const detail::TargetInfo& target) const;
    [[nodiscard]] std::string describe() const;

    [[nodiscard]] bool has_window(int axis) const {
        return along == Along::any || (axis == 0 && along != Along::y) || (axis == 1 && along != Along::x);
    }

    /// Whether a row's pixels and channels are joined into the one axis x, so that the window's taps lie
    /// a pixel apart along it.
    [[nodiscard]] bool flattens(const Spec& spec) const {
        return along == Along::xy && spec.region == LrnRegion::within && spec.channels_innermost();
    }

    /// A vector lies within one block of channels.
    [[nodiscard]] int lanes(const detail::TargetInfo& target) const {
        return block != 0 ? std::min(block, target.lanes) : target.lanes;
    }

    /// The problem's window along each kernel axis.
    [[nodiscard]] Window<int64_t> window(const Spec& spec) const;
};

/// The extent of each kernel axis that the window lies along, and zero for the others. Where windows cross
/// blocks, x counts channels.
PerAxis<int64_t> window_extents(const Spec& spec);

/// The numbers that both kernels take.
template <typename Side>
struct Normalisation {
    Integers<Side, Window> window;
    Integers<Side, PerAxis> task;  ///< The extents that a CPU's task covers.
    Integer<Side> width;           ///< The extent along x, without a block's surplus lanes.
    Integer<Side> pitch;           ///< The distance between the window's taps along x.
    Real<Side> scale;
    Real<Side> beta;
    Real<Side> k;

    void for_each_field(auto visit) {
        visit("window", window);
        visit("task", task);
        visit("width", width);
        visit("pitch", pitch);
        visit("scale", scale);
        visit("beta", beta);
        visit("k", k);
    }
};

template <typename Side>
struct ForwardArguments {
    Normalisation<Side> lrn;
    Flag<Side> gives_omega;  ///< The result is then the workspace, and not y.
    Input<Side, kernel_rank> input;
    Output<Side, kernel_rank> result;

    void for_each_field(auto visit) {
        visit("", lrn);
        visit("gives_omega", gives_omega);
        visit("input", input);
        visit("result", result);
    }
};

template <typename Side>
struct BackwardArguments {
    Normalisation<Side> lrn;
    Input<Side, kernel_rank> input;
    Input<Side, kernel_rank> grad;
    Output<Side, kernel_rank> result;

    void for_each_field(auto visit) {
        visit("", lrn);
        visit("input", input);
        visit("grad", grad);
        visit("result", result);
    }
};

inline constexpr KernelSlot<ForwardArguments> forward_kernel{0};
inline constexpr KernelSlot<BackwardArguments> backward_kernel{0};

}  // namespace saltern::lrn
