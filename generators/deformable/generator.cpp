// Joins the kernels to the contract and to this target's schedules.

#include "generators/sampling/generator.h"
#include "generators/common/family_main.h"
#include "generators/deformable/columns.h"
#include "generators/deformable/definition.h"
#include "schedules/deformable.h"

namespace saltern::deformable {
namespace {

using namespace generators;

Scheduled by_pixels(const Request<Variant>& request, sampling::PixelStages stages) {
    return {{stages.output}, schedule(stages, request.variant.tiles(), *request.target)};
}

Scheduled locating(const Request<Variant>& request, LocateArguments<InGenerator>& arguments) {
    return by_pixels(request, locate(arguments));
}

Scheduled differentiating(const Request<Variant>& request,
                          DeformationGradientArguments<InGenerator>& arguments) {
    return by_pixels(request, deformation_gradient(arguments));
}

Scheduled in_tiles(const Request<Variant>& request, ProductArguments<InGenerator>& arguments,
                   const Tile& tile, bool ragged) {
    ProductStages stages = product(arguments, request.target->lanes, tile.vectors, ragged);
    arguments.left.dim(0).set_stride(Expr());
    sampling::free_channels_on_gpu(*request.target, {arguments.right, arguments.addend});
    schedule(stages, tile, request.variant, *request.target);
    return {{stages.output}};
}

Scheduled multiplying(const Request<Variant>& request, ProductArguments<InGenerator>& arguments) {
    return in_tiles(request, arguments, {request.variant.vectors, request.variant.rows},
                    request.target->backend != Backend::cpu);
}

/// Eight sums hide the latency of a multiply-add, and their rows' addresses still fit the general registers.
constexpr int rows_in_a_narrow_tile = 8;

Scheduled multiplying_half(const Request<Variant>& request, ProductArguments<InGenerator>& arguments) {
    return in_tiles(request, arguments, {request.variant.vectors_in_a_half_tile(), rows_in_a_narrow_tile},
                    false);
}

Scheduled multiplying_the_rest(const Request<Variant>& request, ProductArguments<InGenerator>& arguments) {
    return in_tiles(request, arguments, {1, rows_in_a_narrow_tile}, true);
}

std::vector<KernelSource> kernels(const Request<Variant>& request) {
    const Backend backend = request.target->backend;
    std::vector<KernelSource> kernels = {kernel_source(locate_kernel, locating, request),
                                         kernel_source(deformation_gradient_kernel, differentiating, request),
                                         kernel_source(product_kernel, multiplying, request)};
    if (backend == Backend::cpu) {
        kernels.push_back(kernel_source(half_product_kernel, multiplying_half, request));
        kernels.push_back(kernel_source(narrow_product_kernel, multiplying_the_rest, request));
    }
    sampling::add_kernels({request.target, sampling_slots(backend), request.variant.tiles(), corners},
                          kernels);
    return kernels;
}

Definition definition(const Spec& spec, const Operands& operands) {
    return (spec.backward ? backward_definition : forward_definition)(spec.formula(), operands);
}

Knobs knobs(const Variant& variant, const Spec& /*spec*/, const TargetInfo& target) {
    Knobs turned = {{&variant.vectors, &variant.rows, &variant.channels}, {&variant.piece_kb}};
    if (target.backend != Backend::cpu) {
        turned.of_kernels.push_back(&variant.warps);
    }
    return turned;
}

int tile_sums(const Variant& variant, const Spec& /*spec*/, const TargetInfo& /*target*/) {
    return variant.vectors * variant.rows;
}

}  // namespace
}  // namespace saltern::deformable

int main(int argc, char** argv) {
    using namespace saltern::deformable;
    return run_generator(
        argc, argv,
        Family<Variant>{.passes = {{"deformable", variants, kernels, {"deformable", "sampling"}}},
                        .definition = definition,
                        .search_space = {.knobs = knobs, .tile_sums = tile_sums}});
}
