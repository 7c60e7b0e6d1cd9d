#pragma once

#include "apps/cli/lab_commands.h"
#include "apps/cli/options.h"

namespace saltern::cli {

/// Adds the commands that compile, with their options, to the command line.
class LabCommands {
public:
    LabCommands(CLI::App& app, int& status) : app_(app), status_(status) {
        add_show();
        add_try();
        add_tune();
        add_emit();

        CLI::App* command = add("autoschedule", "Compare the autoschedulers on a problem's class",
                                [&] { return autoschedule(request_); });
        add_runner(*command);
        add_limit(*command);
        command->add_option("--autoscheduler", request_.autoscheduler, "Just this one");
        command->add_option("-o,--output", request_.output, "Save the best schedule");
        command->footer(
            "Example:\n  saltern autoschedule correlation shape=1x8x16x64 pad_size=1 --autoscheduler Li2018");

        command = add("measure", "For try and tune", [&] {
                      return measure_plugins(request_, plugins_, guards_);
                  })->group("");
        command->add_option("--plugin", plugins_);
        command->add_option("--seconds", request_.seconds);
        command->add_flag("--guards", guards_);

        command = add("object", "For saltern_add_library()", [&] {
                      return compile_object(request_, object_);
                  })->group("");
        command->add_option("--schedule", request_.schedule_file)->required();
        command->add_option("--output", request_.output)->required();
        command->add_option("--system", object_.system)->required();
        command->add_option("--repack", object_.repack)->required();
        command->add_flag("--unchecked", request_.unchecked);
    }

private:
    CLI::App* add(const std::string& name, const std::string& summary, std::function<int()> action) {
        CLI::App* command = add_problem_command(app_, name, summary, request_);
        command->add_option(
            "--target", request_.target_name,
            "host (default), x86-avx2, x86-avx512, arm, cuda, opencl or a Halide target string");
        return command->callback([this, action = std::move(action)] { status_ = action(); });
    }

    void add_limit(CLI::App& command) {
        command
            .add_option("--limit", request_.limit,
                        "Seconds for a search and compile. Default: 300, or 60 with --schedule")
            ->check(CLI::Range(1.0, 1e6));
    }

    void add_schedule(CLI::App& command) {
        command
            .add_option("--set", request_.settings, "knob=value, or an autoscheduler's parameter; repeats")
            ->allow_extra_args(false);
        command.add_option("--autoscheduler", request_.autoscheduler,
                           "Adams2019, Mullapudi2016, Li2018 or Anderson2021");
        command.add_option("--record", request_.record, "Take the winner from a tuning record")
            ->excludes("--set", "--autoscheduler");
        command
            .add_option("--schedule", request_.schedule_file,
                        "Your own: C++ that began as `show --starter`, or a saved autoschedule")
            ->excludes("--record", "--autoscheduler")
            ->check([](const std::string& name) { return name.empty() ? "the file's name is empty" : ""; });
    }

    void add_runner(CLI::App& command) {
        command.add_option("--runner", request_.runner, "Measure through this command, such as an emulator");
        command.add_option("--program", request_.program, "Measure with this saltern, built for the target");
    }

    void add_show() {
        CLI::App* command = add("show", "Show a problem's knobs, loop nest and generated code",
                                [&] { return show(request_, views_); });
        add_schedule(*command);
        add_limit(*command);
        for (const auto& [view, help] :
             {std::pair("knobs", "The knobs and their ranges; by default with --loops"),
              {"loops", "The loop nest"},
              {"stmt", "The lowered code"},
              {"assembly", "The CPU's assembly"},
              {"ptx", "CUDA's PTX"},
              {"opencl", "The OpenCL source"},
              {"profile", "Run it, and show each stage's time"}}) {
            command->add_flag(std::string("--") + view, views_.wanted[view], help);
        }
        command->get_option("--ptx")->excludes("--opencl");
        command->add_option("--html", views_.html, "Write Halide's HTML view to this file");
        command->add_flag("--starter", views_.starter,
                          "Only print a schedule to edit: a plain one of the definition, or the one that the "
                          "options select");
        command->footer(
            "Example:\n  saltern show correlation shape=1x96x28x64 max_displacement=4 pad_size=4 --knobs");
    }

    void add_try() {
        CLI::App* command =
            add("try", "Compile one schedule, check it, and time it beside the shipped kernel",
                [&] { return try_schedule(request_); });
        add_schedule(*command);
        add_runner(*command);
        add_limit(*command);
        command->footer(
            "Example:\n  saltern try correlation shape=1x96x28x64 max_displacement=4 pad_size=4 --set "
            "tile_v=3");
    }

    void add_tune() {
        CLI::App* command =
            add("tune", "Search for a problem's fastest schedule", [&] { return tune(request_, tuning_); });
        add_file_option(*command, request_);
        add_runner(*command);
        command
            ->add_option("--budget", request_.seconds,
                         "Seconds for each problem, earlier runs included. Default: 300")
            ->check(CLI::Range(0.0, 1e6));
        command->add_option("-o,--output", request_.output, "The record. One that exists is resumed");
        command->add_option("--report", tuning_.report, "Also write this HTML page");
        command
            ->add_option("--export", tuning_.export_to,
                         "Only compile, into a folder to carry to another machine")
            ->excludes("--output", "--report");
        command->add_option("--import", tuning_.import_from, "Only measure such a folder")
            ->excludes("--export", "problem", "--file");
        command->footer(
            "Example:\n  saltern tune correlation shape=1x48x40x72 max_displacement=5 pad_size=5 --budget 5 "
            "-o tuned.json");
    }

    void add_emit() {
        CLI::App* command = add("emit", "Write a static library, a C header and a launcher for one problem",
                                [&] { return emit(request_, name_); });
        add_schedule(*command);
        add_runner(*command);
        add_limit(*command);
        command
            ->add_flag("--unchecked", request_.unchecked, "Emit a --schedule that no device here can check")
            ->needs("--schedule");
        command->add_option("-o,--output", request_.output, "The folder")->required();
        command->add_option("--name", name_,
                            "Starts the library's symbols. Default: the folder's name, as an identifier");
        command->footer(
            "Example:\n  saltern emit correlation shape=1x96x28x64 max_displacement=4 pad_size=4 --target "
            "x86-avx2 -o flow");
    }

    CLI::App& app_;
    int& status_;
    LabRequest request_;
    Views views_;
    Tuning tuning_;
    std::string name_;
    std::vector<std::string> plugins_;
    bool guards_ = false;
    ObjectRequest object_;
};

}  // namespace saltern::cli
