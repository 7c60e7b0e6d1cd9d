#include "autoscheduler/workshop.h"

#include <cmath>

#include "autoscheduler/home.h"
#include "saltern/operators.h"

namespace saltern::lab {
namespace {

using detail::concat;

std::string_view family_of(const Problem& problem) {
    const std::string_view pass = find_operator(problem.name()).op->pass;
    return pass.substr(0, pass.find('_'));
}

}  // namespace

int Start::value(const Knob& knob) const {
    const Problem settings = Problem::parse(recipe);
    const std::string* text = settings.find(knob.name);
    return text != nullptr ? std::stoi(*text) : knob.fallback;
}

std::vector<std::string> autoschedulers_for(const Target& target) {
    return {"Mullapudi2016", "Li2018", target.info->backend == Backend::cpu ? "Adams2019" : "Anderson2021"};
}

Workshop::Workshop(Problem problem, Target target)
    : problem_(std::move(problem)),
      target_(std::move(target)),
      generator_(generator_program(concat(family_of(problem_), "_", target_.back_end()))) {}

Command Workshop::generator_command() const {
    return {generator_, "--system", target_.system, "--target", target_.name(), "--problem", problem_.text()};
}

std::vector<Start> Workshop::starts() const {
    std::istringstream lines(output_of(generator_command() + Command{"--starts"}));
    std::vector<Start> starts;
    for (std::string line; std::getline(lines, line);) {
        const size_t bar = line.find(" |");
        Start& start = starts.emplace_back(Start{line.substr(0, bar), {}});
        std::istringstream words(line.substr(bar + 2));
        for (Knob knob; words >> knob.name >> knob.fallback >> knob.min >> knob.max;) {
            start.knobs.push_back(knob);
        }
    }
    return starts;
}

std::string Workshop::generate(Schedule& schedule, const Path& unit, const Command& flags,
                               double seconds) const {
    const Path saved = concat(unit.string(), ".schedule");
    Command command =
        generator_command() + flags + Command{"--output", unit, "--constants", schedule.constants};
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

Path Workshop::compile(Schedule& schedule, double seconds, const Command& flags) const {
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
    // Last, since its presence says that the rest is there.
    output_of({target_.tool("ld"), "-shared", "-o", work / "kernel.so", work / "kernel.o"});
    files.copy(plugin, work / "kernel.so");
    files.commit();
    return plugin;
}

}  // namespace saltern::lab
