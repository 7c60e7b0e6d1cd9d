#include "autoscheduler/emit.h"

#include <algorithm>
#include <regex>

#include "autoscheduler/home.h"
#include "saltern/operators.h"

namespace saltern::lab {
namespace {

using detail::concat;

std::string replaced(const std::string& text, const std::string& pattern, const std::string& with) {
    return std::regex_replace(text, std::regex(pattern), with);
}

/// Sends each include of Saltern's own headers to the one flat folder.
std::string flattened(std::string source) {
    source = replaced(source, R"(#include "runtime/(\w+)/)", "#include \"$1_");
    source = replaced(source, R"(#include "saltern/)", "#include \"saltern_");
    return replaced(source, "#include <HalideRuntime.h>", "#include \"HalideRuntime.h\"");
}

void write_library(const Workshop& workshop, const std::string& name, const DraftFolder& work,
                   const Path& library) {
    const Target& target = workshop.target();
    const Path runtime = work / (name + "_runtime.o");
    output_of({generator_program("runtime"), runtime,
               target.system.substr(0, std::string_view("x86-64-linux").size())});
    output_of({generator_program("repack_" + target.back_end()), "--system", target.system, "--target",
               target.name(), "--output", work / (name + "_repack")});

    output_of({cmake_program(), "-DNM=" + target.tool("nm"), "-DOBJECT=" + runtime.string(),
               "-DMAPS=" + (work / "names").string(), "-P", source_folder() / "cmake/PrefixSymbols.cmake"});
    const auto rename = [&](const Path& object, Backend backend) {
        const std::string map =
            read_file(work / concat("names.", name_of(backend), ".map")) +
            "saltern_opencl_first saltern_opencl_first\nsaltern_opencl_size saltern_opencl_size\n";
        write_file(work / "own.map", replaced(map, " saltern_", concat(" ", name, "_saltern_")));
        output_of({target.tool("objcopy"), "--redefine-syms=" + (work / "own.map").string(), object});
        output_of({target.tool("ar"), "rcs", library, object});
    };
    rename(work / (name + "_kernel.o"), target.info->backend);
    rename(work / (name + "_repack.o"), target.info->backend);
    rename(runtime, Backend::cpu);
}

/// Of the runtime's folders.
bool needed(const std::string& folder, std::string_view pass) {
    const auto shared = std::to_array<std::string_view>({"core", "device", "problem", "repack", "saltern"});
    return std::ranges::count(shared, folder) > 0 || pass.starts_with(folder) ||
           (folder == "convolution" && pass.starts_with("winograd"));
}

/// Saltern's runtime, under names of its own.
void write_runtime(const Target& target, std::string_view pass, const std::string& name,
                   const Path& launcher) {
    const Path runtime = source_folder() / "runtime";
    std::string names = concat("// Generated.\n#pragma once\n#define saltern ", name, "_saltern\n");
    for (const auto& entry : std::filesystem::recursive_directory_iterator(runtime)) {
        const Path& path = entry.path();
        const bool unwanted =
            !needed(path.parent_path().filename(), pass) || path.filename() == "c_api.h" ||
            (path.filename().string().starts_with("opencl_") && target.info->backend != Backend::opencl);
        if (unwanted || (path.extension() != ".h" && path.extension() != ".cpp")) {
            continue;
        }
        const std::string source = read_file(path);
        write_file(launcher / concat(path.parent_path().filename().string(), "_", path.filename().string()),
                   (path.extension() == ".cpp" ? "#include \"names.h\"\n\n" : "") + flattened(source));
        static const std::regex hook(R"(\b(saltern_(halide|opencl)_\w+)\()");
        for (auto found = std::sregex_iterator(source.begin(), source.end(), hook);
             found != std::sregex_iterator(); ++found) {
            names += concat("#define ", found->str(1), " ", name, "_", found->str(1), "\n");
        }
    }
    write_file(launcher / "names.h", names);
    write_file(launcher / "HalideRuntime.h", read_file(halide_runtime_header()));
}

/// Fills in one of the templates beside this file.
std::string instantiate(const char* file, const Workshop& workshop, const std::string& name) {
    const Problem& problem = workshop.problem();
    const Signature signature = signature_of(*find_operator(problem.name()).op, problem);
    std::vector<std::string> parameters;
    std::string shapes;
    const auto list = [&](const std::vector<TensorSpec>& specs, const char* pointer) {
        std::vector<std::string_view> names;
        for (const auto& [tensor, shape, use] : specs) {
            names.push_back(tensor);
            parameters.push_back(concat(pointer, tensor));
            shapes += concat("\n *     ", tensor, ": ", name_of(signature.type), " ", shape);
        }
        return detail::join(names);
    };
    const std::string inputs = list(signature.inputs, "const void* ");
    const std::string outputs = list(signature.outputs, "void* ");
    const Backend backend = workshop.target().info->backend;

    std::string text = read_file(source_folder() / "autoscheduler/emitted" / file);
    for (const auto& [key, value] : std::vector<std::pair<const char*, std::string>>{
             {"@NAME@", name},
             {"@PROBLEM@", problem.text()},
             {"@OPERATOR@", problem.name()},
             {"@TARGET@", workshop.target().name()},
             {"@BACKEND@", std::string(name_of(backend))},
             {"@WITH_OPENCL@", backend == Backend::opencl ? "1" : "0"},
             {"@PARAMETERS@", detail::join(parameters)},
             {"@SHAPES@", shapes},
             {"@INPUTS@", inputs},
             {"@OUTPUTS@", outputs}}) {
        text = replaced(text, key, value);
    }
    return text;
}

}  // namespace

std::string emit(const Workshop& workshop, Schedule schedule, const Command& flags, const std::string& name,
                 const Path& folder) {
    if (!std::regex_match(name, std::regex("[A-Za-z][A-Za-z0-9_]*"))) {
        detail::refuse("--name '", name, "' starts the library's symbols, so it must be a C identifier");
    }
    const DraftFolder draft(folder);
    const DraftFolder work(folder);
    std::string warning = workshop.generate(schedule, work / (name + "_kernel"),
                                            flags + Command{"--repack", name + "_repack"}, Limits().seconds);
    write_library(workshop, name, work, draft / concat("lib", name, ".a"));

    const Path launcher = draft / "launcher";
    std::filesystem::create_directory(launcher);
    write_runtime(workshop.target(), find_operator(workshop.problem().name()).op->pass, name, launcher);
    for (const std::string& rows : {name + "_kernel.h", name + "_repack.h"}) {
        write_file(launcher / rows, flattened(read_file(work / rows)));
    }
    write_file(launcher / "interface.cpp", instantiate("interface.cpp.in", workshop, name));
    write_file(draft / (name + ".h"), instantiate("interface.h.in", workshop, name));
    write_file(draft / "CMakeLists.txt", instantiate("CMakeLists.txt.in", workshop, name));
    draft.commit();
    return warning;
}

}  // namespace saltern::lab
