#include "autoscheduler/emit.h"

#include <algorithm>
#include <cctype>
#include <regex>

#include "autoscheduler/emitted_folder.h"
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

std::string build_library(const Workshop& workshop, const std::string& name, const Draft& work) {
    const Path library = work / "library.a";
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
    return read_file(library);
}

/// Of the runtime's folders.
bool needed(const std::string& folder, std::string_view pass) {
    const auto shared = std::to_array<std::string_view>({"core", "device", "problem", "repack", "saltern"});
    return std::ranges::count(shared, folder) > 0 || pass.starts_with(folder) ||
           (folder == "convolution" && pass.starts_with("winograd"));
}

/// Saltern's runtime, under names of its own.
Contents runtime_sources(const Target& target, std::string_view pass, const std::string& name) {
    Contents sources;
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
        sources[concat("launcher/", path.parent_path().filename().string(), "_", path.filename().string())] =
            (path.extension() == ".cpp" ? "#include \"names.h\"\n\n" : "") + flattened(source);
        static const std::regex hook(R"(\b(saltern_(halide|opencl)_\w+)\()");
        for (auto found = std::sregex_iterator(source.begin(), source.end(), hook);
             found != std::sregex_iterator(); ++found) {
            names += concat("#define ", found->str(1), " ", name, "_", found->str(1), "\n");
        }
    }
    sources["launcher/names.h"] = names;
    sources["launcher/HalideRuntime.h"] = read_file(halide_runtime_header());
    return sources;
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

/// With these, the library's functions or its CMake target would take a name that is in use.
bool is_reserved(std::string_view name) {
    return std::ranges::count(std::to_array<std::string_view>({"aio", "all", "clean", "cnd", "epoll",
                                                               "halide", "help", "install", "memfd",
                                                               "pthread", "sem", "thrd", "timer", "tss"}),
                              name) > 0;
}

}  // namespace

std::string library_name(const Path& folder) {
    constexpr size_t longest = 200;  // Files are named after it too.
    const std::string name = replaced(folder.filename().string().substr(0, longest), "[^A-Za-z0-9_]+", "_");
    return std::isalpha(name[0]) != 0 && !is_reserved(name) ? name : "kernel_" + name;
}

std::string emit(const Workshop& workshop, Schedule schedule, const Command& flags, const std::string& name,
                 const Path& folder) {
    if (!std::regex_match(name, std::regex("[A-Za-z][A-Za-z0-9_]*"))) {
        detail::refuse("--name '", name, "' starts the library's symbols, so it must be a C identifier");
    }
    const Draft work = work_folder();
    std::string warning = workshop.generate(schedule, work / (name + "_kernel"),
                                            flags + Command{"--repack", name + "_repack"}, Limits().seconds);
    Contents contents =
        runtime_sources(workshop.target(), find_operator(workshop.problem().name()).op->pass, name);
    contents[concat("lib", name, ".a")] = build_library(workshop, name, work);
    // Under its own name, the repack kernels' header could replace the runtime's repack_repack.h.
    contents["launcher/repack.h"] = flattened(read_file(work / (name + "_repack.h")));
    contents[concat("launcher/", name, "_kernel.h")] =
        replaced(flattened(read_file(work / (name + "_kernel.h"))), name + "_repack\\.h", "repack.h");
    contents["launcher/interface.cpp"] = instantiate("interface.cpp.in", workshop, name);
    contents[name + ".h"] = instantiate("interface.h.in", workshop, name);
    contents["CMakeLists.txt"] = instantiate("CMakeLists.txt.in", workshop, name);
    write_emitted(folder, contents);
    return warning;
}

}  // namespace saltern::lab
