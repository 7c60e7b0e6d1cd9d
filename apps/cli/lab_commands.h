#pragma once

// The commands that compile. Each returns its exit status, or throws.

#include <map>
#include <optional>

#include "apps/cli/commands.h"
#include "autoscheduler/bench.h"
#include "autoscheduler/compiler.h"

namespace saltern::cli {

/// The arguments that those commands take in addition to the problem.
struct LabRequest : Request {
    std::string target_name = "host";
    std::vector<std::string> settings;  ///< Each has the form knob=value.
    std::string autoscheduler;
    std::string record;
    std::string schedule_file;
    std::string runner;
    std::string program;
    std::string output;
    double seconds = 300;  ///< A search's budget, or the length of a measurement.
    std::optional<double> limit;
    bool unchecked = false;

    /// How long compiling may take, and then how long checking may. A user's file gets less time than an
    /// autoscheduler's search, so that one which hangs is soon reported.
    [[nodiscard]] double limit_seconds() const { return limit.value_or(schedule_file.empty() ? 300 : 60); }

    [[nodiscard]] lab::Target target() const { return lab::parse_target(target_name, context); }
    [[nodiscard]] lab::Compiler compiler() const { return {workloads().front().problem, target()}; }
    [[nodiscard]] lab::Bench bench() const;

    /// Returns the schedule that the file, the record, the autoscheduler or the knob settings select.
    [[nodiscard]] lab::Schedule schedule(const lab::Compiler& compiler) const;

    /// The target if it can be run, here or through the runner, or else its stand-in if that can.
    [[nodiscard]] std::optional<lab::Target> runnable(const lab::Target& wanted) const;

    /// Throws unless the schedule gives right results.
    void check(const Problem& problem, const lab::Target& target, lab::Schedule schedule) const;
};

/// Each of the recipes' methods, once.
std::vector<std::string> methods_of(const std::vector<std::string>& recipes);

struct Views {
    std::map<std::string, bool> wanted;
    std::string html;
    bool starter = false;
};

struct Tuning {
    std::string report;
    std::string export_to;
    std::string import_from;
};

int show(LabRequest request, Views views);
int try_schedule(const LabRequest& request);
int tune(const LabRequest& request, const Tuning& tuning);
int emit(const LabRequest& request, std::string name);
int autoschedule(const LabRequest& request);

/// The child process of `lab::Bench`.
int measure_plugins(const LabRequest& request, const std::vector<std::string>& plugins, bool guards);

/// What saltern_add_library() runs for a user's file, in place of the generator and with its arguments.
struct ObjectRequest {
    std::string system;
    std::string repack;
};
int compile_object(const LabRequest& request, const ObjectRequest& object);

}  // namespace saltern::cli
