// Joins a grid's kernels to the contract and to this target's schedules.

#include "generators/convolution/generators.h"
#include "generators/convolution/grid.h"
#include "schedules/convolution.h"

namespace saltern::convolution::grid {
namespace {

using namespace generators;
using Typed = TypedRequest<Variant>;

Scheduled scheduled(auto stages, const auto&... target) {
    schedule(stages, target...);
    return {{stages.output}};
}

Scheduled multiply(const Typed& request, ProductArguments<InGenerator>& arguments) {
    const Storage storage(request.type, *request.target, arguments.is_bf16);
    return scheduled(request.variant.method == Method::blocked
                         ? blocked_product(arguments, request.variant, storage)
                         : direct_product(arguments, request.variant, storage, true),
                     *request.target);
}

Scheduled join_parts(const Typed& request, JoinArguments<InGenerator>& arguments) {
    return scheduled(joined(arguments, {request.type, *request.target, arguments.is_bf16}));
}

Scheduled sum_pixels(const Typed& request, ProductArguments<InGenerator>& arguments) {
    return scheduled(direct_product(arguments, {}, {request.type, *request.target, arguments.is_bf16}, false),
                     *request.target);
}

winograd::Matrices matrices_for(const Request& request) {
    return winograd::matrices_of(winograd::tile_shape(request.variant.winograd_tile).along);
}

template <winograd::Matrix winograd::Matrices::* matrix>
Scheduled expand(const Typed& request, ToPointsArguments<InGenerator>& arguments) {
    winograd::ToPointsStages stages =
        to_points(arguments, matrices_for(request).*matrix, request.variant.winograd_tile,
                  {request.type, *request.target, arguments.is_bf16});
    schedule(stages);
    return {{stages.transform.transformed}};
}

Scheduled contract(const Typed& request, FromPointsArguments<InGenerator>& arguments) {
    return scheduled(from_points(arguments, matrices_for(request).output,
                                 {request.type, *request.target, arguments.is_bf16}));
}

constexpr bool gives_sums = true;

/// Appends kernels that the product's tile does not change.
void add_shared(std::vector<KernelSource>& kernels, const Request& request,
                const std::vector<KernelSource>& helpers) {
    for (const KernelSource& helper : helpers) {
        kernels.push_back(
            helper.shared_as(detail::concat("grid ", request.variant.winograd_tile, " ", helper.slot)));
    }
}

}  // namespace

std::vector<KernelSource> row_kernels(const Request& request) {
    std::vector<KernelSource> kernels;
    if (request.variant.winograd_tile <= no_tile) {
        kernels = in_widths(product_kernel, multiply, request, gives_sums);
        add_shared(kernels, request, in_widths(join_kernel, join_parts, request));
        add_shared(kernels, request, in_widths(channel_sums_kernel, sum_pixels, request, gives_sums));
        return kernels;
    }
    add_shared(kernels, request,
               in_widths(input_kernel, expand<&winograd::Matrices::input>, request, gives_sums));
    add_shared(kernels, request,
               in_widths(filter_kernel, expand<&winograd::Matrices::filter>, request, gives_sums));
    add_shared(kernels, request, in_widths(output_kernel, contract, request));
    kernels.push_back(kernel_source(points_product_kernel.slot(DataType::f32, request.only_for.has_value()),
                                    multiply, {request, DataType::f32}));
    return kernels;
}

}  // namespace saltern::convolution::grid
