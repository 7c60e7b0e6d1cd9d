// Joins Winograd's transforms to the contract and to this target's schedules.

#include "generators/convolution/generators.h"
#include "generators/convolution/post_ops.h"
#include "generators/convolution/winograd.h"
#include "schedules/convolution.h"

namespace saltern::convolution::winograd {
namespace {

using namespace generators;

struct TransformRequest {
    Request row;
    TileMatrices matrices;
};

TileMatrices on_axes(const Matrix& matrix, int axes) {
    return {matrix, axes == 2 ? matrix : Matrix{{1}}};
}

Scheduled transform_input(const TransformRequest& request, InputArguments<InGenerator>& arguments) {
    InputStages stages = input_transform(request.matrices, arguments);
    const Expr next_tile = arguments.step[0] * arguments.image.dim(1).stride();
    return {{stages.transform.transformed},
            schedule(stages, {arguments.image.name(), next_tile}, request.row.variant, *request.row.target)};
}

Scheduled transform_output(const TransformRequest& request, OutputArguments<InGenerator>& arguments) {
    const auto& [target, variant, problem, only_for] = request.row;
    if (problem) {
        settle_activation(arguments.post_ops.activation, problem->activation);
    }
    OutputStages stages = output_transform(request.matrices, arguments);
    return {{stages.output}, schedule(stages, variant, *target)};
}

TransformRequest of_stage(const Request& request, Matrix Matrices::* which) {
    return {request, on_axes(mace_matrices(request.variant.winograd_tile).*which, 2)};
}

}  // namespace

std::vector<KernelSource> transform_kernels(const Request& request) {
    const auto& [target, variant, problem, only_for] = request;
    std::vector<KernelSource> kernels;
    for (const TileShape& shape : variant.tile_shapes(*target)) {
        const TransformSlots slots = transform_slots(variant, *target, shape);
        const Request row = {target, transform_variant(shape.id, *target), problem};
        const auto [input, filter, output] = matrices_of(shape.along);
        const auto by = [&](const Matrix& matrix) {
            return TransformRequest{row, on_axes(matrix, shape.axes)};
        };
        // The input's matrix depends on the points alone.
        kernels.push_back(kernel_source(slots.input, transform_input, by(input))
                              .shared_as(detail::concat("input of ", shape.points(), " points")));
        kernels.push_back(kernel_source(slots.filter, transform_input, by(filter))
                              .shared_as(detail::concat("filter ", shape.name)));
        kernels.push_back(kernel_source(slots.output, transform_output, by(output))
                              .shared_as(detail::concat("output ", shape.name)));
    }
    return kernels;
}

std::vector<KernelSource> input_kernels(const Request& request) {
    return {kernel_source(lone_transform.input, transform_input, of_stage(request, &Matrices::input))};
}

std::vector<KernelSource> filter_kernels(const Request& request) {
    return {kernel_source(lone_transform.filter, transform_input, of_stage(request, &Matrices::filter))};
}

std::vector<KernelSource> output_kernels(const Request& request) {
    return {kernel_source(lone_transform.output, transform_output, of_stage(request, &Matrices::output))};
}

}  // namespace saltern::convolution::winograd
