#pragma once

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "autoscheduler/output_file.h"
#include "runtime/problem/text.h"

namespace saltern::lab {

using Path = std::filesystem::path;

/// Past the limit a file is refused by its size, and a pipe once it has given that much.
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

/// Whole or not at all.
inline void write_file(const Path& path, std::string_view text) {
    OutputFile file(path);
    file.stream() << text;
    file.close();
    file.commit();
}

inline Path this_program() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

/// A folder to fill beside its place. It is moved there by `commit`, or else removed.
class DraftFolder {
public:
    explicit DraftFolder(Path place) : place_(std::move(place)) {
        std::error_code error;
        std::filesystem::create_directories(place_.parent_path(), error);
        std::string pattern = place_.string() + ".XXXXXX";
        if (mkdtemp(pattern.data()) == nullptr) {
            detail::refuse("cannot write ", place_.string(), ": ", std::strerror(errno));
        }
        draft_ = pattern;
    }
    DraftFolder(const DraftFolder&) = delete;
    DraftFolder& operator=(const DraftFolder&) = delete;

    ~DraftFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(draft_, ignored);
    }

    Path operator/(const Path& name) const { return draft_ / name; }

    /// Files of the same names are replaced, and others are left.
    void commit() const {
        std::filesystem::create_directories(place_);
        for (const auto& entry : std::filesystem::recursive_directory_iterator(draft_)) {
            const Path to = place_ / entry.path().lexically_relative(draft_);
            entry.is_directory() ? void(std::filesystem::create_directory(to))
                                 : std::filesystem::rename(entry, to);
        }
    }

private:
    Path place_;
    Path draft_;
};

}  // namespace saltern::lab
