#pragma once

#include <chrono>
#include <functional>

#include "autoscheduler/record.h"

namespace saltern::lab {

/// Adds to one entry of a record, which is saved after every step, so that a kill loses nothing.
class Search {
public:
    using Progress = std::function<void(const Entry&, const Candidate& latest)>;

    /// Resumes the record's entry for the same problem and target, if there is one. The time already spent on
    /// that entry counts against the budget.
    Search(Path record, Entry entry, double budget, Progress progress);

    [[nodiscard]] const Entry& entry() const { return entry_; }

    /// Compiles and measures candidates on this machine.
    void tune(const Compiler& compiler, const Bench& bench);

    /// Compiles candidates into the folder, for another machine to measure.
    void export_to(const Compiler& compiler, int threads, const Path& folder);

    /// Only measures what `export_to` left in the folder.
    void import_from(const Entry& exported, const Path& folder, const Bench& bench);

private:
    using Compiled = std::function<void(Candidate&, const Path&)>;
    enum class Verdict { pending, reached };

    [[nodiscard]] double elapsed() const;
    void save(Verdict verdict);
    void add(Candidate candidate);
    void begin(const Bench& bench);
    void explore(const Compiler& compiler, int threads, double until, const Compiled& compiled);
    [[nodiscard]] Score score(const Bench& bench, const Path& plugin) const;
    /// `plugin_of` gives an empty path for a candidate that cannot take part.
    void final_round(const Bench& bench, const std::function<Path(Candidate&)>& plugin_of);

    const Path record_;
    Entry entry_;
    const double budget_;
    double earlier_seconds_ = 0;
    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    Progress progress_;
    Schedule shipped_;
};

}  // namespace saltern::lab
