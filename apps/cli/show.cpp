#include <algorithm>
#include <iostream>

#include "apps/cli/lab_commands.h"
#include "apps/cli/text_table.h"
#include "autoscheduler/schedule_file.h"

namespace saltern::cli {
namespace {

using detail::concat;

void print_knobs(const lab::Compiler& compiler, const lab::Schedule& schedule) {
    std::cout << compiler.problem().text() << "\n"
              << compiler.target().name() << ": " << schedule.label() << "\n\n";
    if (schedule.recipe.empty()) {
        std::cout << schedule.source << (schedule.source.empty() ? "" : "\n");
        return;
    }
    const lab::Recipe recipe = compiler.describe(schedule.recipe);
    TextTable table({"knob", ">value", "range"});
    table.add({"method", Problem::parse(recipe.text).name(),
               detail::join(methods_of(compiler.starting_recipes()))});
    for (const lab::Knob& knob : recipe.knobs) {
        table.add({knob.name, knob.value,
                   knob.choices.empty() ? concat(knob.min, " to ", knob.max) : detail::join(knob.choices)});
    }
    table.add({"constants", schedule.constants, "all, none"});
    table.print();
    std::cout << '\n';
}

void print_profile(const LabRequest& request, const lab::Compiler& compiler, lab::Schedule schedule) {
    if (!compiler.target().is_cpu()) {
        detail::fail(ErrorKind::unsupported,
                     "--profile is for CPU targets: on a GPU the stages are one kernel");
    }
    using lab::operator+;
    const lab::Path plugin = compiler.compile(schedule, request.limit_seconds(), {"--profile"});
    const lab::Outcome outcome = lab::run_program(
        request.bench().command(compiler.problem(), compiler.target(), 2) + lab::Command{"--plugin", plugin});
    if (!outcome.fault.empty()) {
        throw Error(ErrorKind::device, outcome.fault);
    }
    // Halide's profiler reports as the process ends, after the one line of the measurement.
    std::cout << outcome.output.substr(outcome.output.find('\n') + 1);
}

std::string starter(const LabRequest& request) {
    const lab::Compiler compiler = request.compiler();
    const bool is_plain =
        request.settings.empty() && (request.record + request.autoscheduler + request.schedule_file).empty();
    lab::Schedule schedule = is_plain ? lab::Schedule() : request.schedule(compiler);
    if (schedule.file && schedule.source.empty()) {
        return schedule.file->text();
    }
    const std::string head =
        concat("// A schedule for ", compiler.target().name(),
               ", to give to `saltern try` as --schedule:\n//     ", compiler.problem().text(), "\n");
    if (!schedule.recipe.empty()) {
        return head + lab::ScheduleFile::method_starter(compiler, schedule.recipe);
    }
    if (!schedule.autoscheduler.empty() && schedule.source.empty()) {
        compiler.compile(schedule, request.limit_seconds());
    }
    const char* legend = is_plain ? "// Axes are listed innermost first, with their extents where those are "
                                    "known. A stage with no\n// directives is computed wherever it is read.\n"
                                  : "";
    return concat(head, legend, "\n", compiler.definition_starter(schedule));
}

}  // namespace

int show(LabRequest request, Views views) {
    lab::check_outputs({views.html}, {request.record, request.schedule_file});
    auto& wanted = views.wanted;
    const bool asks_for_a_view =
        !views.html.empty() || std::ranges::any_of(wanted, [](const auto& view) { return view.second; });
    if (views.starter) {
        if (asks_for_a_view) {
            detail::refuse("--starter prints a file, so it goes with no other view");
        }
        std::cout << starter(request);
        return exit_done;
    }
    if (!asks_for_a_view) {
        wanted["knobs"] = wanted["loops"] = true;
    }
    if (wanted["ptx"] || wanted["opencl"]) {
        request.context.backend = wanted["ptx"] ? Backend::cuda : Backend::opencl;
        if (request.target().info->backend != request.context.backend) {
            detail::refuse("--target ", request.target_name, " has no ",
                           wanted["ptx"] ? "PTX" : "OpenCL source");
        }
    }
    const lab::Compiler compiler = request.compiler();
    lab::Schedule schedule = request.schedule(compiler);
    const auto listing = [&](const char* extension, const char* flag) {
        return lab::read_file(
            compiler.compile(schedule, request.limit_seconds(), {flag}).replace_extension(extension));
    };

    std::string text = wanted["loops"] ? listing(".loops", "--listings") : "";
    text += wanted["stmt"] ? listing(".stmt", "--listings") : "";
    text += wanted["assembly"] ? listing(".s", "--listings") : "";
    text += wanted["ptx"] || wanted["opencl"] ? listing(".device", "--listings") : "";
    if (!views.html.empty()) {
        lab::write_file(views.html, listing(".html", "--html"));
    }
    if (wanted["knobs"]) {
        if (!schedule.autoscheduler.empty()) {
            compiler.compile(schedule, request.limit_seconds());
        }
        print_knobs(compiler, schedule);
    }
    std::cout << text;
    if (wanted["profile"]) {
        print_profile(request, compiler, schedule);
    }
    return exit_done;
}

}  // namespace saltern::cli
