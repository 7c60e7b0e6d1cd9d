#include "autoscheduler/proposer.h"

#include <algorithm>

#include "autoscheduler/call_trace.h"
#include "runtime/problem/autoschedulers.h"
#include "saltern/context.h"

namespace saltern::lab {
namespace {

using detail::concat;

// Two speed-ups within this factor count as a tie. Short turns on a shared machine repeat about this well.
constexpr double noise = 1.03;

// A candidate is only varied if it is among these few, and has this share of the best one's speed.
constexpr size_t most_leaders = 4;
constexpr double leading_share = 0.85;

/// The recipe's method, or the autoscheduler's name.
std::string method_of(const Schedule& schedule) {
    const std::string label = schedule.label();
    return label.substr(0, label.find(' '));
}

std::string without(const std::string& recipe, const std::string& knob) {
    const size_t start = std::min(recipe.find(concat(" ", knob, "=")), recipe.size());
    return recipe.substr(0, start) + recipe.substr(std::min(recipe.find(' ', start + 1), recipe.size()));
}

/// The values to try for a knob, the boldest first.
std::vector<std::string> moves_of(const Knob& knob) {
    if (!knob.choices.empty()) {
        return knob.choices;
    }
    // A tile's size matters to the unit, and a size in bytes only by factors.
    constexpr int largest_tile = 32;
    const int value = std::stoi(knob.value);
    const std::vector<int> steps =
        knob.max <= largest_tile
            ? std::vector{2 * value, value / 2, value + 1, value - 1, value + 2, value - 2}
            : std::vector{value / 4, 4 * value, value / 2, 2 * value, value / 16, 16 * value};
    std::vector<std::string> moves;
    moves.reserve(steps.size());
    for (const int step : steps) {
        moves.push_back(concat(std::clamp(step, knob.min, knob.max)));
    }
    return moves;
}

bool spills(const Recipe& recipe, const Target& target) {
    return target.is_cpu() && recipe.tile_sums >= target.info->registers;
}

/// Tiles of other shapes that have about as many sums. Their sides are among the kernels' own numbers.
std::vector<std::string> reshaped_tiles(const Recipe& recipe) {
    std::vector<Knob> sides = recipe.knobs;
    std::erase_if(sides, [](const Knob& knob) { return knob.of_launcher || !knob.choices.empty(); });
    std::vector<std::string> recipes;
    for (const Knob& grown : sides) {
        for (const Knob& shrunk : sides) {
            const int side = std::stoi(grown.value);
            if (grown.name != shrunk.name) {
                recipes.push_back(Problem::parse(recipe.text)
                                      .set(grown.name, concat(side + 1))
                                      .set(shrunk.name, concat(std::stoi(shrunk.value) * side / (side + 1)))
                                      .text());
            }
        }
    }
    return recipes;
}

/// A beam search finds other schedules with a wider beam, or if it drops states at random.
std::vector<Schedule> other_samples(const std::string& autoscheduler) {
    const std::string plain = autoscheduler.substr(0, autoscheduler.find(" beam_size"));
    const detail::Autoscheduler* known = detail::find_autoscheduler(Problem::parse(plain));
    if (known == nullptr || !known->beam_search) {
        return {};
    }
    std::vector<Schedule> others = {{.autoscheduler = plain + " beam_size=16"}};
    for (const int seed : {1, 2, 3}) {
        others.push_back(
            {.autoscheduler = concat(plain, " beam_size=1 random_dropout=10 random_dropout_seed=", seed)});
    }
    return others;
}

}  // namespace

std::string for_threads(const std::string& autoscheduler, const Target& target, int threads) {
    const bool settled = !target.is_cpu() || Problem::parse(autoscheduler).find("parallelism") != nullptr;
    return settled ? autoscheduler
                   : concat(autoscheduler, " parallelism=", Context({.threads = threads}).threads());
}

Proposer::Proposer(const Compiler& compiler, int threads, const Entry& entry)
    : compiler_(compiler), threads_(threads), entry_(entry) {
    for (const std::string& recipe : compiler.starting_recipes()) {
        openings_.push_back({.recipe = recipe});
    }
    // Without constants, the first recipe is the shipped kernel itself.
    considered_.insert(Schedule{.constants = "none", .recipe = openings_.front().recipe}.label());
    for (const std::string& autoscheduler : autoschedulers_for(compiler.target())) {
        openings_.push_back({.autoscheduler = for_threads(autoscheduler, compiler.target(), threads)});
    }
    for (const Candidate& candidate : entry.candidates) {
        considered_.insert(candidate.schedule.label());
    }
}

const Recipe* Proposer::described(const std::string& recipe) {
    const auto [known, is_new] = recipes_.try_emplace(recipe);
    std::optional<Recipe>& description = known->second;
    try {
        description = is_new ? compiler_.describe(recipe) : description;
    } catch (const ScheduleError&) {
        return nullptr;
    }
    return description ? &*description : nullptr;
}

std::optional<Schedule> Proposer::admit(const Schedule& wanted) {
    if (!considered_.insert(wanted.label()).second) {
        return std::nullopt;
    }
    if (!wanted.autoscheduler.empty()) {
        return wanted;
    }
    const Recipe* recipe = described(wanted.recipe);
    if (recipe == nullptr || spills(*recipe, compiler_.target())) {
        return std::nullopt;
    }
    const Schedule canonical = {.constants = wanted.constants, .recipe = recipe->text};
    if (canonical.recipe != wanted.recipe && !considered_.insert(canonical.label()).second) {
        return std::nullopt;
    }
    // The launcher's knobs only matter if they change its calls, as a cache's size does not for a small
    // layer.
    if (const std::optional<size_t> calls =
            hash_of_calls(compiler_.problem(), compiler_.target(), *recipe, threads_)) {
        std::string kernels = canonical.label();
        for (const Knob& knob : recipe->knobs) {
            kernels = knob.of_launcher ? without(kernels, knob.name) : kernels;
        }
        if (!behaviours_.insert(concat(kernels, " ", *calls)).second) {
            return std::nullopt;
        }
    }
    return compiler_.schedule_of(*recipe, wanted.constants);
}

/// Of a method's candidates that tie, only the one that was tried first leads, so that noise alone does not
/// start the search afresh from each of them.
std::vector<Schedule> Proposer::leaders() const {
    std::vector<Candidate> ranking = entry_.ranking();
    if (ranking.empty()) {
        return openings_;  // Candidates for another machine have no times.
    }
    const double least = leading_share * ranking.front().score.speedup;
    std::vector<Schedule> chosen;
    while (chosen.size() < most_leaders && !ranking.empty() && ranking.front().score.speedup >= least) {
        const auto ties =
            std::ranges::stable_partition(ranking, [best = ranking.front()](const Candidate& other) {
                return method_of(other.schedule) != method_of(best.schedule) ||
                       other.score.speedup * noise < best.score.speedup;
            });
        chosen.push_back(std::ranges::min(ties, {}, &Candidate::seconds).schedule);
        ranking.erase(ties.begin(), ties.end());
    }
    return chosen;
}

bool Proposer::is_flat(const std::string& method, const std::string& knob) const {
    std::map<std::string, std::vector<double>> alike;
    for (const auto& [schedule, score, seconds, plugin] : entry_.candidates) {
        if (score.ms > 0 && method_of(schedule) == method) {
            alike[without(schedule.label(), knob)].push_back(score.speedup);
        }
    }
    // Few of the values can have been told apart if most lie within noise of their median.
    int turns = 0;
    int ties = 0;
    for (auto& [others, speedups] : alike) {
        std::ranges::sort(speedups);
        const double median = speedups[speedups.size() / 2];
        turns += static_cast<int>(speedups.size()) - 1;
        ties += static_cast<int>(std::ranges::count_if(
                    speedups,
                    [&](double speedup) { return speedup < median * noise && median < speedup * noise; })) -
                1;
    }
    constexpr int least_turns = 2;
    return turns >= least_turns && 4 * ties > 3 * turns;
}

std::vector<Schedule> Proposer::neighbours(const Schedule& leader) {
    if (!leader.autoscheduler.empty()) {
        return other_samples(leader.autoscheduler);
    }
    const Recipe* recipe = described(leader.recipe);
    if (recipe == nullptr) {
        return {};  // An earlier release's record may have other knobs.
    }
    // The knobs take turns, so that each has had its boldest moves before any gets its finest.
    std::multimap<size_t, std::string> by_turn;
    for (const Knob& knob : recipe->knobs) {
        if (!knob.choices.empty() || !is_flat(method_of(leader), knob.name)) {
            for (size_t turn = 0; const std::string& value : moves_of(knob)) {
                by_turn.emplace(turn++, Problem::parse(recipe->text).set(knob.name, value).text());
            }
        }
    }
    for (const std::string& reshaped : reshaped_tiles(*recipe)) {
        by_turn.emplace(1, reshaped);
    }
    std::vector<Schedule> near;
    for (const auto& [turn, text] : by_turn) {
        near.push_back({.constants = leader.constants, .recipe = text});
    }
    near.push_back({.constants = leader.constants == "all" ? "none" : "all", .recipe = recipe->text});
    return near;
}

std::optional<Schedule> Proposer::next() {
    for (const Schedule& opening : openings_) {
        if (std::optional<Schedule> admitted = admit(opening)) {
            return admitted;
        }
    }
    for (const Schedule& leader : leaders()) {
        for (const Schedule& neighbour : neighbours(leader)) {
            if (std::optional<Schedule> admitted = admit(neighbour)) {
                return admitted;
            }
        }
    }
    return std::nullopt;
}

}  // namespace saltern::lab
