#include "autoscheduler/schedule_file.h"

#include <algorithm>
#include <iostream>
#include <regex>

#include "autoscheduler/error_lines.h"
#include "autoscheduler/install_paths.h"
#include "runtime/problem/schedule_file.h"

namespace saltern::lab {

using detail::concat;
using detail::schedule_field;

Schedule ScheduleFile::open(const Path& path, const Compiler& compiler, double seconds) {
    const auto file = std::make_shared<const ScheduleFile>(path, compiler, seconds);
    if (file->is_saved()) {
        return {.source = file->text_, .file = file};
    }
    return {.recipe = schedule_field(file->text_, "recipe"), .file = file};
}

std::string ScheduleFile::method_starter(const Compiler& compiler, const std::string& recipe) {
    const std::vector<std::string> files = compiler.loop_nests(recipe);
    std::string text = concat(
        "// Each function here takes the place of Saltern's own of that name. Saltern reads the next two "
        "lines.\n",
        "// recipe: ", recipe, "\n// replaces: ", detail::join(files), "\n");
    for (const std::string& file : files) {
        text += "\n" + read_file(source_folder() / "schedules" / file);
    }
    return text;
}

ScheduleFile::ScheduleFile(const Path& path, const Compiler& compiler, double seconds)
    : name_(path),
      text_(read_text(path, 1)),
      generator_{compiler.generator()},
      digest_(std::hash<std::string>()(text_)) {
    if (!is_saved()) {
        check_loop_nests(compiler);
        build(compiler, seconds);
    }
}

bool ScheduleFile::is_saved() const {
    return !schedule_field(text_, "algorithm").empty() && text_.find("#include") == std::string::npos;
}

/// Another method's functions would link, but never be called.
void ScheduleFile::check_loop_nests(const Compiler& compiler) const {
    const std::string recipe = schedule_field(text_, "recipe");
    if (recipe.empty()) {
        return;
    }
    const std::string wanted = detail::join(compiler.loop_nests(recipe));
    if (const std::string given = schedule_field(text_, "replaces"); given != wanted) {
        detail::refuse(name_, " replaces '", given, "', but ", compiler.problem().name(), " on ",
                       compiler.target().name(), " is scheduled by '", wanted, "'");
    }
}

void ScheduleFile::build(const Compiler& compiler, double seconds) {
    write_file(copy_, text_);
    const Path program = work_ / "generator";
    Command command = {host_compiler(),
                       "-std=c++20",
                       "-g1",
                       "-fdiagnostics-color=never",
                       "-iquote",
                       std::filesystem::absolute(name_).parent_path(),
                       concat("-fdebug-prefix-map=", work_.path().string(), "=.")};
    if (!schedule_field(text_, "recipe").empty()) {
        command.emplace_back("-Werror=missing-declarations");  // A mistyped signature would replace nothing.
    }
    for (const Path& folder : schedule_include_folders()) {
        command = command + Command{"-isystem", folder};
    }
    command = command + Command{copy_, "-o", program};
    for (const Path& library : generator_libraries(compiler.generator())) {
        command = command + Command{library, "-Xlinker", "-rpath", "-Xlinker", library.parent_path()};
    }
    const Outcome outcome = run_program(command, {.seconds = seconds});
    const std::string messages = replaced(outcome.errors, copy_.string(), name_);
    if (!outcome.fault.empty()) {
        const std::string error = first_compiler_error(messages, name_);
        throw ScheduleError(error.empty() ? ErrorKind::device : ErrorKind::invalid,
                            error.empty() ? concat(name_, ": compiling it failed: ", outcome.fault) : error,
                            messages);
    }
    std::cerr << messages;
    generator_ = {program, "--users-file"};
    digest_ ^= std::hash<std::string>()(read_file(program));
}

void ScheduleFile::report(const Outcome& failure) const {
    if (failure.status != 1 && failure.status != 2) {
        throw ScheduleError(ErrorKind::device, concat(name_, ": compiling it failed: ", failure.fault),
                            failure.errors);
    }
    std::string message =
        failure.errors.substr(std::min(failure.errors.rfind("saltern: "), failure.errors.size()));
    message = message.empty() ? failure.errors : message;
    constexpr std::string_view mark = "\ncalled from";
    const size_t calls = std::min(message.rfind(mark), message.size());
    int line = line_of_call(message.substr(std::min(calls + mark.size(), message.size())), generator_.front(),
                            copy_);
    message.resize(calls);

    std::smatch start;
    std::regex_search(message, start, std::regex(R"(^(?:saltern: )?(?:line (\d+): )?(?:Error:\s+)?)"));
    line = start[1].matched ? std::stoi(start[1]) : line;
    message = start.suffix();
    line = line != 0 ? line : line_about(message, text_);
    message = concat(name_, ":", line != 0 ? concat(line, ":") : "", " ",
                     message.substr(0, message.find_last_not_of(" \n") + 1));
    // The first two lines say what is wrong, and any others list the alternatives.
    const size_t end = message.find('\n', std::min(message.find('\n'), message.size()) + 1);
    throw ScheduleError(ErrorKind::invalid, message.substr(0, end),
                        end != std::string::npos ? message + "\n" : "");
}

}  // namespace saltern::lab
