#include <CLI/CLI.hpp>
#include <iostream>

#include "apps/cli/lab_options.h"
#include "runtime/problem/text.h"

namespace saltern::cli {
namespace {

int dispatch(int argc, char** argv) {
    CLI::App app("Runs, checks, times and tunes Saltern's operators.", "saltern");
    app.set_version_flag("--version", SALTERN_VERSION);
    app.require_subcommand(0, 1);
    app.footer(
        "Exit status: 0 done; 1 a check or the device failed; 2 the request is invalid or unsupported.");
    Request request;
    int status = exit_done;

    std::string operator_name;
    CLI::App* command = app.add_subcommand("list", "Show the implementations, and what each accepts");
    command->add_option("operator", operator_name, "Default: all");
    command->footer("Example:\n  saltern list correlation");
    command->callback([&] { status = list(operator_name); });

    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    command = add_kernel_command(app, "run", "Run an operator on .npy files", request);
    command->add_option("-i,--input", inputs, "Once for each input, in order")
        ->allow_extra_args(false)
        ->required();
    command->add_option("-o,--output", outputs, "Once for each output")->allow_extra_args(false)->required();
    command->footer(
        "Examples:\n"
        "  saltern run correlation max_displacement=4 pad_size=4 -i a.npy -i b.npy -o costs.npy\n"
        "  saltern run correlation_backward_data1 pad_size=1 -i grad.npy -i a.npy -i b.npy -o grad_a.npy");
    command->callback([&] { status = run(request, inputs, outputs); });

    command =
        add_kernel_command(app, "check", "Compare every implementation with the float64 reference", request);
    add_file_option(*command, request);
    command->footer(
        "Examples:\n"
        "  saltern check correlation shape=2x5x17x33 kernel_size=3 pad_size=2 dtype=bf16\n"
        "  saltern check --file workloads.txt");
    command->callback([&] { status = check(request); });

    BenchOptions timing;
    command = add_kernel_command(app, "bench",
                                 "Verify a result, then time it against this machine's roofline", request);
    add_file_option(*command, request);
    command->add_flag("--json", timing.json, "Print a JSON object for each problem, and nothing else");
    command->add_flag("--cold", timing.cold, "Keep the weights out of the cache, as in a model");
    command->add_flag("--sequence", timing.sequence,
                      "Run the file's layers one after another, as a model does");
    command
        ->add_option("--seconds", timing.seconds,
                     "Time each problem, or the sequence, for this long. Default: 0.5")
        ->check(CLI::Range(0.0, 3600.0));
    command->footer(
        "Examples:\n"
        "  saltern bench correlation shape=1x96x28x64 max_displacement=4 pad_size=4\n"
        "  saltern bench --file workloads.txt --threads 2 --json");
    command->callback([&] { status = bench(request, timing); });

    LabCommands lab_commands(app, status);

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help_or_version) {
        return app.exit(help_or_version);
    }
    if (app.get_subcommands().empty()) {
        throw CLI::ValidationError(
            "name a command: list, run, check, bench, show, try, tune or emit; --help says more");
    }
    return status;
}

int report(const char* message, int status) {
    std::cerr << "saltern: " << detail::short_line(message) << '\n';
    return status;
}

}  // namespace
}  // namespace saltern::cli

int main(int argc, char** argv) {
    using namespace saltern::cli;
    using saltern::ErrorKind;
    try {
        const int status = dispatch(argc, argv);
        return std::cout.flush() ? status : report("cannot write to standard output", exit_failed);
    } catch (const CLI::Error& error) {
        return report(error.what(), exit_refused);
    } catch (const saltern::Error& error) {
        // Standard error gets one line, so a compiler's many go before it, to standard output.
        if (const auto* in_schedule = dynamic_cast<const saltern::lab::ScheduleError*>(&error)) {
            std::cout << in_schedule->messages() << std::flush;
        }
        const bool refused = error.kind() == ErrorKind::invalid || error.kind() == ErrorKind::unsupported;
        return report(error.what(), refused ? exit_refused : exit_failed);
    } catch (const std::bad_alloc&) {
        return report("out of memory: the problem's tensors do not fit", exit_failed);
    } catch (const std::exception& error) {
        return report(error.what(), exit_failed);
    }
}
