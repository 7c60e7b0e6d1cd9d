#pragma once

// Tuning records. docs/tuning.md gives the format, and cmake/SalternAddLibrary.cmake reads it too.

#include "autoscheduler/bench.h"
#include "autoscheduler/workshop.h"

namespace saltern::lab {

struct Candidate {
    Schedule schedule;
    Score score = {};
    double seconds = 0;       ///< Into the search.
    std::string plugin = {};  ///< In an exported folder, its file there.
};

/// One problem's search on one target.
struct Entry {
    std::string name;
    std::string problem;
    std::string target;
    std::string machine = {};
    std::string versions = {};
    Schedule schedule = {};  ///< The winner: until the final round, the shipped kernel.
    double ms = 0;
    double shipped_ms = 0;
    double speedup = 1;
    double seconds = 0;  ///< Searched so far.
    std::vector<Candidate> candidates = {};

    /// Those that have a time, the fastest first.
    [[nodiscard]] std::vector<Candidate> ranking() const;

    [[nodiscard]] bool has_tried(const Schedule& wanted) const;
};

struct Record {
    std::vector<Entry> entries;

    static Record read(const Path& path);
    static Record read_if_there(const Path& path);

    /// Reads the file, changes it and writes it back, while any other command that would waits.
    static void update(const Path& path, const std::function<void(Record&)>& change);

    /// Null if there is none.
    Entry* find(const std::string& problem, const std::string& target);
};

/// A self-contained page.
std::string html_report(const Record& record);

}  // namespace saltern::lab
