// Joins the sliding window to the contract and to this target's schedule.

#include "generators/common/family_main.h"
#include "generators/lowering/expressions.h"
#include "generators/lrn/definition.h"
#include "generators/lrn/sliding_window.h"
#include "schedules/lrn.h"

namespace saltern::lrn {
namespace {

using namespace generators;
using Numbers = Normalisation<InGenerator>;

/// The window is compiled in where the problem or the variant settles it.
KernelLayout layout_of(const Request<Variant>& request, const Numbers& numbers,
                       const Halide::ImageParam& input) {
    const auto& [target, variant, problem, only_for] = request;
    Window<Expr> reach;
    for (int axis = 0; axis < window_rank; ++axis) {
        if (problem) {
            const Reach known = variant.window(*problem).at(axis);
            reach.at(axis) = {constant(known.before), constant(known.after)};
        } else if (variant.size != 0) {
            reach.at(axis) = {variant.size / 2, variant.size / 2};
        } else {
            reach.at(axis) = {max(numbers.window.at(axis).before, 0), max(numbers.window.at(axis).after, 0)};
        }
    }
    return {.variant = variant,
            .storage = {variant.type, *target},
            .extents = {numbers.width, input.dim(1).extent(), variant.block != 0 ? 1 : input.dim(2).extent(),
                        input.dim(3).extent()},
            .reach = reach,
            .pitch = variant.along == Along::xy ? max(numbers.pitch, 1) : 1,
            .in_vectors = target->backend == Backend::cpu};
}

Coefficients coefficients_of(const Request<Variant>& request, const Numbers& numbers) {
    return {numbers.scale, request.problem ? Expr(request.problem->beta) : Expr(numbers.beta), numbers.k};
}

Scheduled forward(const Request<Variant>& request, ForwardArguments<InGenerator>& arguments) {
    const auto& [numbers, gives_omega, input, result] = arguments;
    const bool never_omega = request.problem && !request.problem->workspace;
    Stages stages = sliding_forward(layout_of(request, numbers, input), coefficients_of(request, numbers),
                                    input, never_omega ? constant_condition(false) : Expr(gives_omega));
    return {{stages.output}, schedule(stages, request.variant, numbers.task, *request.target)};
}

Scheduled backward(const Request<Variant>& request, BackwardArguments<InGenerator>& arguments) {
    const auto& [numbers, input, grad, result] = arguments;
    Stages stages =
        sliding_backward(layout_of(request, numbers, input), coefficients_of(request, numbers), input, grad);
    return {{stages.output}, schedule(stages, request.variant, numbers.task, *request.target)};
}

std::vector<KernelSource> forward_kernels(const Request<Variant>& request) {
    return {kernel_source(forward_kernel, forward, request, {request.variant.type})};
}

std::vector<KernelSource> backward_kernels(const Request<Variant>& request) {
    return {kernel_source(backward_kernel, backward, request, {request.variant.type})};
}

Knobs knobs(const Variant& variant, const Spec& /*spec*/, const TargetInfo& target) {
    return target.backend == Backend::cpu ? Knobs{{&variant.tile_y}, {&variant.cache_kb}}
                                          : Knobs{{&variant.tile_y, &variant.group_y}};
}

/// For one problem a bf16 kernel is worth making on any target, and on a CPU either method may suit a window.
void widen(std::vector<Variant>& variants, const Spec& spec, const TargetInfo& target) {
    for (Variant& variant : variants) {
        variant.type = spec.type == DataType::bf16 ? spec.type : variant.type;
    }
    if (Variant other = variants.front(); target.backend == Backend::cpu) {
        other.method = other.method == Method::fused ? Method::staged : Method::fused;
        variants.insert(variants.begin() + 1, other);
    }
}

}  // namespace
}  // namespace saltern::lrn

int main(int argc, char** argv) {
    using namespace saltern::lrn;
    return run_generator(argc, argv,
                         Family<Variant>{.passes = {{"lrn", variants, forward_kernels},
                                                    {"lrn_backward", variants, backward_kernels}},
                                         .definition = definition_for,
                                         .search_space = {.knobs = knobs, .widen = widen}});
}
