// The command line of every generator. CMake and the schedule lab run it.

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <fstream>
#include <iostream>

#include "generators/common/saved_schedule.h"
#include "generators/common/unit.h"
#include "runtime/problem/schedule_file.h"

namespace saltern::generators {
namespace {

using namespace detail;

constexpr auto constants_names = std::to_array<Named<Constants>>(
    {{"all", Constants::all}, {"all-but-extents", Constants::all_but_extents}, {"none", Constants::none}});

struct Options {
    Unit unit = {.path = {}, .system = "x86-64-linux"};
    std::string target;
    std::string pass;
    std::string only;
    std::string problem;
    std::string constants = "all";
    std::string recipe;
    std::string schedule_file;
    std::string autoscheduler;
    unsigned seconds = 300;
    bool or_default = false;
    bool starts = false;
};

Constants constants_named(std::string_view name) {
    const auto* found = std::ranges::find(constants_names, name, &Named<Constants>::name);
    if (found == constants_names.end()) {
        refuse("'", name, "' does not say which numbers are constants");
    }
    return found->value;
}

std::string search(const Options& options, const Blueprint& blueprint) {
    std::signal(SIGALRM, [](int /*signal*/) {
        constexpr std::string_view message = "saltern: the autoscheduler ran out of time\n";
        std::ignore = write(STDERR_FILENO, message.data(), message.size());
        _exit(1);
    });
    alarm(options.seconds);
    const Halide::Target target = options.unit.halide_target();
    const GeneratorPtr generator = blueprint.kernels.front()(Halide::GeneratorContext(target));
    const std::string schedule = autoschedule(generator->build_pipeline(), target, options.autoscheduler);
    alarm(0);
    return concat("// problem: ", blueprint.like.empty() ? blueprint.problem : blueprint.like,
                  "\n// constants: ", options.constants, "\n", schedule);
}

Blueprint commission(const Options& options, const Family& family) {
    std::ostringstream saved;
    if (!options.schedule_file.empty()) {
        saved << std::ifstream(options.schedule_file).rdbuf();
        if (schedule_field(saved.view(), "problem").empty()) {
            refuse(options.schedule_file, " is not a saved schedule");
        }
    }
    const bool replay = !saved.view().empty();
    const Commission asked{
        .problem = Problem::parse(replay ? schedule_field(saved.view(), "problem") : options.problem),
        .target = options.unit.target,
        .constants = constants_named(replay ? schedule_field(saved.view(), "constants") : options.constants),
        .recipe = options.recipe,
        .autoscheduled = replay || !options.autoscheduler.empty(),
        .must_take = replay && !options.problem.empty() ? std::optional(Problem::parse(options.problem))
                                                        : std::nullopt};
    Blueprint blueprint = family.commission(asked);
    if (asked.autoscheduled) {
        blueprint.schedule = replay ? saved.str() : search(options, blueprint);
        write_file(options.unit.file(".schedule"), blueprint.schedule);
    }
    return blueprint;
}

void compile_one(const Options& options, const Family& family) {
    const auto fall_back = [&](const char* cause) {
        if (!options.or_default) {
            throw;
        }
        std::cerr << "saltern: warning: the tuned schedule for '" << options.problem
                  << "' no longer applies, so the default is used. The cause: " << cause << '\n';
        options.unit.write({family.commission({Problem::parse(options.problem), options.unit.target})});
    };
    try {
        options.unit.write({commission(options, family)});
    } catch (const Halide::Error& error) {
        fall_back(error.what());
    } catch (const Error& error) {
        fall_back(error.what());
    }
}

void print_starts(const Options& options, const Family& family) {
    for (const auto& [recipe, knobs] : family.starts(Problem::parse(options.problem), *options.unit.target)) {
        std::cout << recipe << " |";
        for (const IntegerKey& knob : knobs) {
            std::cout << ' ' << knob.name << ' ' << knob.fallback.value_or(knob.min) << ' ' << knob.min << ' '
                      << knob.max;
        }
        std::cout << '\n';
    }
}

void run(const Options& options, const Family& family) {
    if (options.problem.empty() && options.schedule_file.empty()) {
        std::vector<Blueprint> rows = family.stock(options.pass, *options.unit.target);
        std::erase_if(
            rows, [&](const Blueprint& row) { return !options.only.empty() && row.name != options.only; });
        if (rows.empty()) {
            refuse("there is nothing to compile for ", options.pass, " on ", options.target);
        }
        options.unit.write(rows);
    } else if (family.commission == nullptr) {
        refuse("'", options.problem, "' is not an operator's problem");
    } else if (options.starts) {
        print_starts(options, family);
    } else {
        compile_one(options, family);
    }
}

}  // namespace

int generate(int argc, char** argv, const Family& family) {
    try {
        Options options;
        Unit& unit = options.unit;
        CLI::App app(
            "Compiles Saltern kernels. See cmake/SalternKernels.cmake and autoscheduler/workshop.cpp.");
        app.add_option("-o,--output", unit.path, "Path without extension; its last part names the symbols");
        app.add_option("--system", unit.system, "Halide's architecture-bits-os of the program that links it");
        app.add_option("--target", options.target, "x86-avx2, for example");
        app.add_option("--repack", unit.repack, "The name of the output that holds the repack kernels");
        app.add_option("--pass", options.pass, "Compile the stock implementations of this pass");
        app.add_option("--only", options.only, "Of those, just this one");
        app.add_option("--problem", options.problem, "Or compile this problem");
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
        app.add_flag("--starts", options.starts, "Only print recipes for the problem, and their knobs");
        app.add_flag("--listings", unit.listings,
                     "Also write the loop nest, the lowered code, the assembly and the device code");
        app.add_flag("--html", unit.html, "Also write Halide's HTML view");
        app.add_flag("--profile", unit.profile, "Sample the time of each stage, and print that at exit");
        CLI11_PARSE(app, argc, argv);
        unit.target = &find_target(options.target);
        run(options, family);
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
