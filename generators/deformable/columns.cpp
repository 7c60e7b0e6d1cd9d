#include "generators/deformable/columns.h"

#include "generators/common/indexing.h"
#include "generators/lowering/expressions.h"
#include "generators/sampling/position.h"

namespace saltern::deformable {
namespace {

using namespace Halide;
using namespace generators;
using sampling::PixelStages;
using sampling::Position;

/// The offset and the mask of the sample whose pixel is x, whose tap is y and whose offset group is g.
struct Moves {
    Moves(const Deformation<InGenerator>& deformation, PixelStages& stages) {
        const auto at = [&](const ImageParam& tensor, int part) {
            return tensor(stages.x, part, stages.y, stages.g, stages.n);
        };
        down = sampling::position_of(at(deformation.offset, 0));
        across = sampling::position_of(at(deformation.offset, 1));
        hold_in(stages.positions, {stages.x, stages.y, stages.g, stages.n}, across, down);
        for (const ImageParam& tensor : std::array<ImageParam, 2>{deformation.offset, deformation.mask}) {
            stages.planes.push_back({tensor.name(), tensor.dim(2).stride()});
        }
        mask = select(deformation.has_mask, at(deformation.mask, 0), 1.0F);
    }

    Position down;
    Position across;
    Expr mask;
};

void store_fields(PixelStages& stages, const std::vector<Expr>& fields) {
    const Var field("field");
    stages.output(stages.x, stages.y, stages.g, stages.n, field) = mux(field, fields);
    stages.output.bound(field, 0, static_cast<int>(fields.size()));
    stages.unrolled = {field};
}

}  // namespace

PixelStages locate(const LocateArguments<InGenerator>& arguments) {
    PixelStages stages("located");
    const Moves moves(arguments.deformation, stages);
    Digits pixel(stages.x);
    Digits tap(stages.y);
    const auto origin = [](const Position& offset, const TapLine<Expr>& line, const Expr& output,
                           const Expr& index) {
        return offset.moved(line.first + output * line.stride + index * line.dilation)
            .origin(constant(corners.width), line.extent);
    };
    const Expr column = pixel.next(arguments.row_of_pixels);
    const Expr i = tap.next(arguments.row_of_taps);
    std::vector<Expr> fields = {origin(moves.across, arguments.across, column, i),
                                origin(moves.down, arguments.down, pixel.rest(), tap.rest())};
    for (int corner = 0; corner < 4; ++corner) {
        fields.push_back(moves.mask * moves.down.weight(corner / 2) * moves.across.weight(corner % 2));
    }
    store_fields(stages, fields);
    return stages;
}

PixelStages deformation_gradient(const DeformationGradientArguments<InGenerator>& arguments) {
    PixelStages stages("differentiated");
    const auto [down, across, mask] = Moves(arguments.deformation, stages);
    const auto cell = [&](int i, int j) {
        return arguments.grad_cells(stages.x, stages.y, stages.g, stages.n, i, j);
    };
    const sampling::Slopes slopes = bilinear_slopes(across, down, cell);
    store_fields(stages, {mask * slopes.down, mask * slopes.across, bilinear(across, down, cell)});
    return stages;
}

ProductStages product(const ProductArguments<InGenerator>& arguments, int lanes, int vectors, bool ragged) {
    const auto& [adds, left, right, addend, result] = arguments;
    ProductStages stages;
    auto& [lane, vector, tile, row, batch, terms, columns, has_whole_tiles, sums, output] = stages;
    const Var &r = batch[0], &q = batch[1], &p = batch[2];
    const int width = lanes * vectors;
    const Expr count = right.dim(0).extent();
    has_whole_tiles = ragged ? count % width == 0 : constant_condition(true);
    const auto exists = [&](const Expr& column) { return stages.has_whole_tiles || column < count; };

    terms = RDom(0, left.dim(1).extent(), 0, left.dim(2).extent(), "terms");
    const Expr own = tile * width + vector * lanes + lane;
    const Expr factor = right(promised_inside(own, right, 0), terms.x, terms.y, r, q, p);
    sums(lane, vector, tile, row, r, q, p) += left(at_most_last(row, left, 0), terms.x, terms.y, r, q, p) *
                                              (ragged ? load_if(exists(own), factor) : factor);

    columns = RDom(0, lanes, 0, vectors, 0, (count + width - 1) / width, "columns");
    const Expr column = columns.z * width + columns.y * lanes + columns.x;
    const Expr stored = promised_inside(column, right, 0);
    output(Var("column"), row, r, q, p) = undef<float>();
    output(stored, row, r, q, p) = store_if(
        simplified(exists(column)), sums(columns.x, columns.y, columns.z, row, r, q, p) +
                                        load_if(adds && exists(column), addend(stored, row, r, q, p)));
    return stages;
}

}  // namespace saltern::deformable
