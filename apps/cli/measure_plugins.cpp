#include <algorithm>
#include <chrono>
#include <deque>
#include <iostream>
#include <regex>

#include "apps/cli/lab_commands.h"
#include "apps/cli/measure.h"
#include "autoscheduler/plugin.h"
#include "reference/trial.h"

namespace saltern::cli {
namespace {

// Turns are short, so that a busy spell on the machine slows all contenders alike.
constexpr double turn_seconds = 0.01;
constexpr int least_turns = 3;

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
    std::vector<double> speedups = {};
};

/// Returns the shipped kernel's least time.
double take_turns(const reference::Binding& shipped, std::deque<Contender>& contenders, double seconds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    double least = time_runs(shipped, turn_seconds, 1).device_ms;
    for (int turn = 0; turn < least_turns || std::chrono::steady_clock::now() < deadline; ++turn) {
        const double beside = time_runs(shipped, turn_seconds, 1).device_ms;
        least = std::min(least, beside);
        for (auto& [score, binding, speedups] : contenders) {
            const double ms = time_runs(binding, turn_seconds, 1).device_ms;
            score->ms = turn == 0 ? ms : std::min(score->ms, ms);
            speedups.push_back(beside / ms);
        }
    }
    for (auto& [score, binding, speedups] : contenders) {
        std::ranges::sort(speedups);
        score->speedup = speedups[speedups.size() / 2];
    }
    return least;
}

}  // namespace

int measure_plugins(const LabRequest& request, const std::vector<std::string>& plugins) {
    const detail::TargetInfo& target = *request.target().info;
    ContextOptions options = request.context;
    options.backend = target.backend;
    options.max_isa = target.isa;
    const Context context(options);
    options.poison_scratch = true;
    const Context checking(options);

    const Problem problem = request.workloads().front().problem;
    const Operator& op = *find_operator(problem.name()).op;
    const Plan shipped = request.plan(context, problem);
    if (target.backend == Backend::cpu && shipped.implementation().target != target.name) {
        detail::fail(ErrorKind::unsupported, "this program does not run ", target.name,
                     " here; see --runner and --program");
    }
    const reference::Trial trial(shipped.signature(), reference::random_inputs(shipped.signature()),
                                 verified_elements);

    lab::Measurement result{.machine = machine_of(context),
                            .shipped = std::string(shipped.implementation().name),
                            .scores = std::vector<lab::Score>(plugins.size())};
    std::deque<lab::Plugin> loaded;
    std::deque<Contender> contenders;
    for (size_t i = 0; i < plugins.size(); ++i) {
        const Table table = loaded.emplace_back(plugins[i], op, request.table(problem)).table();
        const std::string fault =
            trial.judge(reference::evaluate(Plan(checking, op, problem, table), trial.inputs())).fault;
        if (fault.empty()) {
            contenders.push_back({&result.scores[i], {Plan(context, op, problem, table), trial.inputs()}});
        } else {
            result.scores[i].fault = "WRONG: " + fault;
        }
    }
    result.shipped_ms = take_turns({shipped, trial.inputs()}, contenders, request.seconds);
    std::cout << lab::to_text(result) << '\n';
    return exit_done;
}

}  // namespace saltern::cli
