#pragma once

// Unfinished files and folders, which neither an error nor Ctrl-C leaves behind.

#include <filesystem>
#include <functional>
#include <mutex>

namespace saltern::lab {

using Path = std::filesystem::path;

/// Defers any signal that would end the program until the lock is released. If one has already arrived, this
/// removes the drafts and ends the program.
[[nodiscard]] std::unique_lock<std::mutex> hold_signals();

/// Removes a path on destruction, or when a signal ends the program.
class Draft {
public:
    enum class Removal { whole, if_empty };

    /// `make` creates the path, and returns it.
    explicit Draft(const std::function<Path()>& make, Removal removal = Removal::whole);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    [[nodiscard]] const Path& path() const { return path_; }
    Path operator/(const Path& name) const { return path_ / name; }

    void remove() const;

private:
    Path path_;
    Removal removal_;
};

/// A new folder among the system's temporary files.
Draft work_folder();

}  // namespace saltern::lab
