#pragma once

// Tuning records. docs/tuning.md gives the format, and cmake/SalternAddLibrary.cmake reads it too.

#include "autoscheduler/bench.h"
#include "autoscheduler/compiler.h"

namespace saltern::lab {

struct Candidate {
    Schedule schedule;
    Score score = {};
    double seconds = 0;       ///< How far into the search it was tried.
    std::string plugin = {};  ///< The plug-in's file name within an exported folder.
};

/// One problem's search on one target.
struct Entry {
    std::string name;
    std::string problem;
    std::string target;
    std::string machine = {};
    std::string versions = {};
    Schedule schedule = {};  ///< The winner, which is the shipped kernel until the final round.
    double ms = 0;
    double shipped_ms = 0;
    double speedup = 1;
    double seconds = 0;  ///< The time spent searching so far.
    std::vector<Candidate> candidates = {};
    double roofline_ms = 0;  ///< See `Measurement`. It is zero if it was not measured.

    /// Returns the candidates that were timed, the fastest first.
    [[nodiscard]] std::vector<Candidate> ranking() const;

    /// Says what share of the roofline the shipped kernel and the winner reach, or nothing if that is
    /// unknown.
    [[nodiscard]] std::string roofline_summary() const;

    [[nodiscard]] bool has_tried(const Schedule& wanted) const;
};

struct Record {
    std::vector<Entry> entries;

    static Record read(const Path& path);
    static Record read_if_there(const Path& path);

    /// Reads the file, changes it and writes it back, under a lock that makes other commands wait.
    static void update(const Path& path, const std::function<void(Record&)>& change);

    /// Returns null if there is no such entry.
    Entry* find(const std::string& problem, const std::string& target);
};

/// Returns a self-contained HTML page.
std::string html_report(const Record& record);

}  // namespace saltern::lab
