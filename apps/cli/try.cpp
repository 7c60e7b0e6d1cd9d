// Compiling, checking and timing one schedule, or one from each autoscheduler.

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "apps/cli/lab_commands.h"
#include "apps/cli/text_table.h"
#include "autoscheduler/proposer.h"

namespace saltern::cli {
namespace {

constexpr double seconds_each = 1;

void print_scores(const lab::Measurement& measurement, const std::vector<lab::Schedule>& schedules) {
    TextTable table({">min ms", ">speed-up", "schedule"});
    table.add({fmt::format("{:.3f}", measurement.shipped_ms), "1.00x", "shipped: " + measurement.shipped});
    for (size_t i = 0; i < schedules.size(); ++i) {
        const auto& [fault, ms, speedup] = measurement.scores.at(i);
        if (fault.empty()) {
            table.add({fmt::format("{:.3f}", ms), fmt::format("{:.2f}x", speedup), schedules[i].label()});
        } else {
            table.add({"-", "-", schedules[i].label() + ": " + fault});
        }
    }
    table.print();
    std::cout << "\nOn " << measurement.machine << ". Each time is of a result that matched the reference.\n";
}

}  // namespace

int try_schedule(const LabRequest& request) {
    Progress progress(3);
    progress.next("building the generator");
    const lab::Compiler compiler = request.compiler();
    lab::Schedule schedule = request.schedule(compiler);
    progress.next("compiling " + schedule.label());
    const lab::Path plugin = compiler.compile(schedule, request.limit_seconds());
    progress.next("checking and timing");
    if (const std::optional<lab::Target> stand_in =
            schedule.file ? request.runnable(compiler.target()) : std::nullopt;
        stand_in && stand_in->info != compiler.target().info) {
        request.check(compiler.problem(), *stand_in, schedule);
        Progress::clear();
        std::cout << fmt::format(
            "{} compiles for {}, and as {} it matched the reference.\nThis machine cannot time it: see "
            "--runner.\n",
            schedule.label(), compiler.target().name(), stand_in->name());
        return exit_done;
    }
    const lab::Measurement measurement =
        request.bench().measure(compiler.problem(), compiler.target(), {plugin}, seconds_each);
    Progress::clear();
    if (const std::string& fault = measurement.scores.at(0).fault; !fault.empty()) {
        throw Error(ErrorKind::device, schedule.label() + ": " + fault);
    }
    print_scores(measurement, {schedule});
    return exit_done;
}

int autoschedule(const LabRequest& request) {
    lab::check_outputs({request.output});
    const lab::Compiler compiler = request.compiler();
    const lab::Bench bench = request.bench();
    const std::vector<std::string> names = request.autoscheduler.empty()
                                               ? lab::autoschedulers_for(compiler.target())
                                               : std::vector{request.autoscheduler};
    lab::Measurement all = bench.measure(compiler.problem(), compiler.target(), {}, seconds_each);
    std::vector<lab::Schedule> schedules;
    Progress progress(names.size());
    for (const std::string& name : names) {
        progress.next(name);
        lab::Schedule& schedule = schedules.emplace_back(lab::Schedule{
            .constants = "all-but-extents",
            .autoscheduler = lab::for_threads(name, compiler.target(), request.context.threads)});
        try {
            const lab::Path plugin = compiler.compile(schedule, request.limit_seconds());
            all.scores.push_back(
                bench.measure(compiler.problem(), compiler.target(), {plugin}, seconds_each).scores.at(0));
        } catch (const lab::ScheduleError& error) {
            all.scores.push_back({error.what()});
        }
    }
    Progress::clear();
    print_scores(all, schedules);

    const auto best = std::ranges::max_element(all.scores, {}, &lab::Score::speedup);
    if (!best->fault.empty()) {
        throw Error(ErrorKind::device, "no autoscheduler gave a schedule that works");
    }
    if (!request.output.empty()) {
        lab::write_file(request.output, schedules[best - all.scores.begin()].source);
    }
    return exit_done;
}

}  // namespace saltern::cli
