#pragma once

#include <map>
#include <optional>
#include <set>

#include "autoscheduler/record.h"

namespace saltern::lab {

/// Chooses what a search tries next: each method and form, each autoscheduler, and then the neighbours of the
/// leaders. It passes over what could only tie with a candidate that has been timed.
class Proposer {
public:
    /// The proposer keeps references to the compiler and the entry, and repeats none of its candidates.
    Proposer(const Compiler& compiler, int threads, const Entry& entry);

    /// Returns nothing once the leaders have no neighbour left that is worth a try.
    std::optional<Schedule> next();

private:
    /// Null if the generator refuses the recipe.
    const Recipe* described(const std::string& recipe);

    /// Returns the schedule, ready to compile, unless it is invalid, would spill its sums, or would run just
    /// as an earlier one does.
    std::optional<Schedule> admit(const Schedule& wanted);

    [[nodiscard]] std::vector<Schedule> leaders() const;
    std::vector<Schedule> neighbours(const Schedule& leader);

    /// Whether turning that knob of the method has been timed, and has changed nothing beyond noise.
    [[nodiscard]] bool is_flat(const std::string& method, const std::string& knob) const;

    const Compiler& compiler_;
    const int threads_;
    const Entry& entry_;
    std::vector<Schedule> openings_;
    std::map<std::string, std::optional<Recipe>> recipes_;
    std::set<std::string> considered_;  // Labels, however they were spelled.
    std::set<std::string> behaviours_;
};

/// The autoscheduler with its parameters for that many threads, or for all if that is zero.
std::string for_threads(const std::string& autoscheduler, const Target& target, int threads);

}  // namespace saltern::lab
