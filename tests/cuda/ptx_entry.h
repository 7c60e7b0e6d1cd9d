#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace saltern::test {

/// What a kernel does with one of its parameters.
struct Parameter {
    bool is_address = false;
    bool is_stored_to = false;
    bool is_cached_as_read_only = false;
};

/// Follows each parameter through the registers that are computed from it. Returns nothing if the module
/// has no such entry.
std::optional<std::vector<Parameter>> parameters_of(const std::string& ptx, std::string_view entry);

}  // namespace saltern::test
