// Joins Winograd's transforms to the contract and to this target's schedules.

#include "generators/convolution/generators.h"
#include "generators/convolution/winograd.h"
#include "schedules/convolution.h"

namespace saltern::convolution::winograd {
namespace {

using namespace generators;

Scheduled transform_input(const Request& request, InputArguments<InGenerator>& arguments) {
    Transform stages =
        input_transform(request.variant.winograd_tile, arguments.image, arguments.left, arguments.top);
    return {{stages.transformed}, schedule(stages, arguments.image, request.variant, *request.target)};
}

Scheduled transform_filter(const Request& request, FilterArguments<InGenerator>& arguments) {
    Transform stages = filter_transform(request.variant.winograd_tile, arguments.taps);
    return {{stages.transformed}, schedule(stages, arguments.taps, request.variant, *request.target)};
}

Scheduled transform_output(const Request& request, OutputArguments<InGenerator>& arguments) {
    OutputStages stages =
        output_transform(request.variant.winograd_tile, arguments.products, arguments.vectors,
                         arguments.has_bias, epilogue_of(arguments.activation));
    return {{stages.image}, schedule(stages, arguments.products, request.variant, *request.target)};
}

}  // namespace

std::vector<KernelSource> whole_kernels(const Request& request) {
    const auto& [target, variant, problem] = request;
    Request product = request;
    if (problem) {
        product.problem = between_transforms(*problem, tile_for(variant, *problem, *target));
    }
    std::vector<KernelSource> kernels = sweep_and_fill_kernels(product);
    for (const int tile : variant.winograd_tiles()) {
        const TransformSlots slots = transform_slots(variant, tile);
        const Request transform = {target, transform_variant(tile, *target)};
        kernels.push_back(kernel_source(slots.input, transform_input, transform).shared());
        kernels.push_back(kernel_source(slots.filter, transform_filter, transform).shared());
        kernels.push_back(kernel_source(slots.output, transform_output, transform).shared());
    }
    return kernels;
}

std::vector<KernelSource> input_kernels(const Request& request) {
    return {kernel_source(lone_transform.input, transform_input, request)};
}

std::vector<KernelSource> filter_kernels(const Request& request) {
    return {kernel_source(lone_transform.filter, transform_filter, request)};
}

std::vector<KernelSource> output_kernels(const Request& request) {
    return {kernel_source(lone_transform.output, transform_output, request)};
}

}  // namespace saltern::convolution::winograd
