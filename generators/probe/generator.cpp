// The kernel that measures a machine's roofline. See saltern/probe.h.

#include "generators/common/family.h"
#include "generators/common/kernel_generator.h"
#include "schedules/probe.h"

namespace saltern::probe {
namespace {

using namespace generators;

class ProbeGenerator : public KernelGenerator<ProbeGenerator, const TargetInfo*> {
public:
    void configure() {
        declare_integer("rounds");
        declare_real("factor");
        declare_real("term");
        declare_tensor("in", DataType::f32, 1);
        declare_output(DataType::f32, 1);
    }

    void generate() {
        Stages stages{.rounds = RDom(0, integer("rounds"), "round")};
        const Var& x = stages.x;
        stages.chain(x) = tensor("in")(x);
        // An update only loops over a domain that it mentions.
        stages.chain(x) = stages.chain(x) * real("factor") + select(stages.rounds >= 0, real("term"), 0.0F);
        stages.output(x) = stages.chain(x);
        define_output(stages.output);
        probe::schedule(stages, *request);
    }
};

std::vector<Blueprint> stock(const std::string& pass, const TargetInfo& target) {
    return {{.name = "probe", .pass = pass, .kernels = {generator_for<ProbeGenerator>(&target)}}};
}

}  // namespace
}  // namespace saltern::probe

int main(int argc, char** argv) {
    return saltern::generators::generate(argc, argv, {.stock = saltern::probe::stock});
}
