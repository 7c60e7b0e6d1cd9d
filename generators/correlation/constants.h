#pragma once

// Which of a kernel's numbers are compiled in: those that its variant settles, and those of its one problem.

#include "generators/common/family.h"
#include "generators/correlation/stages.h"

namespace saltern::correlation {

using Request = generators::Request<Variant>;

/// `channels` is the number of channels in the kernel's images.
Shape shape_for(const Request& request, const PieceArguments<generators::InGenerator>& piece,
                const Expr& channels);

/// Whether the kernel is for one problem, and that is not cut into pieces.
bool is_whole(const Request& request);

/// Makes the extents of the kernel's output constants, if the request `is_whole`.
void fix_output_extents(const Request& request, const Func& output);

}  // namespace saltern::correlation
