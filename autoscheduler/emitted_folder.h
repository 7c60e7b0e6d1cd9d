#pragma once

// Writing into a folder that may also hold the user's own files.

#include <map>
#include <string>

#include "autoscheduler/drafts.h"

namespace saltern::lab {

/// Each file's content, by its path within the folder.
using Contents = std::map<std::string, std::string>;

/// Writes them all or none, with a list of what was written. A file is only replaced, or removed when it is
/// no longer needed, if an earlier list shows that it was emitted and has not been changed since.
void write_emitted(const Path& folder, const Contents& contents);

}  // namespace saltern::lab
