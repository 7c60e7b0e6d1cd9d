#include "autoscheduler/plugin.h"

#include <dlfcn.h>

#include "runtime/problem/targets.h"

namespace saltern::lab {

using namespace detail;

Plugin::Plugin(const Path& library, const Operator& op, const Implementation& shipped) {
    std::istringstream lines(read_file(Path(library).replace_extension(".row")));
    for (std::string& field : fields_) {
        std::getline(lines, field);
    }
    void* handle = dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW);
    if (handle == nullptr) {
        refuse("cannot load a candidate: ", dlerror());
    }
    while (void* kernel = dlsym(handle, concat("saltern_kernel_0_", kernels_.size(), "_argv").c_str())) {
        kernels_.push_back(reinterpret_cast<Kernel>(kernel));
    }

    const auto& [target, name, pass, origin, recipe, problem, like, definition] = fields_;
    if (definition.empty()) {
        variant_ = op.read_recipe(recipe);
    }
    row_ = {.name = name,
            .pass = pass,
            .target = target,
            .backend = find_target(target).backend,
            .origin = origin,
            .recipe = recipe,
            .problem = problem,
            .kernels = kernels_,
            .repack = shipped.repack,
            .like = like,
            .variant = variant_,
            .definition = definition};
}

}  // namespace saltern::lab
