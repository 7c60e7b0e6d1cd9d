#pragma once

#include "autoscheduler/compiler.h"

namespace saltern::lab {

/// A schedule that a user has written: C++ for a definition or for a method, or an autoscheduler's saved
/// schedule. C++ is linked with the family's generator into a program of its own.
class ScheduleFile {
public:
    /// Reads and builds the file. The result has the recipe or the saved schedule that the file gives.
    static Schedule open(const Path& path, const Compiler& compiler, double seconds);

    /// The shipped loop nests of the recipe's method, as such a file.
    static std::string method_starter(const Compiler& compiler, const std::string& recipe);

    ScheduleFile(const Path& path, const Compiler& compiler, double seconds);

    /// The path as the user gave it.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::string& text() const { return text_; }

    /// The start of a command that runs the generator with this schedule.
    [[nodiscard]] const Command& generator() const { return generator_; }

    /// A hash of the file and of all that it includes.
    [[nodiscard]] size_t digest() const { return digest_; }

    /// Throws the generator's failure as a `ScheduleError` that starts with the file's name and line.
    [[noreturn]] void report(const Outcome& failure) const;

private:
    [[nodiscard]] bool is_saved() const;
    void check_loop_nests(const Compiler& compiler) const;
    void build(const Compiler& compiler, double seconds);

    std::string name_;
    std::string text_;
    Draft work_ = work_folder();
    Path copy_ = work_ / "schedule.cpp";  // This is what is compiled, since the file may be a pipe.
    Command generator_;
    size_t digest_ = 0;
};

}  // namespace saltern::lab
