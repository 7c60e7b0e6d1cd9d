#pragma once

// Given an index that permutes a vector's lanes, Halide may load several strided vectors and interleave them.
// This asks for one shuffle instead.

#include <Halide.h>

namespace saltern::generators {

/// Gives each lane the f32 value of the lane `turn` further on, going round within its group of that many.
/// The value must be vectorised by whole groups, and the turn unrolled.
Halide::Expr turned_lanes(const Halide::Expr& value, int group, const Halide::Expr& turn);

/// Lowers the pipeline's `turned_lanes`.
void add_lane_shuffles(Halide::Pipeline& pipeline);

}  // namespace saltern::generators
