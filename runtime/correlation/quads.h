#pragma once

// The part of the contract that is the `quads` method's own.

#include "runtime/contract/arguments.h"
#include "runtime/contract/division.h"
#include "runtime/correlation/spec.h"

namespace saltern::correlation {
struct Variant;
}

namespace saltern::correlation::quads {

inline constexpr int quad = 4;
inline constexpr int warp = 32;  ///< A work-group has whole ones, and a block's rows are whole ones wide.

/// What a work-group covers. Its pixels are those of one phase, a displacement's step apart.
struct Block {
    Block(const Variant& variant, Pass pass);

    int width;
    int height;
    int tile_v;     ///< A thread's horizontal displacements.
    int columns_v;  ///< The block's horizontal displacements, and its vertical ones.
    int rows_u;
    int span;      ///< The width of the other image that it meets, in whole quads.
    int channels;  ///< A gradient's, or those that the forward stages at a time.
    int sharers;   ///< The threads that share a sum, each with some of its channels.
    int threads;
};

/// Along an axis, a block's pixel i of phase p is `p + i * period` in the result. With displacement d it
/// meets
///
///     the other image at   other_first + p * stride + (i + d) * step
///     in the forward, a at own_first + p * stride + i * step
///     in a gradient, grad at   (p + lead) / grad_stride + own_first + (i + d * shear) * step / grad_stride
///
/// A gradient's phase is all zeros unless that division is exact.
template <typename Number>
struct BasicTiledAxis {
    Number input;
    Number output;
    Number count;
    Number stride;
    Number step;
    Number period;
    Number own_first;
    Number other_first;

    Divisor<Number> grad_stride;
    Number grad_step;  ///< This is `step / grad_stride`.
    Number lead;
    Number shear;

    Divisor<Number> phases;
    Divisor<Number> pixel_tiles;
    Divisor<Number> displacement_tiles;

    void for_each_field(auto visit) {
        visit("input", input);
        visit("output", output);
        visit("count", count);
        visit("stride", stride);
        visit("step", step);
        visit("period", period);
        visit("own_first", own_first);
        visit("other_first", other_first);
        visit("grad_stride", grad_stride);
        visit("grad_step", grad_step);
        visit("lead", lead);
        visit("shear", shear);
        visit("phases", phases);
        visit("pixel_tiles", pixel_tiles);
        visit("displacement_tiles", displacement_tiles);
    }
};

template <typename Number>
struct BasicGrid {
    BasicTiledAxis<Number> x;
    BasicTiledAxis<Number> y;
    Number channels;
    Divisor<Number> channel_tiles;  ///< The forward's are slices of one sum.
    Divisor<Number> groups;
    Number blocks;

    void for_each_field(auto visit) {
        visit("x", x);
        visit("y", y);
        visit("channels", channels);
        visit("channel_tiles", channel_tiles);
        visit("groups", groups);
        visit("blocks", blocks);
    }
};

using Grid = BasicGrid<int64_t>;

Grid grid_of(const Spec& spec, const Block& block);

/// Why the method cannot take the problem with that variant, or nothing.
const char* objection_to(const Variant& variant, const Spec& spec);

double microseconds_for(const Variant& variant, const Spec& spec, int multiprocessors);

template <typename Side>
struct Settings {
    Integers<Side, BasicGrid> grid;
    Real<Side> scale;
    Flag<Side> is_bf16;
    Flag<Side> channels_last;  ///< It only says which way adjacent threads run through the tensors.

    void for_each_field(auto visit) {
        visit("", grid);
        visit("scale", scale);
        visit("is_bf16", is_bf16);
        visit("channels_last", channels_last);
    }
};

template <typename Side>
struct ForwardArguments {
    Settings<Side> settings;
    ActivationArguments<Side> activation;
    StridedInput<Side, 3> slopes;  ///< The tensors have the same axes as for the other methods.
    StridedInput<Side, 5> a;
    StridedInput<Side, 5> b;
    StridedOutput<Side, 6> costs;

    void for_each_field(auto visit) {
        visit("", settings);
        visit("", activation);
        visit("slopes", slopes);
        visit("a", a);
        visit("b", b);
        visit("costs", costs);
    }
};

/// For b's gradient, the displacements are reversed.
template <typename Side>
struct BackwardArguments {
    Settings<Side> settings;
    StridedInput<Side, 6> grad;
    StridedInput<Side, 5> other;
    StridedOutput<Side, 5> gradient;

    void for_each_field(auto visit) {
        visit("", settings);
        visit("grad", grad);
        visit("other", other);
        visit("gradient", gradient);
    }
};

inline constexpr KernelWidths<ForwardArguments> forward_kernel{0};
inline constexpr KernelWidths<BackwardArguments> backward_kernel{0};

}  // namespace saltern::correlation::quads
