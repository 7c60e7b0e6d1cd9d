#pragma once

// The commands that compile. Each returns its exit status, or throws.

#include <map>

#include "apps/cli/commands.h"
#include "autoscheduler/bench.h"
#include "autoscheduler/workshop.h"

namespace saltern::cli {

/// What those commands are told, beside the problem.
struct LabRequest : Request {
    std::string target_name = "host";
    std::vector<std::string> settings;  ///< knob=value
    std::string autoscheduler;
    std::string record;
    std::string runner;
    std::string program;
    std::string output;
    double seconds = 300;  ///< The limit on compiling, or a search's budget.

    [[nodiscard]] lab::Target target() const { return lab::parse_target(target_name, context); }
    [[nodiscard]] lab::Workshop workshop() const { return {workloads().front().problem, target()}; }
    [[nodiscard]] lab::Bench bench() const;

    /// From the record, the autoscheduler or the settings.
    [[nodiscard]] lab::Schedule schedule(const lab::Workshop& workshop) const;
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
