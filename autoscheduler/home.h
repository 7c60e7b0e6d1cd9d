#pragma once

// Where this program finds what it compiles with: in the build folder that it is in, or in its installed
// package.

#include <string>

#include "autoscheduler/files.h"
#include "saltern/view.h"

namespace saltern::lab {

/// A generator program, such as "repack_x86". In a build it is first brought up to date with its source.
Path generator_program(const std::string& name);

/// Holds runtime/, cmake/ and autoscheduler/emitted/.
Path source_folder();

Path cmake_program();
Path halide_runtime_header();

/// For objcopy: the names that kernels call in this program.
Path symbol_map(Backend backend);

/// Compiled candidates, which may be deleted.
Path candidates_folder();

}  // namespace saltern::lab
