#include "generators/common/object_file.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <set>

#include "generators/lowering/loops.h"

namespace saltern::generators {
namespace {

using detail::concat;
using Halide::OutputFileType;

/// A shared kernel is named after the first row and slot that have it.
std::string symbol(const ObjectFile& object, const std::vector<RowSource>& rows, size_t row,
                   const KernelSource& kernel) {
    const auto at = [&](size_t its_row, size_t slot) {
        return concat("saltern_", object.path.filename().string(), "_", its_row, "_", slot);
    };
    for (size_t owner = 0; owner <= row && !kernel.shared_name.empty(); ++owner) {
        const std::vector<KernelSource>& kernels = rows[owner].kernels;
        if (const auto first = std::ranges::find(kernels, kernel.shared_name, &KernelSource::shared_name);
            first != kernels.end()) {
            return at(owner, first->slot);
        }
    }
    return at(row, kernel.slot);
}

void check_slots(const RowSource& row) {
    for (size_t index = 0; index < row.kernels.size(); ++index) {
        if (row.kernels[index].slot != index) {
            detail::refuse("the row ", row.name, " has the kernel for slot ", row.kernels[index].slot,
                           " in place ", index);
        }
    }
}

/// An object file's kernels, as they are lowered.
class Code {
public:
    explicit Code(const ObjectFile& object) : object_(object), target_(object.halide_target()) {}

    void add(const RowSource& row, const KernelSource& source, const std::string& name) {
        const std::vector<Version> versions = versions_of(row, source, name);
        const Halide::Module general = lowered(row, source, {}, versions.empty() ? name : name + "_general");
        for (const Version& version : versions) {
            modules_.push_back(version.module);
        }
        modules_.push_back(general);
        shown_.push_back(versions.empty() ? general : versions.front().module);
        if (!versions.empty()) {
            modules_.push_back(dispatcher(name, versions, general));
        }
    }

    void write() const {
        std::map<OutputFileType, std::string> files = {{OutputFileType::object, object_.file(".o")}};
        if (object_.listings) {
            files[OutputFileType::assembly] = object_.file(".s");
            write_listings();
        }
        if (object_.html) {
            shown_.front().compile({{OutputFileType::conceptual_stmt_html, object_.file(".html")}});
        }
        link(object_.path.filename(), modules_).compile(files);
    }

private:
    /// A version is only a shortcut, so one that cannot be made is left out. Its calls may have been recorded
    /// by another release, for one.
    std::vector<Version> versions_of(const RowSource& row, const KernelSource& source,
                                     const std::string& name) {
        std::vector<Version> versions;
        for (const auto& [slot, known] : row.calls) {
            try {
                if (slot == source.slot) {
                    versions.push_back(
                        {known, lowered(row, source, known, concat(name, "_version_", versions.size()))});
                }
            } catch (const Halide::Error&) {
                continue;
            } catch (const Error&) {
                continue;
            }
        }
        return versions;
    }

    Halide::Module lowered(const RowSource& row, const KernelSource& source, const KnownArguments& known,
                           const std::string& name) {
        const KernelPipeline kernel = source.generate(target_, known);
        if (row.schedule) {
            row.schedule(kernel.pipeline);
            make_repeatable(kernel.pipeline);
        }
        // No knob changes a shared kernel, so its loops are not shown. A kernel's versions have the same
        // loops.
        loops_ +=
            object_.listings && source.shared_name.empty() && known.empty() ? loop_nest(kernel.pipeline) : "";
        return lower(kernel, name, target_, row.definition.empty());
    }

    void write_listings() const {
        std::string stmt;
        std::string on_device;
        for (const Halide::Module& module : shown_) {
            stmt += lowered_code(module);
            on_device += device_code(module);
        }
        write_file(object_.file(".loops"), loops_);
        write_file(object_.file(".stmt"), stmt);
        write_file(object_.file(".device"), on_device);
    }

    const ObjectFile& object_;
    const Halide::Target target_;
    std::vector<Halide::Module> modules_;
    std::vector<Halide::Module> shown_;  // For each kernel, the code that runs on dense tensors.
    std::string loops_;
};

void write_code(const ObjectFile& object, const std::vector<RowSource>& rows) {
    Code code(object);
    std::set<std::string> compiled;
    for (size_t index = 0; index < rows.size(); ++index) {
        for (const KernelSource& source : rows[index].kernels) {
            if (const std::string name = symbol(object, rows, index, source); compiled.insert(name).second) {
                code.add(rows[index], source, name);
            }
        }
    }
    code.write();
}

/// Declares the row's kernels and its variant, and returns its initialiser.
std::string write_row(std::ostream& header, const ObjectFile& object, const std::vector<RowSource>& rows,
                      size_t index) {
    const RowSource& row = rows[index];
    const std::string prefix = concat(object.path.filename().string(), "_", index);
    std::vector<std::string> kernels;
    for (const KernelSource& kernel : row.kernels) {
        kernels.push_back(symbol(object, rows, index, kernel) + "_argv");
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
                  quoted(target.name), ", Backend::", name_of(target.backend), ", ", quoted(row.origin), ", ",
                  quoted(row.recipe), ", ", quoted(row.problem), ", ", prefix, "_kernels, ",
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
        table += write_row(header, object, rows, index);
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
               detail::join(std::vector{std::string(target->name), first.name, first.pass, first.origin,
                                        first.recipe, first.problem, first.like, first.definition},
                            "\n"));
}

}  // namespace saltern::generators
