#include "generators/common/driver.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <fstream>
#include <iostream>

#include "generators/common/starter.h"
#include "generators/common/user_schedule.h"
#include "generators/lowering/saved_schedule.h"
#include "runtime/problem/schedule_file.h"

namespace saltern::generators {
namespace {

using namespace detail;

constexpr auto constants_names = std::to_array<Named<Constants>>(
    {{"all", Constants::all}, {"all-but-extents", Constants::all_but_extents}, {"none", Constants::none}});

/// What to print about a problem, in place of compiling it.
enum class Query { none, recipes, knobs, starter, loop_nests };

struct Options {
    ObjectFile object = {.path = {}, .system = "x86-64-linux"};
    std::string target;
    std::string pass;
    std::string problem;
    std::string constants = "all";
    std::string recipe;
    std::vector<std::string> calls;
    std::string schedule_file;
    std::string autoscheduler;
    unsigned seconds = 300;
    bool or_default = false;
    bool users_file = false;
    Query query = Query::none;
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
        autoschedule(row.kernels.front().generate(target, {}).pipeline, target, options.autoscheduler);
    alarm(0);
    return concat("// problem: ", row.like.empty() ? row.problem : row.like,
                  "\n// constants: ", options.constants, "\n", schedule);
}

Job job_for(const Options& options, const std::string& problem, std::string_view constants) {
    return {Problem::parse(problem), options.pass, options.object.target, constants_named(constants)};
}

/// Reads `SLOT:NUMBER,_,NUMBER...`, where an underscore stands for a number that varies.
KnownCalls read_calls(const std::string& text) {
    std::istringstream words(text);
    KnownCalls calls{};
    words >> calls.slot;
    words.ignore();
    for (std::string number; std::getline(words, number, ',');) {
        calls.arguments.push_back(number == "_" ? std::nullopt : std::optional(std::stoi(number)));
    }
    return calls;
}

/// A problem's definition, and the saved schedule for it.
struct Autoscheduled {
    RowSource row;
    std::string saved;
};

Autoscheduled read_saved(const Options& options, const ProblemRows& family) {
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
    return {family.definition_row(job), saved.str()};
}

RowSource scheduled_row(Autoscheduled definition) {
    const std::string autoscheduler = schedule_field(definition.saved, "autoscheduler");
    definition.row.origin = autoscheduler.substr(0, autoscheduler.find(' '));
    definition.row.schedule = std::bind_front(apply_schedule, definition.saved);
    return definition.row;
}

RowSource row_for_problem(const Options& options, const ProblemRows& family) {
    if (!options.schedule_file.empty()) {
        return scheduled_row(read_saved(options, family));
    }
    const Job job = job_for(options, options.problem, options.constants);
    if (!options.autoscheduler.empty()) {
        const RowSource row = family.definition_row(job);
        const std::string saved = search(options, row);
        write_file(options.object.file(".schedule"), saved);
        return scheduled_row({row, saved});
    }
    if (has_user_schedule()) {
        RowSource row = family.definition_row(job);
        row.schedule = [target = job.target](const Halide::Pipeline& pipeline) {
            apply_user_schedule(pipeline, *target);
        };
        return row;
    }
    if (options.users_file && options.recipe.empty()) {
        refuse(
            "the file neither defines saltern::schedule(const Stages&), nor has a method's `// recipe:` "
            "line");
    }
    RowSource row = family.method_row(job, options.recipe);
    if (options.users_file) {
        row.schedule = [](const Halide::Pipeline& /*pipeline*/) {
        };  // The method has called the file's functions.
    }
    std::ranges::transform(options.calls, std::back_inserter(row.calls), read_calls);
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

/// Prints a line each for the canonical recipe, its tile's sums, the kernels' kinds of argument, and each
/// knob.
void print_knobs(const Job& job, const std::string& recipe, const ProblemRows& family) {
    const RowSource row = family.method_row(job, recipe);
    std::cout << row.recipe << '\n' << row.tile_sums << '\n';
    for (const KernelSource& kernel : row.kernels) {
        std::cout << kernel.argument_kinds << ' ';
    }
    for (const Knob& knob : family.knobs(job, row)) {
        std::cout << '\n' << knob.line();
    }
}

std::string starter_for(const Options& options, const Job& job, const ProblemRows& family) {
    const auto pipeline_of = [&](const RowSource& row) {
        return row.kernels.front().generate(options.object.halide_target(), {}).pipeline;
    };
    if (options.schedule_file.empty()) {
        return starter(pipeline_of(family.definition_row(job)), *job.target);
    }
    const auto [row, saved] = read_saved(options, family);
    return starter_from(saved, pipeline_of(row));
}

void answer(const Options& options, const ProblemRows& family) {
    const Job job = job_for(options, options.problem, "all");
    switch (options.query) {
    case Query::recipes:
        std::cout << join(family.starting_recipes(job), "\n");
        break;
    case Query::knobs:
        print_knobs(job, options.recipe, family);
        break;
    case Query::starter:
        std::cout << starter_for(options, job, family);
        break;
    default:
        std::cout << join(family.loop_nests(job, options.recipe), "\n");
    }
}

void run(const Options& options, const ReadyMadeRows& ready_made, const ProblemRows* problems) {
    if (options.problem.empty() && options.schedule_file.empty()) {
        options.object.write(ready_made(options.pass, *options.object.target));
    } else if (problems == nullptr) {
        refuse("'", options.problem, "' is not an operator's problem");
    } else if (options.query != Query::none) {
        answer(options, *problems);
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
        app.add_option("--calls", options.calls, "And a version of a kernel for each of these calls")
            ->delimiter(' ');
        app.add_option("--autoscheduler", options.autoscheduler,
                       "Or with what this finds: NAME key=value ...");
        app.add_option("--seconds", options.seconds, "The autoscheduler's time limit");
        app.add_option("--schedule", options.schedule_file,
                       "Or compile this saved schedule, for its own problem");
        app.add_flag("--or-default", options.or_default,
                     "If the recipe or schedule fails, warn and use the default");
        const std::map<std::string, Query> queries = {{"recipes", Query::recipes},
                                                      {"knobs", Query::knobs},
                                                      {"starter", Query::starter},
                                                      {"loop-nests", Query::loop_nests}};
        app.add_option("--print", options.query, "Only print this about the problem")
            ->transform(CLI::CheckedTransformer(queries));
        app.add_flag("--users-file", options.users_file,
                     "A user's file is linked in. End an error with a line of its calls that led there");
        app.add_flag("--listings", object.listings,
                     "Also write the loop nest, the lowered code, the assembly and the device code");
        app.add_flag("--html", object.html, "Also write Halide's HTML view");
        app.add_flag("--profile", object.profile, "Sample the time of each stage, and print that at exit");
        CLI11_PARSE(app, argc, argv);
        object.target = &find_target(options.target);
        if (options.users_file) {
            note_where_errors_arise();
        }
        run(options, ready_made, problems);
        return 0;
    } catch (const Halide::Error& error) {
        std::cerr << error.what() << '\n';
        return 1;
    } catch (const std::exception& error) {
        std::cerr << "saltern: " << error.what() << '\n';
        if (const std::vector<uintptr_t> calls = calls_before_error(); !calls.empty()) {
            std::cerr << "called from";
            std::ranges::for_each(calls, [](uintptr_t call) { std::cerr << ' ' << std::hex << call; });
        }
        return 2;
    }
}

}  // namespace saltern::generators
