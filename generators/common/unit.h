#pragma once

// A unit is one object file of implementations, and a header with their table rows. They are written
// together, so that a row cannot disagree with its code.

#include <filesystem>

#include "generators/common/family.h"

namespace saltern::generators {

struct Unit {
    std::filesystem::path path;  ///< Without an extension. Its last part names the symbols.
    std::string system;          ///< Halide's name for what links it, as in "x86-64-linux".
    const TargetInfo* target = nullptr;
    std::string repack = {};  ///< The name of the unit that holds the repack kernels.
    bool listings = false;
    bool html = false;
    bool profile = false;

    [[nodiscard]] std::string file(const char* extension) const { return path.string() + extension; }
    [[nodiscard]] Halide::Target halide_target() const;

    void write(const std::vector<Blueprint>& rows) const;
};

void write_file(const std::string& path, std::string_view text);

}  // namespace saltern::generators
