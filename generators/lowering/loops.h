#pragma once

// Scheduling steps that Halide's own directives refuse, or would compile badly. Each has a test in
// tests/lowering that fails once Halide no longer needs it.

#include <Halide.h>

#include <vector>

namespace saltern::generators {

/// Makes one loop, `fused`, of these adjacent outermost loops. After Halide's own `fuse`, bounds inference
/// loses track of the loops that went into it, and a producer inside gets storage for all of them.
///
/// Returns the level just inside the fused loop. A ring buffer must be stored there: any further out, Halide
/// would slide it over single iterations and then not fold it.
Halide::Var fuse_loops(Halide::Stage stage, const std::vector<Halide::Var>& loops, const Halide::Var& fused);

/// The first update of a Func that scatters, and never to one element twice. Halide cannot prove that, and so
/// refuses to reorder its loops. This lets them run in any order, or at once.
Halide::Stage scatter_of(Halide::Func target);

/// Names a work-group's loop over slices, in which it stages a slice in local memory and then uses it. Each
/// thread will load its share of the next slice into registers while this one is used. Halide has no such
/// directive: its `async` needs threads of the host. The staging must be unrolled. (fetch_ahead.cpp)
Halide::RVar fetching_ahead();

/// Halide shifts a loop's last tile inwards, so two tasks may write one element, and with fused multiply-adds
/// they may round it differently. This guards such splits instead. It refuses a schedule that adds to one sum
/// from several threads, needs Halide's own threads or cache, or has a name that Halide confuses.
/// (repeatable.cpp)
void make_repeatable(const Halide::Pipeline& pipeline);

}  // namespace saltern::generators
