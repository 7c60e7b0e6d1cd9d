// Copies a tensor of any strides into another, converting its type.

#include "generators/common/driver.h"
#include "generators/common/storage.h"
#include "runtime/repack/contract.h"
#include "schedules/repack.h"

namespace saltern::repack {
namespace {

using namespace generators;
using namespace Halide;

struct Request {
    const TargetInfo* target;
    Conversion conversion;
};

Scheduled copy(const Request& request, Arguments<InGenerator>& arguments) {
    const bool converts = request.conversion.from != request.conversion.to;
    const Storage from(request.conversion.from, *request.target);
    const Storage to(request.conversion.to, *request.target);

    Stages stages;
    auto& [x, y, z, w, loaded, output] = stages;
    const Expr element = arguments.source(x, y, z, w);
    loaded(x, y, z, w) = converts ? from.widen(element) : element;
    output(x, y, z, w) = converts ? to.narrow(loaded(x, y, z, w)) : loaded(x, y, z, w);

    // Neither tensor needs a dense axis.
    arguments.source.dim(0).set_stride(Expr());
    output.output_buffer().dim(0).set_stride(Expr());
    return {{output}, schedule(stages, arguments.source, *request.target)};
}

std::vector<RowSource> rows(const std::string& /*pass*/, const TargetInfo& target) {
    RowSource row{.name = "repack", .pass = "repack", .kernels = {}};
    for (const Conversion& conversion : conversions) {
        row.kernels.push_back(
            kernel_source(conversion.kernel, copy, {&target, conversion}, {conversion.from, conversion.to}));
    }
    return {row};
}

}  // namespace
}  // namespace saltern::repack

int main(int argc, char** argv) {
    return saltern::generators::run_generator(argc, argv, saltern::repack::rows);
}
