#include "autoscheduler/compiler.h"

#include <algorithm>
#include <cmath>
#include <iostream>

#include "autoscheduler/call_trace.h"
#include "autoscheduler/install_paths.h"
#include "autoscheduler/schedule_file.h"
#include "runtime/problem/autoschedulers.h"
#include "saltern/operators.h"

namespace saltern::lab {
namespace {

using detail::concat;

const Operator& operator_of(const Problem& problem) {
    return *find_operator(problem.name()).op;
}

std::vector<std::string> parts_of(const std::string& text, char separator) {
    std::istringstream stream(text);
    std::vector<std::string> parts;
    for (std::string part; std::getline(stream, part, separator);) {
        parts.push_back(part);
    }
    return parts;
}

}  // namespace

std::string Schedule::label() const {
    if (file) {
        return recipe.empty() ? file->name() : concat(file->name(), " for ", recipe);
    }
    return autoscheduler.empty() ? recipe + (constants == "none" ? " constants=none" : "") : autoscheduler;
}

std::vector<std::string> autoschedulers_for(const Target& target) {
    std::vector<std::string> names;
    for (const detail::Autoscheduler& autoscheduler : detail::autoschedulers) {
        if (autoscheduler.serves(!target.is_cpu())) {
            names.emplace_back(autoscheduler.name);
        }
    }
    return names;
}

Compiler::Compiler(Problem problem, Target target)
    : problem_(std::move(problem)),
      target_(std::move(target)),
      generator_(generator_program(concat(operator_of(problem_).family, "_", target_.info->schedules))) {}

Command Compiler::problem_arguments() const {
    return {"--system",     target_.system, "--target",
            target_.name(), "--pass",       std::string(operator_of(problem_).pass),
            "--problem",    problem_.text()};
}

Outcome Compiler::run_generator(const Schedule& schedule, const Command& arguments, double seconds) const {
    const Command program = schedule.file ? schedule.file->generator() : Command{generator_};
    Outcome outcome = run_program(program + problem_arguments() + arguments, {.seconds = seconds});
    if (outcome.fault.empty()) {
        return outcome;
    }
    if (schedule.file) {
        schedule.file->report(outcome);
    }
    throw ScheduleError(outcome.status == 2 ? ErrorKind::invalid : ErrorKind::device, outcome.fault);
}

std::vector<std::string> Compiler::starting_recipes() const {
    return parts_of(run_generator({}, {"--print", "recipes"}).output, '\n');
}

Recipe Compiler::describe(const std::string& recipe) const {
    const std::vector<std::string> lines =
        parts_of(run_generator({}, {"--print", "knobs", "--recipe", recipe}).output, '\n');
    Recipe described{.text = lines.at(0),
                     .tile_sums = std::stoi(lines.at(1)),
                     .argument_kinds = parts_of(lines.at(2), ' '),
                     .knobs = {}};
    std::transform(lines.begin() + 3, lines.end(), std::back_inserter(described.knobs), Knob::from_line);
    return described;
}

Schedule Compiler::schedule_of(const Recipe& recipe, const std::string& constants) const {
    return {.constants = constants,
            .recipe = recipe.text,
            .calls = constants == "all" ? constant_arguments(problem_, target_, recipe) : ""};
}

std::vector<std::string> Compiler::loop_nests(const std::string& recipe) const {
    std::vector<std::string> files =
        parts_of(run_generator({}, {"--print", "loop-nests", "--recipe", recipe}).output, '\n');
    if (files.empty()) {
        files.emplace_back(operator_of(problem_).family);
    }
    for (std::string& file : files) {
        file = concat(target_.is_cpu() ? "cpu/" : "gpu/", file, ".cpp");
    }
    return files;
}

std::string Compiler::definition_starter(const Schedule& saved) const {
    const Draft work = work_folder();
    write_file(work / "saved.schedule", saved.source);
    const Command from = saved.source.empty() ? Command{} : Command{"--schedule", work / "saved.schedule"};
    return run_generator(saved, Command{"--print", "starter"} + from).output;
}

std::string Compiler::generate(Schedule& schedule, const Path& stem, const Command& flags,
                               double seconds) const {
    const Path saved = concat(stem.string(), ".schedule");
    Command arguments = flags + Command{"--output", stem, "--constants", schedule.constants};
    if (!schedule.source.empty()) {
        write_file(saved, schedule.source);
        arguments = arguments + Command{"--schedule", saved};
    } else if (!schedule.autoscheduler.empty()) {
        arguments = arguments + Command{"--autoscheduler", schedule.autoscheduler, "--seconds",
                                        concat(std::ceil(seconds))};
    } else if (!schedule.recipe.empty()) {
        arguments = arguments + Command{"--recipe", schedule.recipe};
        arguments = arguments + (schedule.calls.empty() ? Command{} : Command{"--calls", schedule.calls});
    }
    const Outcome outcome = run_generator(schedule, arguments, seconds);
    if (!schedule.autoscheduler.empty()) {
        schedule.source = read_file(saved);
    }
    if (schedule.file) {
        // These are Halide's warnings, and whatever the file prints.
        std::cerr << outcome.output << outcome.errors;
    }
    return outcome.errors.starts_with("saltern: warning") ? outcome.errors : "";
}

Path Compiler::compile(Schedule& schedule, double seconds, const Command& flags) const {
    const std::string key =
        concat(generator_, detail::join(problem_arguments() + flags), schedule.constants, schedule.label(),
               schedule.calls, schedule.file ? schedule.file->digest() : 0,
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
