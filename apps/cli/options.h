#pragma once

// Options that several commands have.

#include <CLI/CLI.hpp>
#include <map>

#include "apps/cli/commands.h"

namespace saltern::cli {

/// An option whose value is one of a few names, in any letter case.
template <typename Value>
void add_choice(CLI::App& command, const std::string& flag, Value& value,
                const std::map<std::string, Value>& names, const std::string& help) {
    command
        .add_option_function<std::string>(
            flag, [&value, names](const std::string& name) { value = names.at(name); }, help)
        ->transform(CLI::IsMember(names, CLI::ignore_case));
}

inline CLI::App* add_problem_command(CLI::App& app, const std::string& name, const std::string& summary,
                                     Request& request) {
    CLI::App* command = app.add_subcommand(name, summary);
    command->add_option("problem", request.words, "OPERATOR key=value ...");
    add_choice(*command, "--backend", request.context.backend,
               {{"cpu", Backend::cpu}, {"opencl", Backend::opencl}, {"cuda", Backend::cuda}}, "Default: cpu");

    command->add_option("--threads", request.context.threads, "Default: every CPU that this process may use");
    add_choice(*command, "--max-isa", request.context.max_isa,
               {{"baseline", Isa::baseline}, {"avx2", Isa::avx2}, {"avx512", Isa::avx512}},
               "Use no later x86 code");
    command->add_option("--device", request.context.device, "Which CUDA or OpenCL device. Default: 0");
    return command;
}

inline CLI::App* add_kernel_command(CLI::App& app, const std::string& name, const std::string& summary,
                                    Request& request) {
    CLI::App* command = add_problem_command(app, name, summary, request);
    command->add_option("--impl", request.implementation,
                        "Use this implementation, as `saltern list` names it");
    command->add_flag("--check-bounds", request.context.check_bounds,
                      "On OpenCL, fail if a kernel leaves a buffer");
    return command;
}

inline void add_file_option(CLI::App& command, Request& request) {
    command.add_option("--file", request.file, "Or a file with NAME OPERATOR key=value ... on each line")
        ->excludes("problem");
}

}  // namespace saltern::cli
