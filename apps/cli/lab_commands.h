#pragma once

// The commands that compile. Each returns its exit status, or throws.

#include <map>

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
    std::string runner;
    std::string program;
    std::string output;
    double seconds = 300;  ///< The limit on compiling, or a search's budget.

    [[nodiscard]] lab::Target target() const { return lab::parse_target(target_name, context); }
    [[nodiscard]] lab::Compiler compiler() const { return {workloads().front().problem, target()}; }
    [[nodiscard]] lab::Bench bench() const;

    /// Returns the schedule that the record, the autoscheduler or the knob settings select.
    [[nodiscard]] lab::Schedule schedule(const lab::Compiler& compiler) const;
};

struct Views {
    std::map<std::string, bool> wanted;
    std::string html;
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
int measure_plugins(const LabRequest& request, const std::vector<std::string>& plugins);

}  // namespace saltern::cli
