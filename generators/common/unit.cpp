#include "generators/common/unit.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>

#include "generators/common/gpu_lowering.h"
#include "generators/common/saved_schedule.h"
#include "generators/common/whole_vectors.h"
#include "runtime/problem/schedule_file.h"

namespace saltern::generators {
namespace {

using detail::concat;
using Halide::OutputFileType;

std::string symbol(const Unit& unit, size_t row, size_t kernel) {
    return concat("saltern_", unit.path.filename().string(), "_", row, "_", kernel);
}

std::vector<Halide::Argument> inputs_of(Halide::Internal::AbstractGenerator& generator) {
    std::vector<Halide::Argument> arguments;
    for (const auto& argument : generator.arginfos()) {
        if (argument.dir == Halide::Internal::ArgInfoDirection::Input) {
            const Halide::Parameter input = generator.input_parameter(argument.name).front();
            const auto kind =
                input.is_buffer() ? Halide::Argument::InputBuffer : Halide::Argument::InputScalar;
            arguments.emplace_back(input.name(), kind, input.type(), input.dimensions(),
                                   input.get_argument_estimates());
        }
    }
    return arguments;
}

/// Halide only prints it.
std::string loop_nest(Halide::Pipeline& pipeline) {
    const std::ostringstream text;
    const auto restore = [](std::streambuf* original) { std::cerr.rdbuf(original); };
    const std::unique_ptr<std::streambuf, decltype(restore)> captured(std::cerr.rdbuf(text.rdbuf()));
    pipeline.print_loop_nest();
    return text.str();
}

/// As `AbstractGenerator::build_module` does, but with a saved schedule and our own lowering passes. Adds the
/// loop nest to `loops`, if listings are asked for.
Halide::Module lower(const Unit& unit, const MakeGenerator& make, const std::string& schedule,
                     const std::string& name, std::string& loops) {
    Halide::Target target = unit.halide_target();
    const GeneratorPtr generator = make(Halide::GeneratorContext(target));
    Halide::Pipeline pipeline = generator->build_pipeline();
    // Only a kernel that needs them asks for doubles, which not every device has.
    if (target.has_feature(Halide::Target::OpenCL) &&
        pipeline.outputs().front().type() == Halide::Float(64)) {
        target.set_feature(Halide::Target::CLDoubles);
    }
    if (!schedule.empty()) {
        apply_schedule(schedule, pipeline);
    }
    if (target.has_gpu_feature()) {
        add_gpu_lowering(pipeline, target, schedule.empty());
    } else {
        prefer_whole_vectors(pipeline, target);
    }
    if (unit.listings) {
        loops += loop_nest(pipeline);
    }
    // A plan asks an autoscheduled CPU kernel whether its tiles fit.
    target.set_feature(Halide::Target::NoBoundsQuery, schedule.empty() || target.has_gpu_feature());
    // An autoscheduler's tasks may overlap. Results repeat only if both round each shared element alike.
    target.set_feature(Halide::Target::StrictFloat, !schedule.empty() && !target.has_gpu_feature());
    Halide::Module module = pipeline.compile_to_module(inputs_of(*generator), name, target);
    name_device_code(module);

    // Its device code is complete, and only modules of one target can be linked.
    Halide::Module linkable(name, unit.halide_target(), module.get_metadata_name_map());
    std::ranges::for_each(module.buffers(), [&](const auto& buffer) { linkable.append(buffer); });
    std::ranges::for_each(module.functions(), [&](const auto& function) { linkable.append(function); });
    linkable.set_conceptual_code_stmt(module.get_conceptual_stmt());
    linkable.set_any_strict_float(module.any_strict_float());
    return linkable;
}

void write_listings(const Unit& unit, const std::vector<Halide::Module>& modules) {
    std::string lowered;
    std::string device_code;
    for (const Halide::Module& module : modules) {
        lowered += concat(module.name(), ":\n", module.get_conceptual_stmt(), "\n");
        for (const Halide::Buffer<>& code : module.buffers()) {
            device_code +=
                code.name().ends_with("source_kernels") ? static_cast<const char*>(code.data()) : "";
        }
    }
    write_file(unit.file(".stmt"), lowered);
    write_file(unit.file(".device"), device_code);
}

void write_object(const Unit& unit, const std::vector<Blueprint>& rows) {
    std::vector<Halide::Module> modules;
    std::string loops;
    for (size_t row = 0; row < rows.size(); ++row) {
        for (size_t kernel = 0; kernel < rows[row].kernels.size(); ++kernel) {
            const std::string schedule = kernel == 0 ? rows[row].schedule : "";
            modules.push_back(
                lower(unit, rows[row].kernels[kernel], schedule, symbol(unit, row, kernel), loops));
        }
    }
    const Blueprint& first = rows.front();
    std::string helpers_loops;  // No knob changes these, so they are not shown.
    for (size_t helper = 0; helper < first.helpers.size(); ++helper) {
        modules.push_back(lower(unit, first.helpers[helper], "",
                                symbol(unit, 0, first.kernels.size() + helper), helpers_loops));
    }
    std::map<OutputFileType, std::string> files = {{OutputFileType::object, unit.file(".o")}};
    if (unit.listings) {
        files[OutputFileType::assembly] = unit.file(".s");
        write_file(unit.file(".loops"), loops);
        write_listings(unit, modules);
    }
    if (unit.html) {
        modules.front().compile({{OutputFileType::conceptual_stmt_html, unit.file(".html")}});
    }
    Halide::Module linked = Halide::link_modules(unit.path.filename(), modules);
    // Linking forgets this.
    linked.set_any_strict_float(std::ranges::any_of(modules, &Halide::Module::any_strict_float));
    linked.compile(files);
}

std::string origin_of(const Blueprint& row) {
    const std::string autoscheduler = detail::schedule_field(row.schedule, "autoscheduler");
    return row.schedule.empty() ? "manual" : autoscheduler.substr(0, autoscheduler.find(' '));
}

void write_header(const Unit& unit, const std::vector<Blueprint>& rows) {
    const std::string name = unit.path.filename();
    const TargetInfo& target = *unit.target;
    std::ostringstream header;
    header << "// Generated.\n#pragma once\n#include \"saltern/implementation.h\"\n";
    if (!unit.repack.empty()) {
        header << "#include \"" << unit.repack << ".h\"\n";
    }
    header << "namespace saltern::generated {\n";
    std::ostringstream table;
    for (size_t index = 0; index < rows.size(); ++index) {
        const Blueprint& row = rows[index];
        std::string kernels;
        for (size_t kernel = 0; kernel < row.kernels.size() + row.helpers.size(); ++kernel) {
            const size_t owner = kernel < row.kernels.size() ? index : 0;
            if (owner == index) {
                header << "extern \"C\" int " << symbol(unit, index, kernel) << "_argv(void**);\n";
            }
            kernels += symbol(unit, owner, kernel) + "_argv, ";
        }
        header << "inline constexpr Kernel " << name << "_" << index << "[] = {" << kernels << "};\n";
        table << "    {" << std::quoted(concat(target.name, "/", row.name)) << ", " << std::quoted(row.pass)
              << ", " << std::quoted(target.name) << ", Backend::" << name_of(target.backend) << ", "
              << std::quoted(origin_of(row)) << ", " << std::quoted(row.recipe) << ", "
              << std::quoted(row.problem) << ", " << name << "_" << index << ", "
              << (unit.repack.empty() ? "nullptr" : unit.repack) << ", " << std::quoted(row.like) << "},\n";
    }
    header << "inline constexpr Implementation " << name << "[] = {\n" << table.str() << "};\n}\n";
    write_file(unit.file(".h"), header.str());
}

}  // namespace

void write_file(const std::string& path, std::string_view text) {
    if (!(std::ofstream(path) << text << std::flush)) {
        detail::refuse("cannot write ", path, ": ", std::strerror(errno));
    }
}

Halide::Target Unit::halide_target() const {
    return Halide::Target(concat(system, target->features.empty() ? "" : "-", target->features,
                                 "-no_runtime-user_context", profile ? "-profile" : ""));
}

void Unit::write(const std::vector<Blueprint>& rows) const {
    write_object(*this, rows);
    write_header(*this, rows);
    // The first row again, for a plug-in, which is made without a C++ compiler.
    const Blueprint& first = rows.front();
    write_file(file(".row"),
               detail::join(std::vector{std::string(target->name), first.name, first.pass, origin_of(first),
                                        first.recipe, first.problem, first.like},
                            "\n"));
}

}  // namespace saltern::generators
