#include <fmt/format.h>

#include <iostream>

#include "apps/cli/lab_commands.h"
#include "apps/cli/text_table.h"
#include "autoscheduler/search.h"

namespace saltern::cli {
namespace {

constexpr size_t leaders_shown = 8;
constexpr const char* manifest = "candidates.json";

void print_progress(const lab::Entry& entry, const lab::Candidate& candidate, double budget) {
    const auto& [fault, ms, speedup] = candidate.score;
    const std::string figures = !fault.empty() ? "failed"
                                : ms == 0      ? "built"
                                               : fmt::format("{:.2f}x", speedup);
    std::cerr << fmt::format("[{:4.0f}/{:.0f} s] {:>6}  {}{}{}\n", entry.seconds, budget, figures,
                             candidate.schedule.label(), fault.empty() ? "" : ": ", fault.substr(0, 100));
}

void print_leaders(const lab::Entry& entry) {
    std::cout << '\n' << (entry.name.empty() ? "" : entry.name + ": ") << entry.problem << "\n\n";
    TextTable table({">min ms", ">speed-up", "candidate"});
    const std::vector<lab::Candidate> ranking = entry.ranking();
    for (const auto& [schedule, score, seconds, plugin] :
         std::span(ranking).first(std::min(ranking.size(), leaders_shown))) {
        table.add({fmt::format("{:.3f}", score.ms), fmt::format("{:.2f}x", score.speedup), schedule.label()});
    }
    table.print();
    std::cout << fmt::format("\nOf {} candidates, ", entry.candidates.size());
    std::cout << (entry.speedup == 1
                      ? fmt::format("none beat the shipped kernel in the final round: {:.3f} ms.\n",
                                    entry.shipped_ms)
                      : fmt::format("'{}' won the final round: {:.2f}x, {:.3f} ms against {:.3f} ms.\n",
                                    entry.schedule.label(), entry.speedup, entry.ms, entry.shipped_ms));
    std::cout << entry.roofline_summary() << '\n';
}

lab::Search start_search(const LabRequest& request, const lab::Path& record, lab::Entry entry) {
    return {record, std::move(entry), request.seconds,
            [&](const lab::Entry& so_far, const lab::Candidate& latest) {
                print_progress(so_far, latest, request.seconds);
            }};
}

int export_candidates(const LabRequest& request, const lab::Path& folder) {
    const std::vector<Workload> workloads = request.workloads();
    const lab::Target target = request.target();
    if (!target.tool("").empty() && request.program.empty()) {
        detail::refuse("--export for ", target.name(),
                       " needs --program: a saltern that was built for that machine");
    }
    // This refuses a damaged record before anything is written.
    lab::Record::read_if_there(folder / manifest);
    lab::OutputFiles files;
    files.make_folder(folder);
    files.copy(folder / "saltern", request.bench().program.back());
    files.commit();
    for (const auto& [name, problem] : workloads) {
        const lab::Compiler compiler(problem, target);
        start_search(request, folder / manifest, {name, problem.text(), target.name()})
            .export_to(compiler, request.context.threads, folder);
    }
    std::cout << fmt::format("On the other machine: {0}/saltern tune --import {0} -o RECORD\n",
                             folder.filename().string());
    return exit_done;
}

}  // namespace

int tune(const LabRequest& request, const Tuning& tuning) {
    if (!tuning.export_to.empty()) {
        return export_candidates(request, tuning.export_to);
    }
    if (request.output.empty()) {
        detail::refuse("tune needs -o RECORD");
    }
    const lab::Path imported = lab::Path(tuning.import_from) / manifest;
    lab::check_outputs({request.output, tuning.report},
                       {request.file, tuning.import_from.empty() ? "" : imported});
    if (!tuning.import_from.empty()) {
        for (const lab::Entry& exported : lab::Record::read(imported).entries) {
            lab::Search search =
                start_search(request, request.output, {exported.name, exported.problem, exported.target});
            search.import_from(exported, tuning.import_from, request.bench());
            print_leaders(search.entry());
        }
    } else {
        for (const auto& [name, problem] : request.workloads()) {
            const lab::Compiler compiler(problem, request.target());
            lab::Search search =
                start_search(request, request.output, {name, problem.text(), compiler.target().name()});
            search.tune(compiler, request.bench());
            print_leaders(search.entry());
        }
    }
    if (!tuning.report.empty()) {
        lab::write_file(tuning.report, lab::html_report(lab::Record::read_if_there(request.output)));
    }
    return exit_done;
}

}  // namespace saltern::cli
