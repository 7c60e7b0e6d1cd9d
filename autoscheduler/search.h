#pragma once

#include <chrono>
#include <functional>

#include "autoscheduler/record.h"

namespace saltern::lab {

/// Adds to one entry of a record. The budget counts the seconds that the entry has had already.
class Search {
public:
    /// `changed` is called after each step: with the new candidate, or else null.
    Search(Entry& entry, double budget, std::function<void(const Candidate*)> changed);

    /// Compiles and measures here.
    void tune(const Workshop& workshop, const Bench& bench);

    /// Only compiles, into the folder.
    void export_to(const Workshop& workshop, int threads, const Path& folder);

    /// Only measures what `export_to` left in the folder.
    void import_from(const Entry& exported, const Path& folder, const Bench& bench);

private:
    using Compiled = std::function<void(Candidate&, const Path&)>;

    [[nodiscard]] double elapsed() const;
    void report(const Candidate* candidate);
    void begin(const Bench& bench);
    void explore(const Workshop& workshop, int threads, double until, const Compiled& compiled);
    [[nodiscard]] Score score(const Bench& bench, const Path& plugin) const;
    void final_round(const Bench& bench, const std::function<Path(Candidate&)>& plugin_of);

    Entry& entry_;
    const double budget_;
    const double earlier_seconds_;
    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::function<void(const Candidate*)> changed_;
    Schedule shipped_;
};

/// The autoscheduler with its parameters for that many threads, or for all if that is zero.
std::string for_threads(const std::string& autoscheduler, const Target& target, int threads);

}  // namespace saltern::lab
