#include "autoscheduler/emit.h"

#include <iostream>

#include "apps/cli/lab_commands.h"

namespace saltern::cli {

int emit(const LabRequest& request, std::string name) {
    const lab::Path folder =
        (std::filesystem::absolute(request.output) / "").lexically_normal().parent_path();
    if (std::filesystem::exists(folder) && !std::filesystem::is_directory(folder)) {
        detail::refuse("cannot write ", request.output, ": it is not a folder");
    }
    name = name.empty() ? lab::library_name(folder) : name;
    const lab::Compiler compiler = request.compiler();
    const lab::Command flags = request.record.empty() ? lab::Command{} : lab::Command{"--or-default"};
    std::cerr << lab::emit(compiler, request.schedule(compiler), flags, name, folder);
    std::cout << "Wrote lib" << name << ".a, " << name << ".h, launcher/ and CMakeLists.txt in "
              << request.output << ".\n";
    return exit_done;
}

}  // namespace saltern::cli
