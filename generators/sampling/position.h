#pragma once

// Positions that are data, and the weights of bilinear sampling. Definitions and methods both use these.

#include <Halide.h>

#include "generators/common/definition.h"

namespace saltern::sampling {

/// A place along one axis of an image, in pixels.
struct Position {
    Halide::Expr whole;     ///< An integer. Any position far outside every image has one of two values.
    Halide::Expr fraction;  ///< From 0 to 1, or NaN if the position is.

    /// The weight of the pixel at `whole + step`, for a step of 0 or 1.
    [[nodiscard]] Halide::Expr weight(const Halide::Expr& step) const;

    [[nodiscard]] Position moved(const Halide::Expr& pixels) const { return {whole + pixels, fraction}; }

    /// Where a window of that length starts in an image of that extent, as a kernel's `origins` hold it.
    [[nodiscard]] Halide::Expr origin(const Halide::Expr& window, const Halide::Expr& extent) const;
};

/// Takes any f32, times a power of two that is at most 1. A NaN lies outside every image.
Position position_of(const Halide::Expr& coordinate, const Halide::Expr& scale = 1.0F);

/// Defines `stage` over `axes` to hold both positions, which then refer to it. So a schedule can share the
/// work of finding them.
void hold_in(Halide::Func& stage, const std::vector<Halide::Var>& axes, Position& across, Position& down);

/// Gives something for each of the four pixels around a place: i along x, and j along y.
using AtCorners = std::function<Halide::Expr(int i, int j)>;

Halide::Expr bilinear(const Position& across, const Position& down, const AtCorners& pixel);

/// The derivatives of `bilinear`. At a whole position, each is the difference towards the next higher pixel.
struct Slopes {
    Halide::Expr down;
    Halide::Expr across;
};

Slopes bilinear_slopes(const Position& across, const Position& down, const AtCorners& pixel);

/// For a definition, whose image has the axes (x, y, others...) and no border.
Halide::Expr pixel_or_zero(const generators::Tensor& image, const Halide::Expr& x, const Halide::Expr& y,
                           std::vector<Halide::Expr> others);

}  // namespace saltern::sampling
