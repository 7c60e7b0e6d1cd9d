#pragma once

#include <array>

#include "autoscheduler/files.h"
#include "saltern/implementation.h"

namespace saltern::lab {

/// A compiled candidate, loaded into this process for good.
class Plugin {
public:
    /// `stock` lends it the repack kernels.
    Plugin(const Path& library, const Table& stock);
    Plugin(const Plugin&) = delete;
    Plugin& operator=(const Plugin&) = delete;
    ~Plugin() = default;

    [[nodiscard]] Table table() const { return Table({&row_, 1}); }

private:
    std::array<std::string, 7> fields_;
    std::vector<Kernel> kernels_;
    Implementation row_;
};

}  // namespace saltern::lab
