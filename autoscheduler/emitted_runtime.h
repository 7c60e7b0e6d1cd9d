#pragma once

#include "autoscheduler/emitted_folder.h"
#include "saltern/operator.h"

namespace saltern::lab {

/// The part of Saltern's runtime that an operator needs on a back end, as the files of an emitted launcher/.
///
/// Users compile launcher/*.cpp with no include path, and a quoted include is then only looked for beside the
/// file that has it. So every file is copied into that one folder, and each path that files are included by
/// gets a header of one line that leads there.
Contents runtime_sources(const Operator& op, Backend backend);

}  // namespace saltern::lab
