// Joins the sweep and its companions to the contract and to this target's schedules.

#include "generators/convolution/generators.h"
#include "generators/convolution/post_ops.h"
#include "generators/convolution/sliding.h"
#include "generators/convolution/sweep.h"
#include "schedules/convolution.h"

namespace saltern::convolution {
namespace {

using namespace generators;

Scheduled sweep_with(Terms terms, const Request& request, SweepArguments<InGenerator>& arguments) {
    const auto& [target, variant, problem, only_for] = request;
    if (problem) {
        settle_activation(arguments.post_ops.activation, problem->activation);
    }
    const Tiling tiling = {.terms = terms,
                           .width = variant.vectors * target->lanes,
                           .rows = variant.pixels,
                           .tiles = target->backend == Backend::cpu ? clamp(arguments.tiles_per_task, 1,
                                                                            max_block_pixels / variant.pixels)
                                                                    : variant.group_y,
                           .panel_step = arguments.sweep.panel_step,
                           .pixel_steps = arguments.sweep.pixels[0].stride,
                           .has_whole_rows = arguments.sweep.cut_first == 0 && arguments.sweep.cut_last == 0};
    SweepStages stages = tiled_sweep(arguments, tiling);
    return {{stages.output}, schedule(stages, tiling, *target)};
}

Scheduled multiply(const Request& request, SweepArguments<InGenerator>& arguments) {
    return sweep_with(request.variant.method == Method::depthwise ? Terms::depthwise : Terms::product,
                      request, arguments);
}

Scheduled add_overlaps(const Request& request, SweepArguments<InGenerator>& arguments) {
    const Variant tile = {.pixels = overlap_tile_pixels, .group_y = std::min(request.variant.group_y, 2)};
    return sweep_with(Terms::overlap, {request.target, tile, request.problem}, arguments);
}

Scheduled fill(const TargetInfo& target, FillArguments<InGenerator>& /*arguments*/) {
    Func zeros("zero");
    zeros(Var("x"), Var("y"), Var("z"), Var("w")) = 0.0F;
    schedule_fill(zeros, target);
    return {{zeros}};
}

Scheduled add_rows(const TargetInfo& target, RowSumArguments<InGenerator>& arguments) {
    RowSumStages stages = row_sums(arguments);
    schedule(stages, target);
    return {{stages.output}};
}

Scheduled activate_input(const Request& request, ActivateArguments<InGenerator>& arguments) {
    if (request.problem) {
        settle_activation(arguments.activation, request.problem->input_activation);
    }
    ActivateStages stages = activate(arguments);
    schedule(stages, *request.target);
    return {{stages.output}};
}

struct SlidingRequest {
    Request row;
    SlidingWindow window;
};

Scheduled slide(const SlidingRequest& request, SlidingArguments<InGenerator>& arguments) {
    const auto& [row, window] = request;
    if (row.problem) {
        settle_activation(arguments.post_ops.activation, row.problem->activation);
    }
    SlidingStages stages = sliding(arguments, window, *row.target);
    return {{stages.output}, schedule(stages, window, *row.target)};
}

void add_sliding_kernels(const Request& request, std::vector<KernelSource>& kernels) {
    const auto& [target, variant, problem, only_for] = request;
    for (size_t index = 0; index < sliding_windows.size(); ++index) {
        const SlidingWindow& window = sliding_windows.at(index);
        if (only_for ? sliding_window_for(*only_for, *target) == index : window.group <= target->lanes) {
            const KernelSource kernel =
                kernel_source(sliding_kernel(index, only_for.has_value()), slide, {request, window});
            kernels.push_back(only_for ? kernel : kernel.shared_as(detail::concat("sliding ", index)));
        }
    }
}

}  // namespace

std::vector<KernelSource> row_kernels(const Request& request) {
    const TargetInfo& target = *request.target;
    std::vector<KernelSource> kernels = {
        kernel_source(sweep_kernel, multiply, request),
        kernel_source(fill_kernel, fill, target).shared_as("fill"),
        kernel_source(overlap_kernel, add_overlaps, request).shared_as("overlap")};
    if (request.variant.method != Method::winograd) {
        kernels.push_back(kernel_source(row_sums_kernel, add_rows, target).shared_as("row sums"));
        kernels.push_back(kernel_source(activate_kernel, activate_input, request).shared_as("activate"));
    }
    if (request.variant.method == Method::depthwise && target.backend == Backend::cpu) {
        add_sliding_kernels(request, kernels);
    }
    std::ranges::copy(winograd::transform_kernels(request), std::back_inserter(kernels));
    return kernels;
}

}  // namespace saltern::convolution
