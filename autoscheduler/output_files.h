#pragma once

// The one way in which Saltern's programs write a user's files.

#include <cerrno>
#include <list>
#include <ostream>
#include <string_view>
#include <vector>

#include "autoscheduler/drafts.h"

namespace saltern::lab {

/// Files that appear together and whole, or not at all. Each is written beside its place, and moved there by
/// `commit`. One that replaces a file keeps that file's owner and mode, and a link keeps pointing to it.
class OutputFiles {
public:
    OutputFiles() = default;
    OutputFiles(const OutputFiles&) = delete;
    OutputFiles& operator=(const OutputFiles&) = delete;
    ~OutputFiles();

    /// Also creates any missing parents. Without a commit, the new folders are removed again.
    void make_folder(const Path& folder);

    /// These refuse a place that already has an output.
    void write(const Path& place, const std::function<void(std::ostream&)>& fill);
    void write(const Path& place, std::string_view text);
    /// A new copy is executable if the source is.
    void copy(const Path& place, const Path& source);

    void commit();

    /// The file that a name stands for, also through a link to one that does not exist yet.
    static Path file_named(const Path& name);

private:
    struct File {
        File(Path its_place, const std::function<Path()>& make) : place(std::move(its_place)), draft(make) {}

        Path place;
        Draft draft;
    };

    void add(const Path& name, std::filesystem::perms if_new, const std::function<void(std::ostream&)>& fill);

    std::list<Draft> folders_;
    std::list<File> files_;
};

/// Writes and commits a single file.
void write_file(const Path& place, std::string_view text);

/// Refuses, before any work is done, outputs that cannot be written or that would replace one of `inputs`.
/// Empty paths stand for options that were not given.
void check_outputs(const std::vector<Path>& outputs, const std::vector<Path>& inputs = {});

/// Throws with the system's reason. A full disk counts as a failure of the machine, and anything else
/// as an invalid request.
[[noreturn]] void fail_to_write(const Path& path, int error = errno);

/// Whether a program's messages give a full disk as a reason.
bool mentions_full_disk(std::string_view messages);

}  // namespace saltern::lab
