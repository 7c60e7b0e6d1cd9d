#pragma once

// These find the tools and sources for compiling, in this program's build folder or installed package.

#include <string>
#include <vector>

#include "autoscheduler/files.h"
#include "saltern/view.h"

namespace saltern::lab {

/// A generator program, such as "repack_x86". In a build it is first brought up to date with its source.
Path generator_program(const std::string& name);

/// The folder that holds runtime/, generators/, schedules/, cmake/ and autoscheduler/emitted/.
Path source_folder();

/// What a user's schedule is compiled and linked with. SALTERN_CXX may name the compiler.
std::string host_compiler();
std::vector<Path> schedule_include_folders();
std::vector<Path> generator_libraries(const Path& generator);

Path cmake_program();
Path halide_runtime_header();

/// The objcopy map that renames a kernel's runtime calls to this program's symbols.
Path symbol_map(Backend backend);

/// The cache of compiled candidates, which is safe to delete.
Path candidates_folder();

}  // namespace saltern::lab
