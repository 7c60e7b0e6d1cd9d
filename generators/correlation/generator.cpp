// Joins correlation's methods to the contract and to this target's schedules.

#include "generators/common/family_main.h"
#include "generators/correlation/constants.h"
#include "generators/correlation/definition.h"
#include "generators/correlation/methods.h"
#include "generators/correlation/quads.h"
#include "generators/correlation/search_space.h"
#include "generators/lowering/expressions.h"
#include "schedules/correlation.h"

namespace saltern::correlation {
namespace {

using namespace generators;

template <typename Stages>
Scheduled scheduled(Stages stages, const Request& request, const Shape& shape,
                    const PieceArguments<InGenerator>& piece) {
    schedule(stages, {*request.target, request.variant, shape, max(piece.block_columns, 1),
                      max(piece.block_rows, 1)});
    fix_output_extents(request, stages.output);
    return {{stages.output}};
}

Scheduled forward(const Request& request, ForwardArguments<InGenerator>& arguments) {
    const Shape shape = shape_for(request, arguments.piece, arguments.a.dim(2).extent());
    ForwardInputs inputs{arguments.a, arguments.b, arguments.slopes, epilogue_of(arguments.activation)};
    if (request.problem) {
        inputs.epilogue.kind = static_cast<int>(request.problem->activation.kind);
    }
    arguments.slopes.dim(0).set_stride(Expr());  // Without prelu, the launcher repeats one element.
    switch (request.variant.method) {
    case Method::banded:
        return scheduled(banded_forward(shape, inputs, request.variant.tile_u), request, shape,
                         arguments.piece);
    case Method::windowed:
        return scheduled(windowed_forward(shape, inputs), request, shape, arguments.piece);
    default:
        return scheduled(direct_forward(shape, inputs), request, shape, arguments.piece);
    }
}

Scheduled backward(const Request& request, BackwardArguments<InGenerator>& arguments) {
    const Shape shape = shape_for(request, arguments.piece, arguments.other.dim(2).extent());
    const BackwardInputs inputs{
        .of_b =
            request.problem ? constant_condition(request.problem->pass == Pass::data2) : Expr(arguments.of_b),
        .accumulate = is_whole(request) ? constant_condition(false) : Expr(arguments.accumulate),
        .grad = arguments.grad,
        .own = arguments.own,
        .other = arguments.other,
        .previous = arguments.previous};
    switch (request.variant.method) {
    case Method::banded:
        return scheduled(banded_backward(shape, inputs, request.variant.tile_u), request, shape,
                         arguments.piece);
    case Method::windowed:
        return scheduled(windowed_backward(shape, inputs), request, shape, arguments.piece);
    default:
        return scheduled(direct_backward(shape, inputs), request, shape, arguments.piece);
    }
}

Scheduled in_quads(quads::Stages stages) {
    schedule(stages);
    return {{stages.output}};
}

Scheduled forward_quads(const TypedRequest<Variant>& request,
                        quads::ForwardArguments<InGenerator>& arguments) {
    return in_quads(quads::forward(arguments, request.variant,
                                   {request.type, *request.target, arguments.settings.is_bf16}));
}

Scheduled backward_quads(const TypedRequest<Variant>& request,
                         quads::BackwardArguments<InGenerator>& arguments) {
    return in_quads(quads::backward(arguments, request.variant,
                                    {request.type, *request.target, arguments.settings.is_bf16}));
}

std::vector<KernelSource> forward_kernels(const Request& request) {
    return request.variant.method == Method::by_quads
               ? in_widths(quads::forward_kernel, forward_quads, request)
               : std::vector{kernel_source(forward_kernel, forward, request)};
}

std::vector<KernelSource> backward_kernels(const Request& request) {
    return request.variant.method == Method::by_quads
               ? in_widths(quads::backward_kernel, backward_quads, request)
               : std::vector{kernel_source(backward_kernel, backward, request)};
}

Definition definition(const Spec& spec, const Operands& operands) {
    return spec.pass == Pass::forward
               ? forward_definition(spec.formula(), operands)
               : backward_definition(spec.formula(), operands, spec.pass == Pass::data2);
}

}  // namespace
}  // namespace saltern::correlation

int main(int argc, char** argv) {
    using namespace saltern::correlation;
    return run_generator(
        argc, argv,
        Family<Variant>{
            .passes =
                {{"correlation", forward_variants, forward_kernels, {"correlation_forward"}},
                 {"correlation_backward", backward_variants, backward_kernels, {"correlation_backward"}}},
            .definition = definition,
            .search_space = search_space(),
            .own_loop_nest = [](const Variant& variant) {
                return variant.method == Method::by_quads ? "correlation_quads" : nullptr;
            }});
}
