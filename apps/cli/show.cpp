#include <algorithm>
#include <iostream>

#include "apps/cli/lab_commands.h"
#include "apps/cli/text_table.h"

namespace saltern::cli {
namespace {

using detail::concat;

void print_knobs(const lab::Compiler& compiler, const lab::Schedule& schedule) {
    std::cout << compiler.problem().text() << "\n"
              << compiler.target().name() << ": " << schedule.label() << "\n\n";
    if (!schedule.autoscheduler.empty()) {
        std::cout << schedule.source << '\n';
        return;
    }
    const lab::StartingPoint chosen{schedule.recipe, {}};
    const std::string method = Problem::parse(schedule.recipe).name();
    std::vector<std::string> methods;
    std::vector<lab::Knob> knobs;
    for (const lab::StartingPoint& start : compiler.starting_points()) {
        const std::string name = Problem::parse(start.recipe).name();
        knobs = name == method || knobs.empty() ? start.knobs : knobs;
        if (std::ranges::find(methods, name) == methods.end()) {
            methods.push_back(name);
        }
    }
    TextTable table({"knob", ">value", "range"});
    table.add({"method", method, detail::join(methods)});
    for (const lab::Knob& knob : knobs) {
        table.add({knob.name, concat(chosen.value(knob)), concat(knob.min, " to ", knob.max)});
    }
    table.print();
    std::cout << '\n';
}

void print_profile(const LabRequest& request, const lab::Compiler& compiler, lab::Schedule schedule) {
    if (compiler.target().info->backend != Backend::cpu) {
        detail::fail(ErrorKind::unsupported,
                     "--profile is for CPU targets: on a GPU the stages are one kernel");
    }
    using lab::operator+;
    const lab::Path plugin = compiler.compile(schedule, request.seconds, {"--profile"});
    const lab::Outcome outcome = lab::run_program(
        request.bench().command(compiler.problem(), compiler.target(), 2) + lab::Command{"--plugin", plugin});
    if (!outcome.fault.empty()) {
        throw Error(ErrorKind::device, outcome.fault);
    }
    // Halide's profiler reports as the process ends, after the one line of the measurement.
    std::cout << outcome.output.substr(outcome.output.find('\n') + 1);
}

}  // namespace

int show(LabRequest request, Views views) {
    lab::check_outputs({views.html}, {request.record});
    auto& wanted = views.wanted;
    if (views.html.empty() && std::ranges::none_of(wanted, [](const auto& view) { return view.second; })) {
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
            compiler.compile(schedule, request.seconds, {flag}).replace_extension(extension));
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
            compiler.compile(schedule, request.seconds);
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
