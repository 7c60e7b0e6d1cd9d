#pragma once

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "autoscheduler/output_files.h"
#include "runtime/problem/text.h"

namespace saltern::lab {

/// Refuses a file that is larger than the limit, and a pipe once it has delivered that much.
inline std::string read_file(const Path& path, size_t most_mib = 64) {
    std::ifstream file(path, std::ios::binary);
    std::error_code not_regular;
    const uintmax_t stated = std::filesystem::file_size(path, not_regular);
    std::string text;
    for (std::array<char, 1 << 16> chunk{}; file.read(chunk.data(), chunk.size()).gcount() > 0;) {
        text.append(chunk.data(), file.gcount());
        if ((not_regular ? text.size() : stated) > most_mib << 20) {
            detail::refuse("cannot read ", path.string(), ": it is past the limit of ", most_mib, " MiB");
        }
    }
    if (!file.eof()) {
        detail::refuse("cannot read ", path.string(), ": ", std::strerror(errno));
    }
    return text;
}

/// Reads a file that a user has typed, without its byte order mark.
inline std::string read_text(const Path& path, size_t most_mib) {
    const std::string text = read_file(path, most_mib);
    if (text.find('\0') != std::string::npos) {
        detail::refuse(path.string(), " is not UTF-8 text; if it is UTF-16, save it again as UTF-8");
    }
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

/// The text with every `before` replaced.
inline std::string replaced(std::string text, std::string_view before, std::string_view after) {
    for (size_t at = 0; (at = text.find(before, at)) != std::string::npos; at += after.size()) {
        text.replace(at, before.size(), after);
    }
    return text;
}

inline Path this_program() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

}  // namespace saltern::lab
