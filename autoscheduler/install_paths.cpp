#include "autoscheduler/install_paths.h"

#include <cstdlib>

#include "autoscheduler/process.h"

namespace saltern::lab {
namespace {

using detail::concat;

Path prefix() {
    return this_program().parent_path().parent_path();
}

bool in_a_build() {
    return std::filesystem::exists(prefix() / "cmake_install.cmake");
}

/// Another project's build folder may hold Saltern's.
Path top_build() {
    return (prefix() / SALTERN_TOP_BUILD).lexically_normal();
}

Path halide_headers() {
    return in_a_build() ? Path(SALTERN_HALIDE_HEADERS) : source_folder() / "halide";
}

}  // namespace

Path generator_program(const std::string& name) {
    const std::string target = concat("saltern_", name, "_generator");
    if (in_a_build()) {
        // Two builds at once in one folder would corrupt it, so one that runs this program says so.
        if (std::getenv("SALTERN_RUN_BY_BUILD") == nullptr) {
            output_of({"flock", top_build(), cmake_program(), "--build", top_build(), "--target", target});
        }
        return prefix() / "libexec" / target;
    }
    Path program = prefix() / "libexec/saltern" / target;
    if (!std::filesystem::exists(program)) {
        detail::fail(ErrorKind::unsupported, "compiling needs ", program.string(),
                     ": run the program in the bin of a build folder or of an installed package");
    }
    return program;
}

Path source_folder() {
    return in_a_build() ? Path(SALTERN_SOURCE) : prefix() / "share/saltern";
}

std::string host_compiler() {
    const char* named = std::getenv("SALTERN_CXX");
    return named != nullptr && *named != '\0' ? named : "c++";
}

std::vector<Path> schedule_include_folders() {
    return {source_folder(), source_folder() / "generators/include", source_folder() / "runtime/include",
            halide_headers()};
}

std::vector<Path> generator_libraries(const Path& generator) {
    const Path halide = SALTERN_HALIDE_LIBRARY;
    return {generator.parent_path() / concat("lib", generator.filename().string(), ".so"),
            in_a_build() ? halide : generator.parent_path() / halide.filename()};
}

Path cmake_program() {
    return in_a_build() ? SALTERN_CMAKE : "cmake";
}

Path halide_runtime_header() {
    return halide_headers() / "HalideRuntime.h";
}

Path symbol_map(Backend backend) {
    return (in_a_build() ? prefix() / "runtime" : source_folder() / "halide") /
           concat("halide_runtime.", name_of(backend), ".map");
}

Path candidates_folder() {
    if (in_a_build()) {
        return prefix() / "candidates";
    }
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') {
        return Path(cache) / "saltern";
    }
    const char* home = std::getenv("HOME");
    if (home == nullptr) {
        detail::refuse("compiled candidates need a folder: set XDG_CACHE_HOME or HOME");
    }
    return Path(home) / ".cache/saltern";
}

}  // namespace saltern::lab
