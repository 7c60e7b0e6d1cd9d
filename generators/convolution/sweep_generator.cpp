// Joins the sweep and its small companions to the contract and to this target's schedules.

#include "generators/convolution/generators.h"
#include "generators/convolution/sweep.h"
#include "schedules/convolution.h"

namespace saltern::convolution {
namespace {

using namespace generators;

Scheduled sweep_with(Terms terms, const Request& request, SweepArguments<InGenerator>& arguments) {
    const auto& [target, variant, problem] = request;
    if (problem) {
        // The problem's activation is compiled in, but stays optional: only a long sum's last part has it.
        Expr& kind = arguments.post_ops.activation.kind;
        kind = select(kind != 0, static_cast<int>(problem->activation.kind), 0);
    }
    const Tiling tiling = {.terms = terms,
                           .width = variant.vectors * target->lanes,
                           .rows = variant.pixels,
                           .tiles = target->backend == Backend::cpu ? clamp(arguments.tiles_per_task, 1,
                                                                            max_block_pixels / variant.pixels)
                                                                    : variant.group_y,
                           .panel_step = arguments.sweep.panel_step,
                           .pixel_step = arguments.sweep.pixels[0].stride.target};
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

}  // namespace

std::vector<KernelSource> sweep_and_fill_kernels(const Request& request) {
    return {kernel_source(sweep_kernel, multiply, request),
            kernel_source(fill_kernel, fill, *request.target).shared()};
}

std::vector<KernelSource> plain_sum_kernels(const Request& request) {
    const auto& [target, variant, problem] = request;
    std::vector<KernelSource> kernels = sweep_and_fill_kernels(request);
    kernels.push_back(kernel_source(row_sums_kernel, add_rows, *target).shared());
    if (!problem || gemm_shape(variant, *problem, *target).form == Form::overlap_add) {
        kernels.push_back(kernel_source(overlap_kernel, add_overlaps, request).shared());
    }
    return kernels;
}

}  // namespace saltern::convolution
