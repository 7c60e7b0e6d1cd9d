#include <algorithm>
#include <iomanip>

#include "apps/cli/lab_commands.h"
#include "autoscheduler/search.h"

namespace saltern::cli {
namespace {

using detail::refuse;

lab::Schedule recorded(const std::string& path, const lab::Workshop& workshop) {
    lab::Record record = lab::Record::read(path);
    const std::string problem = workshop.problem().text();
    if (const lab::Entry* entry = record.find(problem, workshop.target().name())) {
        return entry->schedule;
    }
    for (const lab::Entry& entry : record.entries) {
        if (entry.problem == problem) {
            refuse(path, " was tuned for ", entry.target, ", not ", workshop.target().name());
        }
    }
    refuse(path, " has no entry for '", problem, "'");
}

/// `method=` chooses among the starts, and other settings change that one.
std::string recipe_with(const Problem& settings, const std::vector<lab::Start>& starts) {
    const std::string* method = settings.find("method");
    std::vector<std::string> methods;
    for (const lab::Start& start : starts) {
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

lab::Schedule LabRequest::schedule(const lab::Workshop& workshop) const {
    if (!record.empty()) {
        return recorded(record, workshop);
    }
    const std::string changes = detail::join(settings, " ");
    if (!autoscheduler.empty()) {
        return {.autoscheduler =
                    lab::for_threads(changes.empty() ? autoscheduler : autoscheduler + " " + changes,
                                     workshop.target(), context.threads)};
    }
    return {.recipe = recipe_with(Problem::parse("--set " + changes), workshop.starts())};
}

}  // namespace saltern::cli
