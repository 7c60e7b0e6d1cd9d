#include "generators/correlation/constants.h"

#include "generators/lowering/expressions.h"

namespace saltern::correlation {
namespace {

using namespace generators;

/// Compiles in the numbers that all problems in the variant's class share.
void narrow_to_variant(Shape& shape, const Variant& variant) {
    for (AxisExprs* axis : {&shape.x, &shape.y}) {
        // Halide's bounds come out simpler when it knows which numbers are positive.
        for (Expr* value :
             {&axis->window, &axis->dilation, &axis->stride, &axis->count, &axis->step, &axis->pitch}) {
            *value = max(*value, 1);
        }
        if (variant.method == Method::direct) {
            axis->pitch = 1;
        }
        if (variant.method == Method::banded) {
            axis->window = axis->dilation = axis->stride = 1;
        }
        if (variant.pitch != 0) {
            axis->pitch = variant.pitch;
        }
    }
    if (variant.metric != Metric::either) {
        shape.is_product = constant_condition(variant.metric == Metric::product);
    }
}

/// Compiles in the numbers that all of one problem's pieces share.
AxisExprs narrowed_to_problem(const AxisExprs& given, const Axis& known, const PieceConstants& constants) {
    return {.input = constant(known.input),
            .output = constants.same_outputs ? constant(known.output) : given.output,
            .window = constant(known.window),
            .dilation = constant(known.dilation),
            .stride = constant(known.stride),
            .origin = constants.same_outputs ? constant(known.origin) : given.origin,
            .first = constants.single_piece ? constant(known.first) : given.first,
            .count = constants.single_piece ? constant(known.count) : given.count,
            .step = constant(known.step),
            .pitch = constant(known.pitch)};
}

}  // namespace

Shape shape_for(const Request& request, const PieceArguments<InGenerator>& piece, const Expr& channels) {
    Shape shape{piece.x, piece.y, channels, piece.is_product, piece.scale};
    narrow_to_variant(shape, request.variant);
    if (!request.problem) {
        return shape;
    }
    const PieceConstants constants = constants_of(request.variant, *request.problem, *request.target);
    const Geometry& known = constants.piece;
    return {.x = narrowed_to_problem(shape.x, known.x, constants),
            .y = narrowed_to_problem(shape.y, known.y, constants),
            .channels = constant(known.channels),
            .is_product = constant_condition(known.metric == Metric::product),
            .scale = known.scale};
}

bool is_whole(const Request& request) {
    return request.problem && constants_of(request.variant, *request.problem, *request.target).single_piece;
}

void fix_output_extents(const Request& request, const Func& output) {
    if (!request.problem || !is_whole(request)) {
        return;
    }
    const PieceConstants constants = constants_of(request.variant, *request.problem, *request.target);
    const auto& [batch, groups, channels, y, x, scale, metric] = constants.piece;
    const RowSplit& rows = constants.rows;
    const Dims extents = request.problem->pass == Pass::forward
                             ? Dims{x.output, rows.indices, rows.phases, x.count, y.count, groups, batch}
                             : Dims{x.input, rows.subs, rows.indices, rows.phases, channels, groups, batch};
    for (int dimension = 0; dimension < extents.rank(); ++dimension) {
        output.output_buffer().dim(dimension).set_extent(constant(extents[dimension]));
    }
}

}  // namespace saltern::correlation
