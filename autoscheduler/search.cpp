#include "autoscheduler/search.h"

#include <algorithm>
#include <future>

#include "autoscheduler/proposer.h"
#include "saltern/context.h"

namespace saltern::lab {
namespace {

using detail::concat;

constexpr double seconds_per_candidate = 0.4;
constexpr size_t finalists = 4;
constexpr double final_share = 0.08;

// No one compile may eat the budget.
constexpr double compile_share = 0.15;
constexpr double least_compile_seconds = 20;

// Less than this over the shipped kernel may be noise.
constexpr double winning_speedup = 1.02;

}  // namespace

std::string for_threads(const std::string& autoscheduler, const Target& target, int threads) {
    const bool settled =
        target.info->backend != Backend::cpu || Problem::parse(autoscheduler).find("parallelism") != nullptr;
    return settled ? autoscheduler
                   : concat(autoscheduler, " parallelism=", Context({.threads = threads}).threads());
}

Search::Search(Entry& entry, double budget, std::function<void(const Candidate*)> changed)
    : entry_(entry), budget_(budget), earlier_seconds_(entry.seconds), changed_(std::move(changed)) {}

double Search::elapsed() const {
    return earlier_seconds_ +
           std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Search::report(const Candidate* candidate) {
    entry_.versions = "Saltern " SALTERN_VERSION ", Halide " SALTERN_HALIDE_VERSION;
    entry_.seconds = elapsed();
    changed_(candidate);
}

void Search::begin(const Bench& bench) {
    const Measurement alone =
        bench.measure(Problem::parse(entry_.problem), parse_target(entry_.target), {}, seconds_per_candidate);
    if (!entry_.machine.empty() && entry_.machine != alone.machine) {
        detail::refuse("the record's times are from '", entry_.machine, "', not '", alone.machine,
                       "'; tune into another file");
    }
    if (entry_.machine.empty()) {
        entry_.machine = alone.machine;
        entry_.schedule = shipped_;
        entry_.ms = entry_.shipped_ms = alone.shipped_ms;
    }
    report(nullptr);
}

void Search::explore(const Workshop& workshop, int threads, double until, const Compiled& compiled) {
    std::vector<std::string> autoschedulers = autoschedulers_for(workshop.target());
    for (std::string& autoscheduler : autoschedulers) {
        autoscheduler = for_threads(autoscheduler, workshop.target(), threads);
    }
    Proposer proposer(workshop.starts(), autoschedulers, entry_);
    const auto cores = static_cast<size_t>(std::min(Context().threads(), 8));
    while (elapsed() < until || entry_.candidates.empty()) {
        // A compile on each core, and then nothing beside the measurements.
        const double limit =
            std::max(least_compile_seconds, std::min(compile_share * budget_, until - elapsed()));
        std::vector<std::future<std::pair<Candidate, Path>>> batch;
        for (std::optional<Schedule> next; batch.size() < cores && (next = proposer.next());) {
            batch.push_back(std::async(std::launch::async, [&, candidate = Candidate{*next}]() mutable {
                Path plugin;
                try {
                    plugin = workshop.compile(candidate.schedule, limit);
                } catch (const Error& error) {
                    candidate.score.fault = error.what();
                }
                return std::pair(candidate, plugin);
            }));
        }
        if (batch.empty()) {
            return;
        }
        std::ranges::for_each(batch, [](const auto& compiling) { compiling.wait(); });
        for (auto& done : batch) {
            auto [candidate, plugin] = done.get();
            if (!plugin.empty()) {
                compiled(candidate, plugin);
            }
            candidate.seconds = elapsed();
            report(&entry_.candidates.emplace_back(candidate));
        }
    }
}

Score Search::score(const Bench& bench, const Path& plugin) const {
    return bench
        .measure(Problem::parse(entry_.problem), parse_target(entry_.target), {plugin}, seconds_per_candidate)
        .scores.at(0);
}

void Search::final_round(const Bench& bench, const std::function<Path(Candidate&)>& plugin_of) {
    std::vector<Candidate> leaders;
    std::vector<Path> plugins;
    for (Candidate candidate : entry_.ranking()) {
        try {
            if (leaders.size() < finalists) {
                plugins.push_back(plugin_of(candidate));
                leaders.push_back(candidate);
            }
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): an earlier version's candidate may no
                                  // longer compile.
        }
    }
    const double seconds = std::clamp(final_share * budget_, 1.0, 60.0);
    const Measurement round =
        bench.measure(Problem::parse(entry_.problem), parse_target(entry_.target), plugins, seconds);
    entry_.schedule = shipped_;
    entry_.ms = entry_.shipped_ms = round.shipped_ms > 0 ? round.shipped_ms : entry_.shipped_ms;
    entry_.speedup = 1;
    for (size_t i = 0; i < leaders.size(); ++i) {
        if (const Score& score = round.scores.at(i);
            score.speedup > std::max(entry_.speedup, winning_speedup)) {
            entry_.schedule = leaders[i].schedule;
            entry_.ms = score.ms;
            entry_.speedup = score.speedup;
        }
    }
    report(nullptr);
}

void Search::tune(const Workshop& workshop, const Bench& bench) {
    shipped_ = {.constants = "none", .recipe = workshop.starts().front().recipe};
    begin(bench);
    explore(workshop, bench.threads, (1 - final_share) * budget_ - 2,
            [&](Candidate& candidate, const Path& plugin) { candidate.score = score(bench, plugin); });
    final_round(bench,
                [&](Candidate& candidate) { return workshop.compile(candidate.schedule, Limits().seconds); });
}

void Search::export_to(const Workshop& workshop, int threads, const Path& folder) {
    entry_.schedule = {.constants = "none", .recipe = workshop.starts().front().recipe};
    explore(workshop, threads, budget_, [&](Candidate& candidate, const Path& plugin) {
        candidate.plugin = plugin.parent_path().filename().string() + ".so";
        for (const char* extension : {".so", ".row"}) {
            write_file((folder / candidate.plugin).replace_extension(extension),
                       read_file(Path(plugin).replace_extension(extension)));
        }
    });
}

void Search::import_from(const Entry& exported, const Path& folder, const Bench& bench) {
    shipped_ = exported.schedule;
    begin(bench);
    for (Candidate candidate : exported.candidates) {
        const auto same = [&](const Candidate& other) {
            return other.schedule.label() == candidate.schedule.label();
        };
        if (!candidate.plugin.empty() && std::ranges::none_of(entry_.candidates, same) &&
            elapsed() < budget_) {
            candidate.score = score(bench, folder / candidate.plugin);
            candidate.seconds = elapsed();
            report(&entry_.candidates.emplace_back(candidate));
        }
    }
    final_round(bench, [&](const Candidate& candidate) {
        if (candidate.plugin.empty()) {
            detail::refuse("it is not in the folder");
        }
        return folder / candidate.plugin;
    });
}

}  // namespace saltern::lab
