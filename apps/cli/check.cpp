#include <fmt/format.h>

#include <iostream>
#include <utility>

#include "apps/cli/commands.h"
#include "apps/cli/text_table.h"
#include "reference/binding.h"
#include "reference/trial.h"
#include "saltern/error.h"

namespace saltern::cli {
namespace {

// The reference takes about a microsecond and 32 bytes for each element that it compares.
constexpr int64_t most_compared = 1 << 24;

/// A plan for each implementation that accepts the problem. Throws if none does.
std::vector<Plan> all_plans(const Request& request, const Context& context, const Problem& problem) {
    const Operator& op = *find_operator(problem.name()).op;
    const Table table = request.table(problem);
    std::vector<Plan> plans = {Plan(context, op, problem, table)};
    for (const Implementation& row : table) {
        try {
            if (op.is_served_by(row) && row.name != plans.front().implementation().name) {
                plans.emplace_back(context, op, problem, table.only(row.name));
            }
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::unsupported) {
                throw;
            }
        }
    }
    return plans;
}

}  // namespace

int check(const Request& request) {
    ContextOptions options = request.context;
    options.poison_scratch = true;
    const Context context(options);
    const std::vector<Workload> workloads = request.workloads();

    TextTable table({"problem", "implementation", ">error/allowed", "result"});
    Progress progress(workloads.size());
    int passed = 0;
    int failed = 0;
    for (const auto& [name, problem] : workloads) {
        std::string label = name.empty() ? problem.text() : name;
        progress.next(label);
        const std::vector<Plan> plans = all_plans(request, context, problem);
        const Signature& signature = plans.front().signature();
        const reference::Trial trial(signature, reference::random_inputs(signature), most_compared);
        const std::string ok = trial.compares_all() ? "ok" : "ok, sampled";
        for (const Plan& plan : plans) {
            const auto [fault, worst, unbounded] = trial.judge(reference::evaluate(plan, trial.inputs()));
            const std::string unchecked =
                unbounded > 0 ? fmt::format(", but {} elements are past f32's range", unbounded) : "";
            table.add({std::exchange(label, ""), std::string(plan.implementation().name),
                       fmt::format("{:.2f}", worst), fault.empty() ? ok + unchecked : "WRONG: " + fault});
            ++(fault.empty() ? passed : failed);
        }
    }
    table.print();
    std::cout << fmt::format("{} passed, {} failed\n", passed, failed);
    return failed == 0 ? exit_done : exit_failed;
}

}  // namespace saltern::cli
