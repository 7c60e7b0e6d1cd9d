// Joins the kernels to the contract and to this target's schedules.

#include "generators/sampling/generator.h"
#include "generators/common/family_main.h"
#include "generators/lookup/definition.h"
#include "generators/lookup/windows.h"
#include "schedules/lookup.h"

namespace saltern::lookup {
namespace {

using namespace generators;

template <template <typename Side> class Arguments, auto define>
Scheduled by_pixels(const Request<Variant>& request, Arguments<InGenerator>& arguments) {
    sampling::PixelStages stages = define(arguments);
    return {{stages.output}, schedule(stages, request.variant.tiles(), *request.target)};
}

Scheduled pooling(const Request<Variant>& request, PoolArguments<InGenerator>& arguments) {
    const Scheduled pooled = by_pixels<PoolArguments, pool>(request, arguments);
    sampling::free_channels_on_gpu(*request.target, {arguments.fine, pooled.outputs[0].output_buffer()});
    return pooled;
}

Scheduled unpooling(const Request<Variant>& request, UnpoolArguments<InGenerator>& arguments) {
    const Scheduled unpooled = by_pixels<UnpoolArguments, unpool>(request, arguments);
    sampling::free_channels_on_gpu(
        *request.target, {arguments.coarse, arguments.earlier, unpooled.outputs[0].output_buffer()});
    return unpooled;
}

Scheduled multiplying(const Request<Variant>& request, BoxArguments<InGenerator>& arguments) {
    BoxStages stages = box_product(arguments, request.variant);
    return {{stages.output}, schedule(stages, arguments.tile, request.variant, *request.target)};
}

std::vector<KernelSource> kernels(const Request<Variant>& request) {
    const Backend backend = request.target->backend;
    std::vector<KernelSource> kernels = {
        kernel_source(locate_kernel, by_pixels<LocateArguments, locate>, request),
        kernel_source(to_samples_kernel, by_pixels<ToSamples::Arguments, to_samples>, request),
        kernel_source(to_cells_kernel, by_pixels<ToCells::Arguments, to_cells>, request),
        kernel_source(pool_kernel, pooling, request), kernel_source(unpool_kernel, unpooling, request)};
    if (backend == Backend::cpu) {
        kernels.push_back(kernel_source(box_kernel, multiplying, request));
    }
    sampling::add_kernels(
        {.target = request.target,
         .slots = sampling_slots(backend),
         .tiles = request.variant.tiles(),
         .window = request.problem ? std::optional(request.problem->window()) : std::nullopt,
         .with_bounds = true},
        kernels);
    return kernels;
}

Definition definition(const Spec& spec, const Operands& operands) {
    return (spec.backward ? backward_definition : forward_definition)(spec.formula(), operands);
}

Knobs knobs(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    if (target.backend != Backend::cpu) {
        return spec.backward ? Knobs{{&variant.channels, &variant.warps}} : Knobs{{&variant.warps}};
    }
    return spec.backward ? Knobs{{&variant.channels}}
                         : Knobs{{&variant.tile_width, &variant.tile_height, &variant.positions}};
}

int tile_sums(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const bool has_boxes = target.backend == Backend::cpu && !spec.backward;
    return has_boxes ? variant.tile_width * variant.tile_height / target.lanes * variant.positions : 0;
}

}  // namespace
}  // namespace saltern::lookup

int main(int argc, char** argv) {
    using namespace saltern::lookup;
    return run_generator(argc, argv,
                         Family<Variant>{.passes = {{"lookup", variants, kernels, {"lookup", "sampling"}}},
                                         .definition = definition,
                                         .search_space = {.knobs = knobs, .tile_sums = tile_sums}});
}
