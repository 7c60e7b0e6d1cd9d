#pragma once

// Finding the line of a user's schedule that an error is about.

#include <string>

#include "autoscheduler/drafts.h"

namespace saltern::lab {

/// The C++ compiler's first error, starting with its place in the file. Empty if the messages hold none.
std::string first_compiler_error(const std::string& messages, const std::string& file);

/// The line of `source` that made the innermost of these calls, or zero. The addresses are in `program`.
int line_of_call(const std::string& addresses, const Path& program, const Path& source);

/// Halide finds some errors only when it lowers the whole pipeline, long after the directive was called. Its
/// message then names a stage, and this picks the line of that stage's schedule that shares most with it.
/// Returns zero if the message names no stage.
int line_about(const std::string& message, const std::string& text);

}  // namespace saltern::lab
