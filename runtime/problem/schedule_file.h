#pragma once

// A saved schedule starts with comments of the form `// name: value`.

#include <string>
#include <string_view>

#include "runtime/problem/text.h"

namespace saltern::detail {

/// Returns the field's value, or nothing if the schedule has no such comment.
inline std::string schedule_field(std::string_view schedule, std::string_view name) {
    const std::string label = concat("// ", name, ": ");
    const size_t at = schedule.find(label);
    const std::string_view rest = at == std::string_view::npos ? "" : schedule.substr(at + label.size());
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    return std::string(line.substr(0, line.find_last_not_of(" \t") + 1));
}

}  // namespace saltern::detail
