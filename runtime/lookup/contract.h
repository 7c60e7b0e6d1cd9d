#pragma once

// What the look-up's generator and its launchers agree on. All of a pixel's samples on one level share their
// fractions, so they need only the dot products with one window of b. Those are the window's cells, and
// runtime/sampling/contract.h has most of the kernels for them.

#include "runtime/contract/division.h"
#include "runtime/contract/variant.h"
#include "runtime/lookup/spec.h"
#include "runtime/sampling/contract.h"

namespace saltern::lookup {

enum class Method { windows };
inline constexpr auto method_names = std::to_array<detail::Named<Method>>({{"windows", Method::windows}});

struct Variant {
    using Spec = lookup::Spec;

    Method method = Method::windows;
    int tile_width =
        4;  ///< A CPU multiplies this tile of a's pixels by the box of b that holds their windows.
    int tile_height = 4;
    int positions = 1;  ///< The pixels of that box in a register tile.
    int channels = 1;   ///< See `sampling::Tiles`.
    int warps = 1;

    void for_each_knob(auto visit) {
        visit("method", method, method_names);
        visit("tile_width", tile_width, detail::Limits{2, 16});
        visit("tile_height", tile_height, detail::Limits{1, 8});
        visit("positions", positions, detail::Limits{1, 16});
        visit("channels", channels, detail::Limits{1, 16});
        visit("warps", warps, detail::Limits{1, 16});
    }

    // NOLINTNEXTLINE(modernize-use-string-view): every family's variant has this signature.
    [[nodiscard]] static std::string describe() { return "every problem"; }
    [[nodiscard]] std::string objection(const Spec& /*spec*/, const detail::TargetInfo& target) const {
        return target.backend == Backend::cpu && tile_width * tile_height % target.lanes != 0
                   ? detail::concat("a tile's pixels must fill whole vectors of ", target.lanes)
                   : "";
    }

    [[nodiscard]] sampling::Tiles tiles() const { return {channels, warps}; }
};

/// Where a piece's pixels look on one level.
template <typename Side>
struct Aim {
    Integers<Side, Size> window;  ///< One that is a single row lies in its pixel's own row.
    Integer<Side> first_row;      ///< The piece's.
    Real<Side> scale;             ///< From b's pixels to the level's.
    Input<Side, 4> coords;        ///< [n, x and y, y, x]

    void for_each_field(auto visit) {
        visit("window", window);
        visit("first_row", first_row);
        visit("scale", scale);
        visit("coords", coords);
    }
};

template <typename Side>
struct LocateArguments {
    Integers<Side, Size> level;
    Aim<Side> aim;
    Output<Side, 5> origins;

    void for_each_field(auto visit) {
        visit("level", level);
        visit("", aim);
        visit("origins", origins);
    }
};

/// Goes from cells to samples, which are [n, u, v, y, x]. The gradient goes the other way.
template <int from_rank, int to_rank>
struct Interpolation {
    template <typename Side>
    struct Arguments {
        Real<Side> gain;
        Aim<Side> aim;
        Input<Side, from_rank> source;
        Output<Side, to_rank> result;

        void for_each_field(auto visit) {
            visit("gain", gain);
            visit("", aim);
            visit("source", source);
            visit("result", result);
        }
    };
};

using ToSamples = Interpolation<6, 5>;
using ToCells = Interpolation<5, 6>;

/// Both levels are images without their borders.
template <typename Side>
struct PoolArguments {
    Integer<Side> rows;  ///< How many of the fine level's become one of the coarse level's.
    Input<Side, 5> fine;
    Output<Side, 5> coarse;

    void for_each_field(auto visit) {
        visit("rows", rows);
        visit("fine", fine);
        visit("coarse", coarse);
    }
};

/// Adds the coarse level's gradient to the part of the fine one's that was pooled.
template <typename Side>
struct UnpoolArguments {
    Integer<Side> rows;
    Input<Side, 5> coarse;
    Input<Side, 5> earlier;  ///< The output itself.
    Output<Side, 5> fine;

    void for_each_field(auto visit) {
        visit("rows", rows);
        visit("coarse", coarse);
        visit("earlier", earlier);
        visit("fine", fine);
    }
};

/// A tile's cells, picked from one matrix product of its pixels with a box of the level. Those outside the
/// box are zero.
template <typename Side>
struct BoxArguments {
    Integer<Side> left;  ///< The box's origin.
    Integer<Side> top;
    Integers<Side, Divisor> row_of_the_box;
    Input<Side, 3> origins;  ///< [left and top, y, x]
    Input<Side, 3> tile;     ///< [c, y, x]
    Input<Side, 3> box;      ///< [Y, X, c]
    Output<Side, 4> cells;   ///< [j, i, y, x]

    void for_each_field(auto visit) {
        visit("left", left);
        visit("top", top);
        visit("row", row_of_the_box);
        visit("origins", origins);
        visit("tile", tile);
        visit("box", box);
        visit("cells", cells);
    }
};

inline constexpr KernelSlot<LocateArguments> locate_kernel{0};
inline constexpr KernelSlot<ToSamples::Arguments> to_samples_kernel{1};
inline constexpr KernelSlot<ToCells::Arguments> to_cells_kernel{2};
inline constexpr KernelSlot<PoolArguments> pool_kernel{3};
inline constexpr KernelSlot<UnpoolArguments> unpool_kernel{4};
inline constexpr KernelSlot<BoxArguments> box_kernel{5};  ///< Only a CPU has this.

constexpr sampling::Slots sampling_slots(Backend backend) {
    return {(backend == Backend::cpu ? box_kernel.index : unpool_kernel.index) + 1};
}

}  // namespace saltern::lookup
