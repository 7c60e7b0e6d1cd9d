#pragma once

// A generator program is an empty file linked with a shared library. A user's schedule takes the empty file's
// place, so each function that it defines stands in for the library's own.

#include <Halide.h>

#include "runtime/problem/targets.h"

namespace saltern::generators {

/// Whether this program has a user's `saltern::schedule`.
bool has_user_schedule();

void apply_user_schedule(const Halide::Pipeline& pipeline, const detail::TargetInfo& target);

/// From now on each of Halide's errors notes where it was raised.
void note_where_errors_arise();

/// The calls in this program's own code that led to the last error, innermost first, as addr2line takes them.
std::vector<uintptr_t> calls_before_error();

}  // namespace saltern::generators
