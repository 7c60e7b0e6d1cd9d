#include "autoscheduler/compiler.h"

#include <cmath>

#include "autoscheduler/install_paths.h"
#include "runtime/problem/autoschedulers.h"
#include "saltern/operators.h"

namespace saltern::lab {
namespace {

using detail::concat;

const Operator& operator_of(const Problem& problem) {
    return *find_operator(problem.name()).op;
}

}  // namespace

int StartingPoint::value(const Knob& knob) const {
    const Problem settings = Problem::parse(recipe);
    const std::string* text = settings.find(knob.name);
    return text != nullptr ? std::stoi(*text) : knob.fallback;
}

std::vector<std::string> autoschedulers_for(const Target& target) {
    std::vector<std::string> names;
    for (const detail::Autoscheduler& autoscheduler : detail::autoschedulers) {
        if (autoscheduler.serves(target.info->backend != Backend::cpu)) {
            names.emplace_back(autoscheduler.name);
        }
    }
    return names;
}

Compiler::Compiler(Problem problem, Target target)
    : problem_(std::move(problem)),
      target_(std::move(target)),
      generator_(generator_program(concat(operator_of(problem_).family, "_", target_.info->schedules))) {}

Command Compiler::generator_command() const {
    return {generator_,
            "--system",
            target_.system,
            "--target",
            target_.name(),
            "--pass",
            std::string(operator_of(problem_).pass),
            "--problem",
            problem_.text()};
}

std::vector<StartingPoint> Compiler::starting_points() const {
    std::istringstream lines(output_of(generator_command() + Command{"--starting-points"}));
    std::vector<StartingPoint> starts;
    for (std::string line; std::getline(lines, line);) {
        const size_t bar = line.find(" |");
        StartingPoint& start = starts.emplace_back(StartingPoint{line.substr(0, bar), {}});
        std::istringstream words(line.substr(bar + 2));
        for (Knob knob; words >> knob.name >> knob.fallback >> knob.min >> knob.max;) {
            start.knobs.push_back(knob);
        }
    }
    return starts;
}

std::string Compiler::generate(Schedule& schedule, const Path& stem, const Command& flags,
                               double seconds) const {
    const Path saved = concat(stem.string(), ".schedule");
    Command command =
        generator_command() + flags + Command{"--output", stem, "--constants", schedule.constants};
    if (!schedule.source.empty()) {
        write_file(saved, schedule.source);
        command = command + Command{"--schedule", saved};
    } else if (!schedule.autoscheduler.empty()) {
        command = command +
                  Command{"--autoscheduler", schedule.autoscheduler, "--seconds", concat(std::ceil(seconds))};
    } else if (!schedule.recipe.empty()) {
        command = command + Command{"--recipe", schedule.recipe};
    }
    const Outcome outcome = run_program(command, {.seconds = seconds});
    if (!outcome.fault.empty()) {
        throw ScheduleError(outcome.status == 2 ? ErrorKind::invalid : ErrorKind::device, outcome.fault);
    }
    if (!schedule.autoscheduler.empty()) {
        schedule.source = read_file(saved);
    }
    return outcome.errors.starts_with("saltern: warning") ? outcome.errors : "";
}

Path Compiler::compile(Schedule& schedule, double seconds, const Command& flags) const {
    const std::string key =
        concat(detail::join(generator_command() + flags), schedule.constants, schedule.label(),
               std::filesystem::last_write_time(generator_).time_since_epoch().count());
    const Path folder = candidates_folder() / concat(std::hex, std::hash<std::string>()(key));
    const Path saved = folder / "kernel.schedule";
    Path plugin = folder / "kernel.so";
    if (std::filesystem::exists(plugin)) {
        const std::string source = schedule.autoscheduler.empty() ? "" : read_file(saved);
        if (schedule.source.empty() || schedule.source == source) {
            schedule.source = source;
            return plugin;
        }
    }

    const Draft work = work_folder();
    generate(schedule, work / "kernel", flags, seconds);
    const Path names = symbol_map(target_.info->backend);
    output_of({target_.tool("objcopy"), concat("--redefine-syms=", names.string()), work / "kernel.o"});
    OutputFiles files;
    files.make_folder(folder);
    for (const Path& made : std::filesystem::directory_iterator(work.path())) {
        files.copy(folder / made.filename(), made);
    }
    // The plug-in is written last, since its presence marks the cache entry as complete.
    output_of({target_.tool("ld"), "-shared", "-o", work / "kernel.so", work / "kernel.o"});
    files.copy(plugin, work / "kernel.so");
    files.commit();
    return plugin;
}

}  // namespace saltern::lab
