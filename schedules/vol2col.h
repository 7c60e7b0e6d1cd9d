#pragma once

// A generator program links the recipe and the loop nest in common/ for a CPU or for a GPU.

#include "generators/common/prefetch.h"
#include "generators/vol2col/stages.h"
#include "runtime/problem/targets.h"

namespace saltern::vol2col {

/// What a CPU's task covers of y, z, i and j. It takes whole rows.
using Task = std::array<Expr, 4>;

/// For any type.
std::string_view stock_recipe(const detail::TargetInfo& target);

generators::Prefetches schedule(Stages& stages, const Recipe& recipe, const Task& task,
                                const detail::TargetInfo& target);

}  // namespace saltern::vol2col
