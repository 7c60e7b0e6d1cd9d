#pragma once

// An object file of kernels, and a header with their table rows. They are written together, so that a row
// cannot disagree with its code.

#include <filesystem>

#include "generators/common/kernel_generator.h"
#include "runtime/problem/targets.h"

namespace saltern::generators {

/// Calls of one of a row's kernels that agree in some of their arguments.
struct KnownCalls {
    size_t slot;
    KnownArguments arguments;
};

/// An `Implementation` whose kernels are yet to be compiled.
struct RowSource {
    std::string name;
    std::string pass;
    std::vector<KernelSource> kernels;
    std::string problem = {};
    std::string like = {};
    std::string origin = "manual";

    // Only a method's row has these.
    std::string recipe = {};
    std::vector<int> variant = {};
    int tile_sums = 0;  ///< If it is for one problem, and its family counts them.
    std::vector<KnownCalls> calls =
        {};  ///< Each gets a version of its kernel, with those arguments as constants.

    std::string definition = {};  ///< The operator's name, if the row is its definition.

    /// Applies a schedule that is not one of Saltern's hand-written ones, and so is also made repeatable.
    std::function<void(const Halide::Pipeline&)> schedule = {};
};

struct ObjectFile {
    std::filesystem::path path;  ///< It has no extension, and its file name goes into the symbols' names.
    std::string system;          ///< Halide's name for the system that links the code, as in "x86-64-linux".
    const detail::TargetInfo* target = nullptr;
    std::string repack = {};  ///< The name of the object file that holds the repack kernels.
    bool listings = false;
    bool html = false;
    bool profile = false;

    [[nodiscard]] std::string file(const char* extension) const { return path.string() + extension; }
    [[nodiscard]] Halide::Target halide_target() const;

    void write(const std::vector<RowSource>& rows) const;
};

void write_file(const std::string& path, std::string_view text);

}  // namespace saltern::generators
