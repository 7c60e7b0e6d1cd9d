#include "generators/common/user_schedule.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <iostream>
#include <ranges>
#include <span>

#include "generators/lowering/stage_names.h"
#include "runtime/problem/text.h"
#include "saltern/schedule.h"

namespace saltern {

// NOLINTNEXTLINE(readability-redundant-declaration): being weak, it is null unless a user's file defines it.
[[gnu::weak]] void schedule(const Stages& stages);

namespace {

std::vector<uintptr_t> noted_calls;

void note_calls() {
    std::array<void*, 64> frames{};
    noted_calls.clear();
    for (void* frame : std::span(frames).first(backtrace(frames.data(), frames.size()))) {
        Dl_info symbol{};
        link_map* file = nullptr;
        dladdr1(frame, &symbol, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP);
        // Only the program itself has no name. A frame holds the address after its call.
        if (file != nullptr && *file->l_name == '\0') {
            noted_calls.push_back(reinterpret_cast<uintptr_t>(frame) - 1 - file->l_addr);
        }
    }
}

class NotingReporter final : public Halide::CompileTimeErrorReporter {
public:
    void warning(const char* message) override { std::cerr << message; }

    [[noreturn]] void error(const char* message) override {
        note_calls();
        throw Error(ErrorKind::invalid, message);
    }
};

}  // namespace

Halide::Func Stages::operator[](const std::string& name) const {
    if (!by_name.contains(name)) {
        note_calls();
        detail::refuse("the definition has no stage '", name, "'; it has ",
                       detail::join(std::views::keys(by_name)));
    }
    return by_name.at(name);
}

namespace generators {

bool has_user_schedule() {
    return &schedule != nullptr;
}

void apply_user_schedule(const Halide::Pipeline& pipeline, const detail::TargetInfo& target) {
    // A stand-in has its target's name, so that the schedule which is checked is the one that will ship.
    schedule(
        {stages_of(pipeline), std::string(target.name.substr(0, target.name.find("-on-"))), target.lanes});
}

void note_where_errors_arise() {
    static NotingReporter reporter;
    Halide::set_custom_compile_time_error_reporter(&reporter);
}

std::vector<uintptr_t> calls_before_error() {
    return noted_calls;
}

}  // namespace generators
}  // namespace saltern
