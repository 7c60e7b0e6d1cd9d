#include "autoscheduler/emit.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "autoscheduler/emitted_folder.h"
#include "autoscheduler/emitted_runtime.h"
#include "autoscheduler/install_paths.h"
#include "saltern/operators.h"

namespace saltern::lab {
namespace {

using detail::concat;

bool is_identifier_letter(char letter) {
    return letter == '_' || (static_cast<unsigned char>(letter) < 0x80 && std::isalnum(letter) != 0);
}

/// A symbol's name in a kernel's object file, and in Saltern's runtime.
using Renames = std::vector<std::pair<std::string, std::string>>;

/// Reads the renames from the symbol maps that cmake/PrefixSymbols.cmake has written in `work`.
Renames read_renames(const Draft& work, Backend backend) {
    // Kernels call these two by Saltern's names already.
    Renames renames = {{"saltern_opencl_first", "saltern_opencl_first"},
                       {"saltern_opencl_size", "saltern_opencl_size"}};
    std::istringstream map(read_file(work / concat("names.", name_of(backend), ".map")));
    for (std::string in_kernel, in_runtime; map >> in_kernel >> in_runtime;) {
        renames.emplace_back(in_kernel, in_runtime);
    }
    return renames;
}

/// Gives the runtime's namespace, and each hook that it defines for the kernels, the library's prefix.
std::string names_header(const std::string& name, const Draft& work) {
    std::set<std::string> hooks;
    for (const Backend backend : {Backend::cpu, Backend::cuda}) {
        for (const auto& [in_kernel, in_runtime] : read_renames(work, backend)) {
            hooks.insert(in_runtime);
        }
    }
    std::string header = concat("// Generated.\n#pragma once\n#define saltern ", name, "_saltern\n");
    for (const std::string& hook : hooks) {
        // The maps also have symbols that are no C identifiers, which no source can define.
        header += std::ranges::all_of(hook, is_identifier_letter)
                      ? concat("#define ", hook, " ", name, "_", hook, "\n")
                      : "";
    }
    return header;
}

std::string build_library(const Compiler& compiler, const std::string& name, const Draft& work) {
    const Path library = work / "library.a";
    const Target& target = compiler.target();
    const Path runtime = work / (name + "_runtime.o");
    output_of({generator_program("runtime"), runtime,
               target.system.substr(0, std::string_view("x86-64-linux").size())});
    output_of({generator_program(concat("repack_", target.info->schedules)), "--system", target.system,
               "--target", target.name(), "--output", work / (name + "_repack")});

    output_of({cmake_program(), "-DNM=" + target.tool("nm"), "-DOBJECT=" + runtime.string(),
               "-DMAPS=" + (work / "names").string(), "-P", source_folder() / "cmake/PrefixSymbols.cmake"});
    const auto rename = [&](const Path& object, Backend backend) {
        std::string map;
        for (const auto& [in_kernel, in_runtime] : read_renames(work, backend)) {
            map += concat(in_kernel, " ", name, "_", in_runtime, "\n");
        }
        write_file(work / "own.map", map);
        output_of({target.tool("objcopy"), "--redefine-syms=" + (work / "own.map").string(), object});
        output_of({target.tool("ar"), "rcs", library, object});
    };
    rename(work / (name + "_kernel.o"), target.info->backend);
    rename(work / (name + "_repack.o"), target.info->backend);
    rename(runtime, Backend::cpu);
    return read_file(library);
}

/// Fills in one of the templates beside this file. If the operator has weights, `packing_file` goes into it.
std::string instantiate(const char* file, const char* packing_file, const Compiler& compiler,
                        const std::string& name) {
    const Problem& problem = compiler.problem();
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
    std::vector<TensorSpec> unpacked = signature.inputs;
    std::vector<std::string> packed_parameters = parameters;
    const Path templates = source_folder() / "autoscheduler/emitted";
    std::string packing;
    if (const std::optional<size_t> weights = signature.packable()) {
        unpacked.erase(unpacked.begin() + static_cast<ptrdiff_t>(*weights));
        packed_parameters[*weights] = concat("const ", name, "_weights* weights");
        packing = packing_file != nullptr ? read_file(templates / packing_file) : "";
    }
    std::vector<std::string_view> unpacked_names;
    std::ranges::transform(unpacked, std::back_inserter(unpacked_names), &TensorSpec::name);
    const Backend backend = compiler.target().info->backend;

    std::string text = read_file(templates / file);
    for (const auto& [key, value] : std::vector<std::pair<std::string_view, std::string>>{
             {"@PACKING@", packing},
             {"@NAME@", name},
             {"@PROBLEM@", problem.text()},
             {"@OPERATOR@", problem.name()},
             {"@TARGET@", compiler.target().name()},
             {"@BACKEND@", std::string(name_of(backend))},
             {"@WITH_OPENCL@", backend == Backend::opencl ? "1" : "0"},
             {"@PARAMETERS@", detail::join(parameters)},
             {"@PACKED_PARAMETERS@", detail::join(packed_parameters)},
             {"@UNPACKED_INPUTS@", detail::join(unpacked_names)},
             {"@SHAPES@", shapes},
             {"@INPUTS@", inputs},
             {"@OUTPUTS@", outputs}}) {
        text = replaced(std::move(text), key, value);
    }
    return text;
}

/// Whether a library of this name would have functions, or a CMake target, whose names are already in use.
bool is_reserved(std::string_view name) {
    return std::ranges::count(std::to_array<std::string_view>({"aio", "all", "clean", "cnd", "epoll",
                                                               "halide", "help", "install", "memfd",
                                                               "pthread", "sem", "thrd", "timer", "tss"}),
                              name) > 0;
}

}  // namespace

std::string library_name(const Path& folder) {
    constexpr size_t longest = 200;  // The name must also fit in file names.
    std::string name;
    bool after_other = false;
    for (const char letter : folder.filename().string().substr(0, longest)) {
        // A run of other characters becomes one underscore.
        const bool is_other = !is_identifier_letter(letter);
        name.append(is_other && after_other ? 0 : 1, is_other ? '_' : letter);
        after_other = is_other;
    }
    return std::isalpha(name[0]) != 0 && !is_reserved(name) ? name : "kernel_" + name;
}

std::string emit(const Compiler& compiler, Schedule schedule, const Command& flags, const std::string& name,
                 const Path& folder, double seconds) {
    if (!std::ranges::all_of(name, is_identifier_letter) || std::isalpha(name[0]) == 0) {
        detail::refuse("--name '", name, "' starts the library's symbols, so it must be a C identifier");
    }
    const Draft work = work_folder();
    std::string warning = compiler.generate(schedule, work / (name + "_kernel"),
                                            flags + Command{"--repack", name + "_repack"}, seconds);
    Contents contents =
        runtime_sources(*find_operator(compiler.problem().name()).op, compiler.target().info->backend);
    contents[concat("lib", name, ".a")] = build_library(compiler, name, work);
    contents["launcher/names.h"] = names_header(name, work);
    for (const std::string& header : {name + "_kernel.h", name + "_repack.h"}) {
        contents["launcher/" + header] = read_file(work / header);
    }
    contents["launcher/interface.cpp"] = instantiate("interface.cpp.in", "packing.cpp.in", compiler, name);
    contents[name + ".h"] = instantiate("interface.h.in", "packing.h.in", compiler, name);
    contents["CMakeLists.txt"] = instantiate("CMakeLists.txt.in", nullptr, compiler, name);
    write_emitted(folder, contents);
    return warning;
}

}  // namespace saltern::lab
