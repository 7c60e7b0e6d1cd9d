#include "autoscheduler/output_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <random>

#include "autoscheduler/descriptor.h"
#include "runtime/problem/text.h"

namespace saltern::lab {
namespace {

namespace fs = std::filesystem;

constexpr std::array full_disk_errors = {ENOSPC, EDQUOT, EFBIG};
constexpr auto read_and_write = static_cast<fs::perms>(0666);

/// Gives the file the old one's owner and mode. Only root may change the owner. If the group cannot be kept
/// either, its permissions are dropped so that they do not pass to another group.
bool take_over_rights(const Descriptor& file, const struct stat& old) {
    const bool same_group = fchown(file.number(), old.st_uid, old.st_gid) == 0 ||
                            fchown(file.number(), static_cast<uid_t>(-1), old.st_gid) == 0;
    return fchmod(file.number(), old.st_mode & (same_group ? 0777 : 0707)) == 0;
}

}  // namespace

Path OutputFiles::file_named(const Path& name) {
    std::error_code error;
    const Path file = fs::weakly_canonical(fs::absolute(name), error);
    if (error) {
        fail_to_write(name, error.value());
    }
    return fs::is_symlink(file) ? file_named(file.parent_path() / fs::read_symlink(file)) : file;
}

OutputFiles::~OutputFiles() {
    files_.clear();
    while (!folders_.empty()) {
        folders_.pop_back();
    }
}

void OutputFiles::make_folder(const Path& folder) {
    const Path place = file_named(folder);
    if (fs::is_directory(place)) {
        return;
    }
    make_folder(place.parent_path());
    const auto make = [&]() -> const Path& {
        if (mkdir(place.c_str(), 0777) != 0 && !fs::is_directory(place)) {
            fail_to_write(folder, fs::exists(place) ? ENOTDIR : errno);
        }
        return place;
    };
    folders_.emplace_back(make, Draft::Removal::if_empty);
}

void OutputFiles::add(const Path& name, fs::perms if_new, const std::function<void(std::ostream&)>& fill) {
    const Path place = file_named(name);
    if (std::ranges::count(files_, place, &File::place) > 0) {
        detail::refuse(name.string(), " is named for two outputs");
    }
    struct stat old{};
    const bool replaces = stat(place.c_str(), &old) == 0;
    if (replaces && !S_ISREG(old.st_mode)) {
        detail::refuse("cannot write ", name.string(), ": it is not a regular file");
    }

    Descriptor file;
    const Draft& draft =
        files_
            .emplace_back(place,
                          [&] {
                              Path path = place.parent_path() /
                                          detail::concat(".saltern-", std::hex, std::random_device()());
                              // What replaces a private file is private from its first byte.
                              file.open(path, O_WRONLY | O_CREAT | O_EXCL,
                                        replaces ? 0600 : static_cast<mode_t>(if_new));
                              if (!file) {
                                  fail_to_write(name);
                              }
                              return path;
                          })
            .draft;
    std::ofstream stream(draft.path(), std::ios::binary);
    fill(stream);
    stream.close();
    if (!stream || (replaces && !take_over_rights(file, old)) || fsync(file.number()) != 0) {
        fail_to_write(name);
    }
}

void OutputFiles::write(const Path& place, const std::function<void(std::ostream&)>& fill) {
    add(place, read_and_write, fill);
}

void OutputFiles::write(const Path& place, std::string_view text) {
    write(place, [&](std::ostream& stream) { stream << text; });
}

void OutputFiles::copy(const Path& place, const Path& source) {
    std::ifstream original(source, std::ios::binary);
    if (!original) {
        detail::refuse("cannot read ", source.string(), ": ", std::strerror(errno));
    }
    add(place, read_and_write | (fs::status(source).permissions() & fs::perms::all),
        [&](std::ostream& stream) {
            // Streaming the buffer itself would not report a write that fails part of the way.
            for (std::array<char, 1 << 16> chunk{}; original.read(chunk.data(), chunk.size()).gcount() > 0;) {
                stream.write(chunk.data(), original.gcount());
            }
        });
}

void OutputFiles::commit() {
    const auto held = hold_signals();
    for (const auto& [place, draft] : files_) {
        if (rename(draft.path().c_str(), place.c_str()) != 0) {
            fail_to_write(place);
        }
    }
}

void write_file(const Path& place, std::string_view text) {
    OutputFiles files;
    files.write(place, text);
    files.commit();
}

void check_outputs(const std::vector<Path>& outputs, const std::vector<Path>& inputs) {
    OutputFiles never_committed;
    for (const Path& output : outputs) {
        const auto replaced = [&](const Path& input) {
            std::error_code missing;
            return fs::equivalent(input, output, missing);
        };
        if (std::ranges::any_of(inputs, replaced)) {
            detail::refuse(output.string(), " is named for an input and for an output");
        }
        if (!output.empty()) {
            never_committed.write(output, "");
        }
    }
}

void fail_to_write(const Path& path, int error) {
    detail::fail(std::ranges::count(full_disk_errors, error) > 0 ? ErrorKind::device : ErrorKind::invalid,
                 "cannot write ", path.string(), ": ", std::strerror(error));
}

bool mentions_full_disk(std::string_view messages) {
    return std::ranges::any_of(full_disk_errors, [&](int error) {
        return messages.find(std::strerror(error)) != std::string_view::npos;
    });
}

}  // namespace saltern::lab
