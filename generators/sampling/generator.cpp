#include "generators/sampling/generator.h"

#include "generators/sampling/windows.h"
#include "schedules/sampling.h"

namespace saltern::sampling {
namespace {

using namespace generators;

Size<Expr> window_or(const Request& request, const Size<Expr>& given) {
    return request.window ? Size{constant(request.window->height), constant(request.window->width)} : given;
}

Size<Expr> window_of(const Request& request, const Halide::ImageParam& cells) {
    return window_or(request, {cells.dim(5).extent(), cells.dim(4).extent()});
}

Scheduled fill_kernel(const Request& request, FillArguments<InGenerator>& arguments) {
    Func output("constant");
    output(Var("x")) = Expr(arguments.value);
    schedule_fill(output, *request.target);
    return {{output}};
}

Scheduled blend_kernel(const Request& request, BlendArguments<InGenerator>& arguments) {
    BlendStages stages =
        blend(arguments, window_of(request, arguments.cells), request.target->backend != Backend::cpu);
    free_channels_on_gpu(*request.target,
                         {arguments.image, arguments.earlier, stages.output.output_buffer()});
    schedule(stages, request.tiles, *request.target);
    return {{stages.output}};
}

Scheduled compare_kernel(const Request& request, CompareArguments<InGenerator>& arguments) {
    const int lanes = request.target->backend == Backend::cpu ? request.target->lanes : 1;
    CompareStages stages = compare(arguments, window_or(request, arguments.window), lanes);
    free_channels_on_gpu(*request.target, {arguments.values, arguments.image});
    schedule(stages, request.tiles, *request.target);
    return {{stages.output}};
}

Scheduled scatter_kernel(const Request& request, ScatterArguments<InGenerator>& arguments) {
    ScatterStages stages = scatter(arguments, window_of(request, arguments.cells));
    schedule(stages, request.tiles, *request.target);
    return {{stages.output}};
}

Scheduled gather_kernel(const Request& request, GatherArguments<InGenerator>& arguments) {
    GatherStages stages = gather(arguments, window_of(request, arguments.cells));
    free_channels_on_gpu(*request.target,
                         {arguments.values, arguments.earlier, stages.output.output_buffer()});
    schedule(stages, request.tiles, *request.target);
    return {{stages.output}};
}

Scheduled bounds_kernel(const Request& request, BoundsArguments<InGenerator>& arguments) {
    BoundsStages stages = bounds(arguments);
    schedule(stages, request.tiles, *request.target);
    return {{stages.output}};
}

}  // namespace

void free_channels_on_gpu(const detail::TargetInfo& target, std::vector<Halide::OutputImageParam> tensors) {
    for (Halide::OutputImageParam& tensor : tensors) {
        tensor.dim(0).set_stride(target.backend == Backend::cpu ? 1 : Expr());
    }
}

void add_kernels(const Request& request, std::vector<KernelSource>& kernels) {
    const Slots& slots = request.slots;
    const bool on_cpu = request.target->backend == Backend::cpu;
    kernels.push_back(kernel_source(slots.fill(), fill_kernel, request));
    kernels.push_back(kernel_source(slots.blend(), blend_kernel, request));
    kernels.push_back(kernel_source(slots.compare(), compare_kernel, request));
    kernels.push_back(on_cpu ? kernel_source(slots.scatter(), scatter_kernel, request)
                             : kernel_source(slots.gather(), gather_kernel, request));
    if (!on_cpu || request.with_bounds) {
        kernels.push_back(kernel_source(slots.bounds(), bounds_kernel, request));
    }
}

}  // namespace saltern::sampling
