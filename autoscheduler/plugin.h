#pragma once

#include <array>

#include "autoscheduler/files.h"
#include "saltern/operator.h"

namespace saltern::lab {

/// A compiled candidate, which stays loaded until the process ends.
class Plugin {
public:
    /// The plug-in borrows its repack kernels from the shipped implementation.
    Plugin(const Path& library, const Operator& op, const Implementation& shipped);
    Plugin(const Plugin&) = delete;
    Plugin& operator=(const Plugin&) = delete;
    ~Plugin() = default;

    [[nodiscard]] Table table() const { return Table({&row_, 1}); }

private:
    std::array<std::string, 8> fields_;
    std::vector<int> variant_;
    std::vector<Kernel> kernels_;
    Implementation row_;
};

}  // namespace saltern::lab
