#include "generators/common/driver.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <fstream>
#include <iostream>

#include "generators/lowering/saved_schedule.h"
#include "runtime/problem/schedule_file.h"

namespace saltern::generators {
namespace {

using namespace detail;

constexpr auto constants_names = std::to_array<Named<Constants>>(
    {{"all", Constants::all}, {"all-but-extents", Constants::all_but_extents}, {"none", Constants::none}});

struct Options {
    ObjectFile object = {.path = {}, .system = "x86-64-linux"};
    std::string target;
    std::string pass;
    std::string problem;
    std::string constants = "all";
    std::string recipe;
    std::string schedule_file;
    std::string autoscheduler;
    unsigned seconds = 300;
    bool or_default = false;
    bool starting_points = false;
};

Constants constants_named(std::string_view name) {
    const auto* found = std::ranges::find(constants_names, name, &Named<Constants>::name);
    if (found == constants_names.end()) {
        refuse("'", name, "' does not say which numbers are constants");
    }
    return found->value;
}

std::string search(const Options& options, const RowSource& row) {
    std::signal(SIGALRM, [](int /*signal*/) {
        constexpr std::string_view message = "saltern: the autoscheduler ran out of time\n";
        std::ignore = write(STDERR_FILENO, message.data(), message.size());
        _exit(1);
    });
    alarm(options.seconds);
    const Halide::Target target = options.object.halide_target();
    const std::string schedule =
        autoschedule(row.kernels.front().generate(target).pipeline, target, options.autoscheduler);
    alarm(0);
    return concat("// problem: ", row.like.empty() ? row.problem : row.like,
                  "\n// constants: ", options.constants, "\n", schedule);
}

Job job_for(const Options& options, const std::string& problem, std::string_view constants) {
    return {Problem::parse(problem), options.pass, options.object.target, constants_named(constants)};
}

RowSource saved_row(const Options& options, const ProblemRows& family) {
    std::ostringstream saved;
    saved << std::ifstream(options.schedule_file).rdbuf();
    const std::string its_problem = schedule_field(saved.view(), "problem");
    if (its_problem.empty()) {
        refuse(options.schedule_file, " is not a saved schedule");
    }
    const Job job = job_for(options, its_problem, schedule_field(saved.view(), "constants"));
    if (!options.problem.empty() && !family.definition_takes(job, Problem::parse(options.problem))) {
        refuse("the saved schedule is for '", its_problem, "', not '", options.problem,
               "'; name an autoscheduler instead");
    }
    RowSource row = family.definition_row(job);
    row.saved_schedule = saved.str();
    return row;
}

RowSource row_for_problem(const Options& options, const ProblemRows& family) {
    if (!options.schedule_file.empty()) {
        return saved_row(options, family);
    }
    const Job job = job_for(options, options.problem, options.constants);
    if (options.autoscheduler.empty()) {
        return family.method_row(job, options.recipe);
    }
    RowSource row = family.definition_row(job);
    row.saved_schedule = search(options, row);
    write_file(options.object.file(".schedule"), row.saved_schedule);
    return row;
}

void compile_problem(const Options& options, const ProblemRows& family) {
    const auto fall_back = [&](const char* cause) {
        if (!options.or_default) {
            throw;
        }
        std::cerr << "saltern: warning: the tuned schedule for '" << options.problem
                  << "' no longer applies, so the default is used. The cause: " << cause << '\n';
        options.object.write({family.method_row(job_for(options, options.problem, "all"), "")});
    };
    try {
        options.object.write({row_for_problem(options, family)});
    } catch (const Halide::Error& error) {
        fall_back(error.what());
    } catch (const Error& error) {
        fall_back(error.what());
    }
}

void print_starting_points(const Options& options, const ProblemRows& family) {
    for (const auto& [recipe, knobs] : family.starting_points(job_for(options, options.problem, "all"))) {
        std::cout << recipe << " |";
        for (const IntegerKey& knob : knobs) {
            std::cout << ' ' << knob.name << ' ' << knob.fallback.value_or(knob.min) << ' ' << knob.min << ' '
                      << knob.max;
        }
        std::cout << '\n';
    }
}

void run(const Options& options, const ReadyMadeRows& ready_made, const ProblemRows* problems) {
    if (options.problem.empty() && options.schedule_file.empty()) {
        options.object.write(ready_made(options.pass, *options.object.target));
    } else if (problems == nullptr) {
        refuse("'", options.problem, "' is not an operator's problem");
    } else if (options.starting_points) {
        print_starting_points(options, *problems);
    } else {
        compile_problem(options, *problems);
    }
}

}  // namespace

int run_generator(int argc, char** argv, const ReadyMadeRows& ready_made, const ProblemRows* problems) {
    try {
        Options options;
        ObjectFile& object = options.object;
        CLI::App app(
            "Compiles Saltern kernels. See cmake/SalternKernels.cmake and autoscheduler/compiler.cpp.");
        app.add_option("-o,--output", object.path, "Path without extension; its last part names the symbols");
        app.add_option("--system", object.system,
                       "Halide's architecture-bits-os of the program that links it");
        app.add_option("--target", options.target, "x86-avx2, for example");
        app.add_option("--repack", object.repack, "The name of the output that holds the repack kernels");
        app.add_option("--pass", options.pass, "Compile the ready-made implementations of this pass");
        app.add_option("--problem", options.problem, "Or only this problem of that pass");
        app.add_option("--constants", options.constants,
                       "Its numbers to compile in: all, all-but-extents or none");
        app.add_option("--recipe", options.recipe, "With this recipe");
        app.add_option("--autoscheduler", options.autoscheduler,
                       "Or with what this finds: NAME key=value ...");
        app.add_option("--seconds", options.seconds, "The autoscheduler's time limit");
        app.add_option("--schedule", options.schedule_file,
                       "Or compile this saved schedule, for its own problem");
        app.add_flag("--or-default", options.or_default,
                     "If the recipe or schedule fails, warn and use the default");
        app.add_flag("--starting-points", options.starting_points,
                     "Only print recipes for the problem, and their knobs");
        app.add_flag("--listings", object.listings,
                     "Also write the loop nest, the lowered code, the assembly and the device code");
        app.add_flag("--html", object.html, "Also write Halide's HTML view");
        app.add_flag("--profile", object.profile, "Sample the time of each stage, and print that at exit");
        CLI11_PARSE(app, argc, argv);
        object.target = &find_target(options.target);
        run(options, ready_made, problems);
        return 0;
    } catch (const Halide::Error& error) {
        std::cerr << error.what() << '\n';
        return 1;
    } catch (const std::exception& error) {
        std::cerr << "saltern: " << error.what() << '\n';
        return 2;
    }
}

}  // namespace saltern::generators
