// Joins the lattice method to the contract and to this target's schedule.

#include "generators/common/family_main.h"
#include "generators/vol2col/definition.h"
#include "generators/vol2col/lattice.h"
#include "generators/vol2col/planes.h"
#include "schedules/vol2col.h"

namespace saltern::vol2col {
namespace {

using namespace generators;

/// The launcher also calls a kernel with its axes exchanged, so a problem does not say which numbers it gets.
AxisGeometries innermost_first(const Geometries<Expr>& given) {
    AxisGeometries axes = {given[2], given[1], given[0]};
    for (BasicGeometry<Expr>& axis : axes) {
        // Halide's bounds come out simpler when it knows which numbers are positive.
        for (Expr* value : {&axis.stride, &axis.dilation, &axis.common, &axis.kernel}) {
            *value = max(*value, 1);
        }
    }
    axes[1].pitch = axes[2].pitch = 1;
    return axes;
}

Scheduled vol2col(const Request<Variant>& request, Vol2ColArguments<InGenerator>& arguments) {
    Stages stages = columns_from_lattice(innermost_first(arguments.geometry), arguments.lattice);
    return {{stages.output}, schedule(stages, request.variant, arguments.task, *request.target)};
}

Scheduled planes(const Request<Variant>& request, PlanesArguments<InGenerator>& arguments) {
    PlanesStages stages = planes_from_lattice(arguments, request.target->lanes * request.variant.group_y);
    schedule(stages);
    return {{stages.output}};
}

Scheduled col2vol(const Request<Variant>& request, Col2VolArguments<InGenerator>& arguments) {
    Stages stages = lattice_from_columns(
        innermost_first(arguments.geometry), arguments.col, {request.variant.type, *request.target},
        {.average = arguments.average, .accumulate = arguments.accumulate, .start = arguments.start});
    return {{stages.output}, schedule(stages, request.variant, arguments.task, *request.target)};
}

std::vector<KernelSource> vol2col_kernels(const Request<Variant>& request) {
    const TensorTypes types = {request.variant.type};
    return {request.target->backend == Backend::cpu ? kernel_source(vol2col_kernel, vol2col, request, types)
                                                    : kernel_source(planes_kernel, planes, request, types)};
}

std::vector<KernelSource> col2vol_kernels(const Request<Variant>& request) {
    return {kernel_source(col2vol_kernel, col2vol, request, {request.variant.type})};
}

/// Each type gets its own kernel. These operators only move data, so a conversion would double their time.
std::vector<NamedVariant<Variant>> one_for_each_type(const TargetInfo& target) {
    std::vector<NamedVariant<Variant>> variants;
    for (const auto& [name, type] : detail::type_names) {
        variants.push_back({std::string(name), variant_for(target)});
        variants.back().variant.type = type;
    }
    return variants;
}

Definition definition(const Spec& spec, const Operands& operands) {
    return (spec.backward ? col2vol_definition : vol2col_definition)(spec.formula(), operands);
}

Knobs knobs(const Variant& variant, const Spec& /*spec*/, const TargetInfo& target) {
    return target.backend == Backend::cpu ? Knobs{{}, {&variant.cache_kb}} : Knobs{{&variant.group_y}};
}

}  // namespace
}  // namespace saltern::vol2col

int main(int argc, char** argv) {
    using namespace saltern::vol2col;
    return run_generator(argc, argv,
                         Family<Variant>{.passes = {{"vol2col", one_for_each_type, vol2col_kernels},
                                                    {"vol2col_backward", one_for_each_type, col2vol_kernels}},
                                         .definition = definition,
                                         .search_space = {.knobs = knobs}});
}
