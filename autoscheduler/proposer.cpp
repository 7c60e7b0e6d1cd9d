#include "autoscheduler/proposer.h"

#include <algorithm>

#include "runtime/problem/autoschedulers.h"

namespace saltern::lab {

using detail::concat;

Proposer::Proposer(std::vector<StartingPoint> starts, const std::vector<std::string>& autoschedulers,
                   const Entry& entry)
    : starts_(std::move(starts)), entry_(entry), random_(entry.candidates.size()) {
    for (const StartingPoint& start : starts_) {
        openings_.push_back({.recipe = start.recipe});
    }
    for (const std::string& autoscheduler : autoschedulers) {
        openings_.push_back({.autoscheduler = autoscheduler});
    }
    for (const Candidate& candidate : entry.candidates) {
        tried_.insert(identity(candidate.schedule));
    }
}

/// Finds the starting point with the recipe's method, and so with its knobs. It falls back on the first,
/// since an earlier release's record may have another name for the method.
const StartingPoint& Proposer::start_of(const std::string& recipe) const {
    const auto method = [](const std::string& text) { return text.substr(0, text.find(' ')); };
    const auto found = std::ranges::find(starts_, method(recipe),
                                         [&](const StartingPoint& start) { return method(start.recipe); });
    return found != starts_.end() ? *found : starts_.front();
}

/// Returns a key that is the same however the recipe is spelled.
std::string Proposer::identity(const Schedule& schedule) const {
    if (!schedule.autoscheduler.empty()) {
        return schedule.autoscheduler;
    }
    std::string text = Problem::parse(start_of(schedule.recipe).recipe).name();
    for (const Knob& knob : start_of(schedule.recipe).knobs) {
        text += concat(" ", StartingPoint{schedule.recipe, {}}.value(knob));
    }
    return text;
}

Schedule Proposer::vary(const Schedule& leader) {
    if (!leader.autoscheduler.empty()) {
        // The beam searches can drop states at random, which gives another sample.
        const std::string plain = leader.autoscheduler.substr(0, leader.autoscheduler.find(" beam_size"));
        const detail::Autoscheduler* known = detail::find_autoscheduler(Problem::parse(plain));
        const bool samples = known != nullptr && known->beam_search;
        return {.autoscheduler =
                    samples ? concat(plain,
                                     " beam_size=1 random_dropout=10 random_dropout_seed=", random_() % 1000)
                            : plain};
    }
    const std::vector<Knob>& knobs = start_of(leader.recipe).knobs;
    Problem recipe = Problem::parse(leader.recipe);
    for (size_t turns = 1 + random_() % 2; turns > 0; --turns) {
        const Knob& knob = knobs[random_() % knobs.size()];
        const int value = StartingPoint{recipe.text(), {}}.value(knob);
        const int step = std::max(1, value / 4);
        const auto moves = std::to_array({value - step, value + step, value / 2, value * 2});
        recipe.set(knob.name, concat(std::clamp(moves.at(random_() % moves.size()), knob.min, knob.max)));
    }
    return {.recipe = recipe.text()};
}

std::optional<Schedule> Proposer::next() {
    for (const Schedule& opening : openings_) {
        if (tried_.insert(identity(opening)).second) {
            return opening;
        }
    }
    const std::vector<Candidate> leaders = entry_.ranking();
    std::geometric_distribution<size_t> place(0.4);
    for (int attempt = 0; attempt < 1000; ++attempt) {
        Schedule schedule = vary(leaders.empty() ? openings_[place(random_) % starts_.size()]
                                                 : leaders[place(random_) % leaders.size()].schedule);
        if (tried_.insert(identity(schedule)).second) {
            return schedule;
        }
    }
    return std::nullopt;
}

}  // namespace saltern::lab
