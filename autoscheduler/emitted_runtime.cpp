#include "autoscheduler/emitted_runtime.h"

#include <algorithm>
#include <regex>
#include <set>

#include "autoscheduler/install_paths.h"

namespace saltern::lab {
namespace {

/// The file is included as `included`, which is runtime/FOLDER/... or saltern/...
void add_source(Contents& sources, const Path& file, const Path& included, std::string flat_name) {
    std::ranges::replace(flat_name, '/', '_');
    if (file.extension() == ".cpp") {
        sources["launcher/" + flat_name] = "#include \"names.h\"\n\n" + read_file(file);
    } else if (file.extension() == ".h") {
        sources["launcher/" + flat_name] = read_file(file);
        const Path way_back = Path(flat_name).lexically_relative(included.parent_path());
        sources["launcher" / included] = detail::concat("#include \"", way_back.string(), "\"\n");
    }
}

/// The family's own, those that every family needs, and any other that its contract includes from.
std::set<std::string> folders_for(std::string_view family, const Path& runtime) {
    std::set<std::string> folders = {std::string(family), "contract", "core", "device", "problem", "repack"};
    const std::string contract = read_file(runtime / family / "contract.h");
    const std::regex include(R"(#include "runtime/(\w+)/)");
    folders.insert(std::sregex_token_iterator(contract.begin(), contract.end(), include, 1), {});
    return folders;
}

}  // namespace

Contents runtime_sources(const Operator& op, Backend backend) {
    namespace fs = std::filesystem;
    const Path runtime = source_folder() / "runtime";
    std::set<Path> left_out = {"saltern/c_api.h"};
    if (backend != Backend::opencl) {
        // These files need OpenCL's headers.
        left_out.insert({"device/opencl_api.h", "device/opencl_device.cpp", "device/opencl_kernels.cpp",
                         "device/opencl_kernels.h"});
    }

    Contents sources = {{"launcher/HalideRuntime.h", read_file(halide_runtime_header())}};
    for (const std::string& folder : folders_for(op.family, runtime)) {
        for (const Path& file : fs::recursive_directory_iterator(runtime / folder)) {
            if (const Path name = file.lexically_relative(runtime); !left_out.contains(name)) {
                add_source(sources, file, "runtime" / name, name);
            }
        }
    }
    for (const Path& file : fs::directory_iterator(runtime / "include/saltern")) {
        if (const Path name = "saltern" / file.filename(); !left_out.contains(name)) {
            add_source(sources, file, name, name);
        }
    }
    return sources;
}

}  // namespace saltern::lab
