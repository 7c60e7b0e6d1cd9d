// The kernel that measures a machine's roofline. See saltern/probe.h.

#include "generators/common/driver.h"
#include "runtime/probe/contract.h"
#include "schedules/probe.h"

namespace saltern::probe {
namespace {

using namespace generators;

Scheduled multiply_adds(const TargetInfo& target, Arguments<InGenerator>& arguments) {
    Stages stages{.rounds = Halide::RDom(0, arguments.rounds, "round")};
    auto& [x, rounds, chain, output] = stages;
    chain(x) = arguments.in(x);
    // Halide only loops over a domain that the update mentions, hence the test that always holds.
    chain(x) = chain(x) * arguments.factor + select(rounds >= 0, arguments.term, 0.0F);
    output(x) = chain(x);
    schedule(stages, target);
    return {{output}};
}

std::vector<RowSource> rows(const std::string& pass, const TargetInfo& target) {
    return {{.name = "probe", .pass = pass, .kernels = {kernel_source(kernel, multiply_adds, target)}}};
}

}  // namespace
}  // namespace saltern::probe

int main(int argc, char** argv) {
    return saltern::generators::run_generator(argc, argv, saltern::probe::rows);
}
