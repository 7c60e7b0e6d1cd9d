#include <algorithm>
#include <iomanip>

#include "apps/cli/lab_commands.h"
#include "autoscheduler/proposer.h"
#include "autoscheduler/schedule_file.h"

namespace saltern::cli {
namespace {

using detail::refuse;

lab::Schedule recorded(const std::string& path, const lab::Compiler& compiler) {
    lab::Record record = lab::Record::read(path);
    const std::string problem = compiler.problem().text();
    if (const lab::Entry* entry = record.find(problem, compiler.target().name())) {
        return entry->schedule;
    }
    for (const lab::Entry& entry : record.entries) {
        if (entry.problem == problem) {
            refuse(path, " was tuned for ", entry.target, ", not ", compiler.target().name());
        }
    }
    refuse(path, " has no entry for '", problem, "'");
}

/// The first of the recipes that has the method.
const std::string& recipe_of_method(const std::string& method, const std::vector<std::string>& recipes) {
    for (const std::string& recipe : recipes) {
        if (Problem::parse(recipe).name() == method) {
            return recipe;
        }
    }
    refuse("method=", method, " must be one of ", detail::join(methods_of(recipes)));
}

/// `method=` chooses one of the starting recipes in place of `base`, and the other settings turn its knobs.
lab::Schedule with_settings(std::string base, const Problem& settings, const lab::Compiler& compiler) {
    if (const std::string* method = settings.find("method");
        method != nullptr && !base.starts_with(*method + " ")) {
        base = recipe_of_method(*method, compiler.starting_recipes());
    }
    Problem recipe = Problem::parse(base.empty() ? compiler.starting_recipes().front() : base);
    std::string constants = "all";
    for (const auto& [knob, value] : settings.settings()) {
        if (knob == "constants") {
            constants = value;
        } else if (knob != "method") {
            recipe.set(knob, value);
        }
    }
    if (constants != "all" && constants != "none") {
        refuse("constants=", constants, " must be one of all, none");
    }
    return compiler.schedule_of(compiler.describe(recipe.text()), constants);
}

}  // namespace

lab::Bench LabRequest::bench() const {
    lab::Command command;
    std::istringstream typed(runner);
    for (std::string word; typed >> std::quoted(word);) {
        command.push_back(word);
    }
    command.push_back(program.empty() ? lab::this_program() : std::filesystem::absolute(program));
    lab::Bench bench{.program = command, .threads = context.threads, .device = context.device};
    if (!schedule_file.empty()) {
        bench.limits.seconds = limit_seconds();
        bench.guards = true;
    }
    return bench;
}

lab::Schedule LabRequest::schedule(const lab::Compiler& compiler) const {
    if (!record.empty()) {
        return recorded(record, compiler);
    }
    const std::string changes = detail::join(settings, " ");
    if (!autoscheduler.empty()) {
        return {.autoscheduler =
                    lab::for_threads(changes.empty() ? autoscheduler : autoscheduler + " " + changes,
                                     compiler.target(), context.threads)};
    }
    lab::Schedule own = schedule_file.empty()
                            ? lab::Schedule()
                            : lab::ScheduleFile::open(schedule_file, compiler, limit_seconds());
    if (own.file && own.recipe.empty()) {
        if (!settings.empty()) {
            refuse("--set ", changes, ": ", schedule_file, " schedules the definition, which has no knobs");
        }
        return own;
    }
    lab::Schedule chosen = with_settings(own.recipe, Problem::parse("--set " + changes), compiler);
    chosen.file = own.file;
    return chosen;
}

std::optional<lab::Target> LabRequest::runnable(const lab::Target& wanted) const {
    // A Halide target string may have features that this processor lacks, so only its name is taken.
    for (const std::string_view name : {wanted.info->name, stand_in_for(*wanted.info).name}) {
        lab::Target target = lab::parse_target(name);
        if (!runner.empty() || !program.empty() || lab::runs_here(target, context.device)) {
            return target;
        }
    }
    return std::nullopt;
}

void LabRequest::check(const Problem& problem, const lab::Target& target, lab::Schedule schedule) const {
    const lab::Path plugin = lab::Compiler(problem, target).compile(schedule, limit_seconds());
    if (const std::string fault = bench().measure(problem, target, {plugin}, 0).scores.at(0).fault;
        !fault.empty()) {
        throw Error(ErrorKind::device, schedule.label() + ": " + fault);
    }
}

std::vector<std::string> methods_of(const std::vector<std::string>& recipes) {
    std::vector<std::string> methods;
    for (const std::string& recipe : recipes) {
        if (const std::string method = Problem::parse(recipe).name();
            std::ranges::count(methods, method) == 0) {
            methods.push_back(method);
        }
    }
    return methods;
}

}  // namespace saltern::cli
