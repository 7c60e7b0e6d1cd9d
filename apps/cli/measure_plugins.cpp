#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <deque>
#include <iostream>
#include <regex>

#include "apps/cli/lab_commands.h"
#include "apps/cli/measure.h"
#include "autoscheduler/plugin.h"
#include "reference/guarded_memory.h"
#include "reference/trial.h"

namespace saltern::cli {
namespace {

// Turns are short, so that a busy spell on the machine slows all contenders alike.
constexpr double turn_seconds = 0.01;
constexpr int least_turns = 3;

// A kernel that is this late after its first turn is too slow for its exact time to matter.
constexpr std::chrono::seconds overtime(1);

std::string machine_of(const Context& context) {
    if (context.backend() != Backend::cpu) {
        return context.device_name();
    }
    const std::string processors = lab::read_file("/proc/cpuinfo");
    std::smatch name;
    std::regex_search(processors, name, std::regex("(?:model name|CPU part)\\s*: (.*)"));
    return detail::concat(name.str(1), ", ", context.threads(),
                          context.threads() == 1 ? " thread" : " threads");
}

struct Contender {
    lab::Score* score;
    reference::Binding binding;
    std::vector<reference::HostTensor> checked;
    std::vector<double> speedups = {};
};

/// Returns the shipped kernel's least time.
double take_turns(const reference::Binding& shipped, std::deque<Contender>& contenders, double seconds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    double least = time_runs(shipped, turn_seconds, 1).device_ms;
    const auto is_over = [&](int turns) {
        return std::chrono::steady_clock::now() >= (turns < least_turns ? deadline + overtime : deadline);
    };
    for (int turn = 0; turn == 0 || !is_over(turn); ++turn) {
        const double beside = time_runs(shipped, turn_seconds, 1).device_ms;
        least = std::min(least, beside);
        for (auto& [score, binding, checked, speedups] : contenders) {
            const double ms = time_runs(binding, turn_seconds, 1).device_ms;
            score->ms = turn == 0 ? ms : std::min(score->ms, ms);
            speedups.push_back(ms > 0 ? beside / ms : 1);  // An empty batch takes no time.
        }
    }
    for (auto& [score, binding, checked, speedups] : contenders) {
        std::ranges::sort(speedups);
        score->speedup = speedups[speedups.size() / 2];
        if (binding.outputs() != checked) {
            *score = {"WRONG: its results differ from run to run"};
        }
    }
    return least;
}

/// Returns a result for each way of guarding the tensors. A kernel that leaves them ends the process.
std::vector<std::vector<reference::HostTensor>> guarded_results(ContextOptions options,
                                                                const Problem& problem, const Table& table,
                                                                const reference::Trial& trial) {
    using namespace reference;
    const Operator& op = *find_operator(problem.name()).op;
    if (options.backend != Backend::cpu) {
        options.check_bounds = options.backend == Backend::opencl;
        return {evaluate(Plan(Context(options), op, problem, table), trial.inputs())};
    }
    std::ignore = std::signal(SIGSEGV, [](int /*signal*/) {
        constexpr std::string_view message =
            "saltern: it reads or writes outside its tensors and their scratch\n";
        std::ignore = write(STDERR_FILENO, message.data(), message.size());
        _exit(exit_failed);
    });
    std::vector<std::vector<HostTensor>> results;
    for (const Edge edge : {Edge::first, Edge::last}) {
        GuardedScratch scratch(edge, GuardedScratch::Released::kept);
        options.allocator = scratch.allocator();
        results.push_back(evaluate_guarded(Plan(Context(options), op, problem, table), trial.inputs(), edge));
    }
    return results;
}

}  // namespace

int measure_plugins(const LabRequest& request, const std::vector<std::string>& plugins, bool guards) {
    const lab::Target target = request.target();
    if (target.is_cpu() && !lab::runs_here(target, request.context.device)) {
        detail::fail(ErrorKind::unsupported, "this program does not run ", target.name(),
                     " here; see --runner and --program");
    }
    ContextOptions options = request.context;
    options.backend = target.info->backend;
    options.max_isa = target.info->isa;
    const Context context(options);
    options.poison_scratch = true;
    const Context checking(options);

    const Problem problem = request.workloads().front().problem;
    const Operator& op = *find_operator(problem.name()).op;
    const Plan shipped = request.plan(context, problem);
    const reference::Trial trial(shipped.signature(), reference::random_inputs(shipped.signature()),
                                 verified_elements);
    reference::Binding shipped_binding(shipped, trial.inputs());
    shipped_binding.run();

    lab::Measurement result{.machine = machine_of(context),
                            .shipped = std::string(shipped.implementation().name),
                            .scores = std::vector<lab::Score>(plugins.size())};
    std::deque<lab::Plugin> loaded;
    std::deque<Contender> contenders;
    for (size_t i = 0; i < plugins.size(); ++i) {
        const Table table = loaded.emplace_back(plugins[i], op, shipped.implementation()).table();
        auto results =
            guards ? guarded_results(options, problem, table, trial)
                   : std::vector(1, reference::evaluate(Plan(checking, op, problem, table), trial.inputs()));
        std::string fault = trial.judge_beside(results.front(), shipped_binding.outputs()).fault;
        if (fault.empty() && results.front() != results.back()) {
            fault = "its results differ from run to run";
        }
        if (fault.empty()) {
            contenders.push_back({&result.scores[i],
                                  {Plan(context, op, problem, table), trial.inputs()},
                                  std::move(results.front())});
        } else {
            result.scores[i].fault = "WRONG: " + fault;
        }
    }
    result.shipped_ms = take_turns(shipped_binding, contenders, request.seconds);
    result.roofline_ms = plugins.empty() ? Roofline(context).least_ms(shipped.signature()) : 0;
    std::cout << lab::to_text(result) << '\n';
    return exit_done;
}

}  // namespace saltern::cli
