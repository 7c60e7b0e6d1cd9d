#include "autoscheduler/emit.h"

#include <iostream>

#include "apps/cli/lab_commands.h"

namespace saltern::cli {

namespace {

/// Saltern's own schedules are tested, and a record's winner has been checked. Any other is checked here.
lab::Schedule checked_schedule(const LabRequest& request, const lab::Compiler& compiler) {
    lab::Schedule schedule = request.schedule(compiler);
    if (!schedule.file && request.autoscheduler.empty()) {
        return schedule;
    }
    if (!schedule.file) {
        compiler.compile(schedule, request.limit_seconds());  // This keeps what the autoscheduler finds.
    }
    if (const std::optional<lab::Target> runnable = request.runnable(compiler.target())) {
        request.check(compiler.problem(), *runnable, schedule);
    } else if (schedule.file && !request.unchecked) {
        detail::fail(ErrorKind::unsupported, request.schedule_file,
                     " cannot be checked, since this machine has no device for ", compiler.target().name(),
                     "; see --runner, or --unchecked");
    }
    return schedule;
}

}  // namespace

int compile_object(const LabRequest& request, const ObjectRequest& object) {
    const lab::Compiler compiler(request.workloads().front().problem, {request.target().info, object.system});
    lab::Schedule schedule = checked_schedule(request, compiler);
    compiler.generate(schedule, request.output, {"--repack", object.repack}, request.limit_seconds());
    return exit_done;
}

int emit(const LabRequest& request, std::string name) {
    const lab::Path folder =
        (std::filesystem::absolute(request.output) / "").lexically_normal().parent_path();
    if (std::filesystem::exists(folder) && !std::filesystem::is_directory(folder)) {
        detail::refuse("cannot write ", request.output, ": it is not a folder");
    }
    name = name.empty() ? lab::library_name(folder) : name;
    const lab::Compiler compiler = request.compiler();
    const lab::Command flags = request.record.empty() ? lab::Command{} : lab::Command{"--or-default"};
    std::cerr << lab::emit(compiler, checked_schedule(request, compiler), flags, name, folder,
                           request.limit.value_or(lab::Limits().seconds));
    std::cout << "Wrote lib" << name << ".a, " << name << ".h, launcher/ and CMakeLists.txt in "
              << request.output << ".\n";
    return exit_done;
}

}  // namespace saltern::cli
