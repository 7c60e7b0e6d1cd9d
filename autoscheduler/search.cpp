#include "autoscheduler/search.h"

#include <algorithm>
#include <future>
#include <utility>

#include "autoscheduler/proposer.h"
#include "saltern/context.h"

namespace saltern::lab {
namespace {

using detail::concat;

constexpr double seconds_per_candidate = 0.4;
constexpr double seconds_per_leader = 1.5;
constexpr size_t finalists = 4;
constexpr double final_share = 0.08;

// These limit each compile, so that one slow candidate cannot use up the budget.
constexpr double compile_share = 0.15;
constexpr double least_compile_seconds = 20;

// A smaller speed-up over the shipped kernel may be noise.
constexpr double winning_speedup = 1.02;

}  // namespace

Search::Search(Path record, Entry entry, double budget, Progress progress)
    : record_(std::move(record)), entry_(std::move(entry)), budget_(budget), progress_(std::move(progress)) {
    Record stored = Record::read_if_there(record_);
    if (const Entry* earlier = stored.find(entry_.problem, entry_.target)) {
        entry_ = *earlier;
        earlier_seconds_ = entry_.seconds;
    }
}

double Search::elapsed() const {
    return earlier_seconds_ +
           std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Search::save(Verdict verdict) {
    entry_.versions = "Saltern " SALTERN_VERSION ", Halide " SALTERN_HALIDE_VERSION;
    entry_.seconds = elapsed();
    Record::update(record_, [&](Record& record) {
        Entry* stored = record.find(entry_.problem, entry_.target);
        if (stored == nullptr) {
            record.entries.push_back(entry_);
            return;
        }
        if (!stored->machine.empty() && stored->machine != entry_.machine) {
            detail::refuse("the record's times are from '", stored->machine, "', not '", entry_.machine,
                           "'; tune into another file");
        }
        // Another command may be searching the same entry, so this keeps its candidates and its winner.
        Entry merged = verdict == Verdict::reached || stored->machine.empty() ? entry_ : *stored;
        merged.roofline_ms = entry_.roofline_ms;
        merged.seconds = std::max(entry_.seconds, stored->seconds);
        merged.candidates = stored->candidates;
        for (const Candidate& candidate : entry_.candidates) {
            if (!merged.has_tried(candidate.schedule)) {
                merged.candidates.push_back(candidate);
            }
        }
        entry_ = *stored = std::move(merged);
    });
}

void Search::add(Candidate candidate) {
    candidate.seconds = elapsed();
    entry_.candidates.push_back(candidate);
    save(Verdict::pending);
    progress_(entry_, candidate);
}

void Search::begin(const Bench& bench) {
    const Measurement alone =
        bench.measure(Problem::parse(entry_.problem), parse_target(entry_.target), {}, seconds_per_candidate);
    entry_.roofline_ms = alone.roofline_ms;
    if (std::exchange(entry_.machine, alone.machine).empty()) {
        entry_.schedule = shipped_;
        entry_.ms = entry_.shipped_ms = alone.shipped_ms;
    }
    save(Verdict::pending);
}

void Search::explore(const Compiler& compiler, int threads, double until, const Compiled& compiled) {
    Proposer proposer(compiler, threads, entry_);
    const auto cores = static_cast<size_t>(std::min(Context().threads(), 8));
    while (elapsed() < until || entry_.candidates.empty()) {
        // Each core compiles one candidate. All finish before any is timed, so none disturbs a timing.
        const double limit =
            std::max(least_compile_seconds, std::min(compile_share * budget_, until - elapsed()));
        std::vector<std::future<std::pair<Candidate, Path>>> batch;
        for (std::optional<Schedule> next; batch.size() < cores && (next = proposer.next());) {
            batch.push_back(std::async(std::launch::async, [&, candidate = Candidate{*next}]() mutable {
                Path plugin;
                try {
                    plugin = compiler.compile(candidate.schedule, limit);
                } catch (const ScheduleError& error) {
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
            add(candidate);
        }
    }
}

Score Search::score(const Bench& bench, const Path& plugin) const {
    const auto timed_for = [&](double seconds) {
        return bench.measure(Problem::parse(entry_.problem), parse_target(entry_.target), {plugin}, seconds)
            .scores.at(0);
    };
    // The best of many short timings is likely a lucky one, and would mislead the search. So a new leader is
    // timed again for longer, and only that time counts.
    const Score first = timed_for(seconds_per_candidate);
    const std::vector<Candidate> ranking = entry_.ranking();
    const bool leads = first.speedup > (ranking.empty() ? 1 : ranking.front().score.speedup);
    return leads ? timed_for(seconds_per_leader) : first;
}

void Search::final_round(const Bench& bench, const std::function<Path(Candidate&)>& plugin_of) {
    std::vector<Candidate> leaders;
    std::vector<Path> plugins;
    for (Candidate candidate : entry_.ranking()) {
        if (Path plugin = leaders.size() < finalists ? plugin_of(candidate) : ""; !plugin.empty()) {
            plugins.push_back(std::move(plugin));
            leaders.push_back(candidate);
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
    save(Verdict::reached);
}

void Search::tune(const Compiler& compiler, const Bench& bench) {
    shipped_ = {.constants = "none", .recipe = compiler.starting_recipes().front()};
    begin(bench);
    explore(compiler, bench.threads, (1 - final_share) * budget_ - 2,
            [&](Candidate& candidate, const Path& plugin) { candidate.score = score(bench, plugin); });
    final_round(bench, [&](Candidate& candidate) {
        try {
            return compiler.compile(candidate.schedule, Limits().seconds);
        } catch (const ScheduleError&) {
            return Path();  // An earlier version's candidate may no longer compile.
        }
    });
}

void Search::export_to(const Compiler& compiler, int threads, const Path& folder) {
    entry_.schedule = {.constants = "none", .recipe = compiler.starting_recipes().front()};
    explore(compiler, threads, budget_, [&](Candidate& candidate, const Path& plugin) {
        candidate.plugin = plugin.parent_path().filename().string() + ".so";
        OutputFiles files;
        for (const char* extension : {".so", ".row"}) {
            files.copy((folder / candidate.plugin).replace_extension(extension),
                       Path(plugin).replace_extension(extension));
        }
        files.commit();
    });
}

void Search::import_from(const Entry& exported, const Path& folder, const Bench& bench) {
    shipped_ = exported.schedule;
    begin(bench);
    for (Candidate candidate : exported.candidates) {
        if (!candidate.plugin.empty() && !entry_.has_tried(candidate.schedule) && elapsed() < budget_) {
            candidate.score = score(bench, folder / candidate.plugin);
            add(candidate);
        }
    }
    final_round(bench, [&](const Candidate& candidate) {
        return candidate.plugin.empty() ? Path() : folder / candidate.plugin;
    });
}

}  // namespace saltern::lab
