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
}

/// A record that is saved after every step, so that a kill loses nothing.
class Notebook {
public:
    explicit Notebook(lab::Path path)
        : path_(std::move(path)),
          record_(std::filesystem::exists(path_) ? lab::Record::read(path_) : lab::Record()) {}

    [[nodiscard]] const lab::Record& record() const { return record_; }

    /// The entry lasts until the next call.
    lab::Entry& open(const std::string& name, const std::string& problem, const std::string& target) {
        lab::Entry* entry = record_.find(problem, target);
        return entry != nullptr ? *entry : record_.entries.emplace_back(lab::Entry{name, problem, target});
    }

    lab::Search search(lab::Entry& entry, double budget) const {
        return {entry, budget, [this, &entry, budget](const lab::Candidate* candidate) {
                    record_.write(path_);
                    if (candidate != nullptr) {
                        print_progress(entry, *candidate, budget);
                    }
                }};
    }

private:
    lab::Path path_;
    lab::Record record_;
};

int export_candidates(const LabRequest& request, const lab::Path& folder) {
    const std::vector<Workload> workloads = request.workloads();
    const lab::Target target = request.target();
    if (!target.tool("").empty() && request.program.empty()) {
        detail::refuse("--export for ", target.name(),
                       " needs --program: a saltern that was built for that machine");
    }
    std::filesystem::create_directories(folder);
    std::filesystem::copy_file(request.bench().program.back(), folder / "saltern",
                               std::filesystem::copy_options::overwrite_existing);
    Notebook notebook(folder / manifest);
    for (const auto& [name, problem] : workloads) {
        notebook.search(notebook.open(name, problem.text(), target.name()), request.seconds)
            .export_to({problem, target}, request.context.threads, folder);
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
    if (!tuning.report.empty()) {
        const lab::OutputFile can_be_written(tuning.report);
    }
    Notebook notebook(request.output);
    if (!tuning.import_from.empty()) {
        for (const lab::Entry& exported :
             lab::Record::read(lab::Path(tuning.import_from) / manifest).entries) {
            lab::Entry& entry = notebook.open(exported.name, exported.problem, exported.target);
            notebook.search(entry, request.seconds)
                .import_from(exported, tuning.import_from, request.bench());
            print_leaders(entry);
        }
    } else {
        for (const auto& [name, problem] : request.workloads()) {
            const lab::Workshop workshop(problem, request.target());
            lab::Entry& entry = notebook.open(name, problem.text(), workshop.target().name());
            notebook.search(entry, request.seconds).tune(workshop, request.bench());
            print_leaders(entry);
        }
    }
    if (!tuning.report.empty()) {
        lab::write_file(tuning.report, lab::html_report(notebook.record()));
    }
    return exit_done;
}

}  // namespace saltern::cli
