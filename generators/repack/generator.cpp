// Copies a tensor of any strides into another, converting its type.

#include "generators/common/family.h"
#include "generators/common/kernel_generator.h"
#include "runtime/repack/conversions.h"
#include "schedules/repack.h"

namespace saltern::repack {
namespace {

using namespace generators;

struct Request {
    const TargetInfo* target = nullptr;
    Conversion conversion = {};
};

class RepackGenerator : public KernelGenerator<RepackGenerator, Request> {
public:
    void configure() {
        declare_tensor("source", request.conversion.from, rank);
        declare_output(request.conversion.to, rank);
    }

    void generate() {
        Stages stages;
        const std::vector<Var> at = {stages.x, stages.y, stages.z, stages.w};
        const auto [from, to] = request.conversion;
        const Expr element = Func(tensor("source"))(at);
        stages.loaded(at) = from == to ? element : widen(element, from);
        stages.output(at) = from == to ? stages.loaded(at) : narrow(stages.loaded(at), to);
        define_output(stages.output);

        tensor("source").dim(0).set_stride(Expr());
        output().dim(0).set_stride(Expr());
        prefetch(repack::schedule(stages, ImageParam(tensor("source")), *request.target));
    }
};

std::vector<Blueprint> stock(const std::string& /*pass*/, const TargetInfo& target) {
    Blueprint row{.name = "repack", .pass = "repack", .kernels = {}};
    for (const Conversion& conversion : conversions) {
        row.kernels.push_back(generator_for<RepackGenerator>(Request{&target, conversion}));
    }
    return {row};
}

}  // namespace
}  // namespace saltern::repack

int main(int argc, char** argv) {
    return saltern::generators::generate(argc, argv, {.stock = saltern::repack::stock});
}
