#include "generators/common/driver.h"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "generators/common/gpu_lowering.h"
#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

using detail::concat;
using Halide::OutputFileType;

struct Options {
    std::string system = "x86-64-linux";
    std::string target;
    std::string pass;
    std::string problem;
    std::string only;
    std::string repack;
    std::filesystem::path output;
    bool listings = false;

    [[nodiscard]] std::string unit() const { return output.filename(); }
    [[nodiscard]] std::string file(const char* extension) const { return output.string() + extension; }
};

Halide::Target halide_target(const Options& options, const TargetInfo& target) {
    const std::string features = target.features.empty() ? "" : concat("-", target.features);
    return Halide::Target(concat(options.system, features, "-no_runtime-no_bounds_query-user_context"));
}

std::string symbol(const Options& options, size_t row, size_t kernel) {
    return concat("saltern_", options.unit(), "_", row, "_", kernel);
}

/// As `AbstractGenerator::build_module` does, but with our own lowering passes.
Halide::Module lower(const MakeGenerator& make, const Halide::Target& target, const std::string& name) {
    const GeneratorPtr generator = make(Halide::GeneratorContext(target));
    Halide::Pipeline pipeline = generator->build_pipeline();
    std::vector<Halide::Argument> arguments;
    for (const auto& argument : generator->arginfos()) {
        if (argument.dir == Halide::Internal::ArgInfoDirection::Input) {
            const Halide::Parameter input = generator->input_parameter(argument.name).front();
            arguments.emplace_back(
                input.name(),
                input.is_buffer() ? Halide::Argument::InputBuffer : Halide::Argument::InputScalar,
                input.type(), input.dimensions(), input.get_argument_estimates());
        }
    }
    if (target.has_gpu_feature()) {
        add_gpu_lowering(pipeline, target);
    }
    Halide::Module module = pipeline.compile_to_module(arguments, name, target);
    name_device_code(module);
    return module;
}

void write_object(const Options& options, const TargetInfo& target, const std::vector<Blueprint>& rows) {
    std::vector<Halide::Module> modules;
    for (size_t row = 0; row < rows.size(); ++row) {
        for (size_t kernel = 0; kernel < rows[row].kernels.size(); ++kernel) {
            modules.push_back(lower(rows[row].kernels[kernel], halide_target(options, target),
                                    symbol(options, row, kernel)));
        }
    }
    std::map<OutputFileType, std::string> files = {{OutputFileType::object, options.file(".o")}};
    if (options.listings) {
        files[OutputFileType::assembly] = options.file(".s");
        std::ofstream lowered(options.file(".stmt"));
        for (const Halide::Module& module : modules) {
            lowered << module.name() << ":\n" << module.get_conceptual_stmt() << '\n';
        }
    }
    Halide::link_modules(options.unit(), modules).compile(files);
}

void write_rows(const Options& options, const TargetInfo& target, const std::vector<Blueprint>& rows) {
    std::ofstream header(options.file(".h"));
    header.exceptions(std::ios::failbit | std::ios::badbit);
    header << "// Generated.\n#pragma once\n#include <saltern/implementation.h>\n";
    if (!options.repack.empty()) {
        header << "#include \"" << options.repack << ".h\"\n";
    }
    header << "namespace saltern::generated {\n";
    std::ostringstream table;
    for (size_t row = 0; row < rows.size(); ++row) {
        const Blueprint& blueprint = rows[row];
        std::string kernels;
        for (size_t kernel = 0; kernel < blueprint.kernels.size(); ++kernel) {
            header << "extern \"C\" int " << symbol(options, row, kernel) << "_argv(void**);\n";
            kernels += symbol(options, row, kernel) + "_argv, ";
        }
        header << "inline constexpr Kernel " << options.unit() << "_" << row << "[] = {" << kernels << "};\n";
        table << "    {" << std::quoted(concat(target.name, "/", blueprint.name)) << ", "
              << std::quoted(blueprint.pass) << ", " << std::quoted(target.name)
              << ", Backend::" << name_of(target.backend) << ", \"manual\", " << std::quoted(blueprint.recipe)
              << ", " << std::quoted(blueprint.problem) << ", " << options.unit() << "_" << row << ", "
              << (options.repack.empty() ? "nullptr" : options.repack) << "},\n";
    }
    header << "inline constexpr Implementation " << options.unit() << "[] = {\n" << table.str() << "};\n}\n";
}

void run(const Options& options, const Family& family) {
    const TargetInfo& target = detail::find_target(options.target);
    if (!options.problem.empty() && family.fixed == nullptr) {
        detail::refuse("'", options.problem, "' is not an operator's problem");
    }
    std::vector<Blueprint> rows = options.problem.empty()
                                      ? family.stock(options.pass, target)
                                      : std::vector{family.fixed(Problem::parse(options.problem), target)};
    std::erase_if(rows,
                  [&](const Blueprint& row) { return !options.only.empty() && row.name != options.only; });
    if (rows.empty()) {
        detail::refuse("there is nothing to compile for ", options.pass, " on ", target.name);
    }
    write_object(options, target, rows);
    write_rows(options, target, rows);
}

}  // namespace

int generate(int argc, char** argv, const Family& family) {
    try {
        Options options;
        CLI::App app("Compiles Saltern kernels. CMake runs this; see cmake/SalternKernels.cmake.");
        app.add_option("-o,--output", options.output,
                       "Path without extension; its last part names the symbols")
            ->required();
        app.add_option("--system", options.system,
                       "Halide's architecture-bits-os of the program that links it");
        app.add_option("--target", options.target, "x86-avx2, for example");
        app.add_option("--pass", options.pass, "Compile the stock implementations of this pass");
        app.add_option("--only", options.only, "Of those, just this one");
        app.add_option("--problem", options.problem, "Or compile this problem, with its sizes as constants");
        app.add_option("--repack", options.repack, "The name of the output that holds the repack kernels");
        app.add_flag("--listings", options.listings, "Also write the lowered code and the assembly");
        CLI11_PARSE(app, argc, argv);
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
