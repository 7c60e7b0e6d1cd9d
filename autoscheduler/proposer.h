#pragma once

#include <optional>
#include <random>
#include <set>

#include "autoscheduler/record.h"

namespace saltern::lab {

/// Chooses what a search tries next: the family's starting recipes, each autoscheduler once, and then
/// variations on the leaders.
class Proposer {
public:
    /// The proposer keeps a reference to the entry, and repeats none of its candidates.
    Proposer(std::vector<StartingPoint> starts, const std::vector<std::string>& autoschedulers,
             const Entry& entry);

    /// Returns nothing once all variations on the leaders have been tried.
    std::optional<Schedule> next();

private:
    [[nodiscard]] const StartingPoint& start_of(const std::string& recipe) const;
    [[nodiscard]] std::string identity(const Schedule& schedule) const;
    Schedule vary(const Schedule& leader);

    std::vector<StartingPoint> starts_;
    std::vector<Schedule> openings_;
    const Entry& entry_;
    std::set<std::string> tried_;
    std::mt19937 random_;
};

}  // namespace saltern::lab
