#include "generators/common/object_file.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iomanip>

#include "generators/lowering/saved_schedule.h"
#include "runtime/problem/schedule_file.h"

namespace saltern::generators {
namespace {

using detail::concat;
using Halide::OutputFileType;

/// A kernel that rows share belongs to the first of them.
size_t owner_of(const KernelSource& kernel, size_t row) {
    return kernel.is_shared ? 0 : row;
}

std::string symbol(const ObjectFile& object, size_t row, const KernelSource& kernel) {
    return concat("saltern_", object.path.filename().string(), "_", owner_of(kernel, row), "_", kernel.slot);
}

void check_slots(const RowSource& row) {
    for (size_t index = 0; index < row.kernels.size(); ++index) {
        if (row.kernels[index].slot != index) {
            detail::refuse("the row ", row.name, " has the kernel for slot ", row.kernels[index].slot,
                           " in place ", index);
        }
    }
}

void write_listings(const ObjectFile& object, const std::vector<Halide::Module>& modules,
                    const std::string& loops) {
    std::string lowered;
    std::string on_device;
    for (const Halide::Module& module : modules) {
        lowered += lowered_code(module);
        on_device += device_code(module);
    }
    write_file(object.file(".loops"), loops);
    write_file(object.file(".stmt"), lowered);
    write_file(object.file(".device"), on_device);
}

void write_code(const ObjectFile& object, const std::vector<RowSource>& rows) {
    const Halide::Target target = object.halide_target();
    std::vector<Halide::Module> modules;
    std::string loops;
    for (size_t index = 0; index < rows.size(); ++index) {
        const RowSource& row = rows[index];
        for (const KernelSource& source : row.kernels) {
            if (owner_of(source, index) != index) {
                continue;
            }
            const KernelPipeline kernel = source.generate(target);
            const bool hand_written = row.saved_schedule.empty();
            if (!hand_written) {
                apply_schedule(row.saved_schedule, kernel.pipeline);
            }
            // No knob changes a shared kernel, so its loops are not shown.
            loops += object.listings && !source.is_shared ? loop_nest(kernel.pipeline) : "";
            modules.push_back(lower(kernel, symbol(object, index, source), target, hand_written));
        }
    }

    std::map<OutputFileType, std::string> files = {{OutputFileType::object, object.file(".o")}};
    if (object.listings) {
        files[OutputFileType::assembly] = object.file(".s");
        write_listings(object, modules, loops);
    }
    if (object.html) {
        modules.front().compile({{OutputFileType::conceptual_stmt_html, object.file(".html")}});
    }
    link(object.path.filename(), modules).compile(files);
}

std::string origin_of(const RowSource& row) {
    const std::string autoscheduler = detail::schedule_field(row.saved_schedule, "autoscheduler");
    return row.saved_schedule.empty() ? "manual" : autoscheduler.substr(0, autoscheduler.find(' '));
}

/// Declares the row's kernels and its variant, and returns its initialiser.
std::string write_row(std::ostream& header, const ObjectFile& object, const RowSource& row, size_t index) {
    const std::string prefix = concat(object.path.filename().string(), "_", index);
    std::vector<std::string> kernels;
    for (const KernelSource& kernel : row.kernels) {
        kernels.push_back(symbol(object, index, kernel) + "_argv");
        header << "extern \"C\" int " << kernels.back() << "(void**);\n";
    }
    header << "inline constexpr Kernel " << prefix << "_kernels[] = {" << detail::join(kernels) << "};\n";
    if (!row.variant.empty()) {
        header << "inline constexpr int " << prefix << "_variant[] = {" << detail::join(row.variant)
               << "};\n";
    }
    const detail::TargetInfo& target = *object.target;
    using std::quoted;
    return concat("    {", quoted(concat(target.name, "/", row.name)), ", ", quoted(row.pass), ", ",
                  quoted(target.name), ", Backend::", name_of(target.backend), ", ", quoted(origin_of(row)),
                  ", ", quoted(row.recipe), ", ", quoted(row.problem), ", ", prefix, "_kernels, ",
                  object.repack.empty() ? "nullptr" : object.repack, ", ", quoted(row.like), ", ",
                  row.variant.empty() ? "{}" : prefix + "_variant", ", ", quoted(row.definition), "},\n");
}

void write_header(const ObjectFile& object, const std::vector<RowSource>& rows) {
    std::ostringstream header;
    header << "// Generated.\n#pragma once\n#include \"saltern/implementation.h\"\n";
    if (!object.repack.empty()) {
        header << "#include \"" << object.repack << ".h\"\n";
    }
    header << "namespace saltern::generated {\n";
    std::string table;
    for (size_t index = 0; index < rows.size(); ++index) {
        table += write_row(header, object, rows[index], index);
    }
    header << "inline constexpr Implementation " << object.path.filename().string() << "[] = {\n"
           << table << "};\n}\n";
    write_file(object.file(".h"), header.str());
}

}  // namespace

void write_file(const std::string& path, std::string_view text) {
    if (!(std::ofstream(path) << text << std::flush)) {
        detail::refuse("cannot write ", path, ": ", std::strerror(errno));
    }
}

Halide::Target ObjectFile::halide_target() const {
    return Halide::Target(concat(system, target->features.empty() ? "" : "-", target->features,
                                 "-no_runtime-user_context", profile ? "-profile" : ""));
}

void ObjectFile::write(const std::vector<RowSource>& rows) const {
    std::ranges::for_each(rows, check_slots);
    write_code(*this, rows);
    write_header(*this, rows);
    // A plug-in is made without a C++ compiler, so it gets the first row as lines of text.
    const RowSource& first = rows.front();
    write_file(file(".row"),
               detail::join(std::vector{std::string(target->name), first.name, first.pass, origin_of(first),
                                        first.recipe, first.problem, first.like, first.definition},
                            "\n"));
}

}  // namespace saltern::generators
