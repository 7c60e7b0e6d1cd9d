#include <algorithm>
#include <iomanip>

#include "apps/cli/lab_commands.h"
#include "autoscheduler/search.h"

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

/// `method=` chooses one of the starting recipes, and the other settings override its knobs.
std::string recipe_with(const Problem& settings, const std::vector<lab::StartingPoint>& starts) {
    const std::string* method = settings.find("method");
    std::vector<std::string> methods;
    for (const lab::StartingPoint& start : starts) {
        Problem recipe = Problem::parse(start.recipe);
        if (method == nullptr || *method == recipe.name()) {
            for (const auto& [knob, value] : settings.settings()) {
                if (knob != "method") {
                    recipe.set(knob, value);
                }
            }
            return recipe.text();
        }
        if (std::ranges::find(methods, recipe.name()) == methods.end()) {
            methods.push_back(recipe.name());
        }
    }
    refuse("method=", *method, " must be one of ", detail::join(methods));
}

}  // namespace

lab::Bench LabRequest::bench() const {
    lab::Command command;
    std::istringstream typed(runner);
    for (std::string word; typed >> std::quoted(word);) {
        command.push_back(word);
    }
    command.push_back(program.empty() ? lab::this_program() : std::filesystem::absolute(program));
    return {.program = command, .threads = context.threads, .device = context.device};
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
    return {.recipe = recipe_with(Problem::parse("--set " + changes), compiler.starting_points())};
}

}  // namespace saltern::cli
