#include "autoscheduler/process.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "autoscheduler/descriptor.h"
#include "autoscheduler/output_files.h"
#include "runtime/problem/text.h"

namespace saltern::lab {
namespace {

using detail::concat;

constexpr int status_not_started = 127;

/// Captures a child's output in an anonymous file, which unlike a pipe never blocks the child.
class Capture {
public:
    void stand_for(int stream) const { dup2(file_.number(), stream); }

    [[nodiscard]] std::string text() const {
        std::string text(std::max<off_t>(lseek(file_.number(), 0, SEEK_END), 0), 0);
        text.resize(std::max<ssize_t>(pread(file_.number(), text.data(), text.size(), 0), 0));
        return text;
    }

private:
    Descriptor file_{memfd_create("saltern", MFD_CLOEXEC)};
};

/// Shortens a compiler's messages to one line, which starts at the first error if there is one.
std::string gist(std::string errors) {
    for (const std::string_view mark : {"saltern: ", "error: ", "Error: ", "Error:\n"}) {
        if (const size_t at = errors.find(mark); at != std::string::npos) {
            errors.erase(0, at + mark.size());
            break;
        }
    }
    std::ranges::replace(errors, '\n', ' ');
    errors.resize(std::min<size_t>(errors.find_last_not_of(' ') + 1, 400));
    return errors;
}

}  // namespace

Outcome run_program(const Command& command, const Limits& limits) {
    std::vector<char*> words;
    for (const std::string& word : command) {
        words.push_back(const_cast<char*>(word.c_str()));
    }
    words.push_back(nullptr);
    const Capture output;
    const Capture errors;
    const pid_t child = fork();
    if (child == 0) {
        const rlimit memory = {limits.memory_bytes, limits.memory_bytes};
        const rlimit no_core = {0, 0};
        setrlimit(RLIMIT_DATA, &memory);
        setrlimit(RLIMIT_CORE, &no_core);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        output.stand_for(STDOUT_FILENO);
        errors.stand_for(STDERR_FILENO);
        execvp(words[0], words.data());
        _exit(status_not_started);
    }

    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + std::chrono::duration<double>(limits.seconds);
    int status = status_not_started << 8;
    bool late = false;
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        if (Clock::now() > deadline) {
            late = true;
            kill(child, SIGKILL);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }

    Outcome outcome{output.text(), errors.text(), "", WIFEXITED(status) ? WEXITSTATUS(status) : -1};
    if (WIFSIGNALED(status)) {
        outcome.fault = late
                            ? concat("it took more than ", limits.seconds, " s")
                            : concat("it crashed (", strsignal(WTERMSIG(status)), ") ", gist(outcome.errors));
    } else if (outcome.status == status_not_started && outcome.errors.empty()) {
        outcome.fault = concat("cannot start ", command[0]);
    } else if (outcome.status != 0) {
        outcome.fault = gist(outcome.errors + outcome.output);
        outcome.fault =
            outcome.fault.empty() ? concat(command[0], " ended with status ", outcome.status) : outcome.fault;
    }
    if (!outcome.fault.empty() && mentions_full_disk(outcome.errors)) {
        detail::fail(ErrorKind::device, "the disk is full: ", gist(outcome.errors));
    }
    return outcome;
}

std::string output_of(const Command& command, const Limits& limits) {
    Outcome outcome = run_program(command, limits);
    if (!outcome.fault.empty()) {
        throw Error(outcome.status == 2 ? ErrorKind::invalid : ErrorKind::device, outcome.fault);
    }
    return std::move(outcome.output);
}

Command operator+(Command left, const Command& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

}  // namespace saltern::lab
