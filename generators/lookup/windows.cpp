#include "generators/lookup/windows.h"

#include "generators/common/indexing.h"
#include "generators/lowering/expressions.h"
#include "generators/sampling/position.h"

namespace saltern::lookup {
namespace {

using namespace Halide;
using namespace generators;
using sampling::PixelStages;
using sampling::Position;

/// The first sample of the window of the pixel at the axes' x and y.
struct FirstSample {
    FirstSample(const Aim<InGenerator>& aim, PixelStages& stages) {
        const sampling::Axes& axes = stages;
        const auto along = [&](const Expr& axis) {
            return sampling::position_of(aim.coords(axes.x, axes.y, axis, axes.n), aim.scale)
                .moved(1 - aim.window.width / 2);
        };
        across = along(0);
        const Position looked_up = along(aim.coords.dim(2).extent() - 1);
        const Expr in_own_row = aim.window.height == 1;
        down = {select(in_own_row, aim.first_row + axes.y, looked_up.whole),
                select(in_own_row, 0.0F, looked_up.fraction)};
        hold_in(stages.positions, {axes.x, axes.y, axes.n}, across, down);
    }

    Position across;
    Position down;
};

}  // namespace

PixelStages locate(const LocateArguments<InGenerator>& arguments) {
    const auto& [level, aim, origins] = arguments;
    const Var side("side");
    PixelStages stages("located");
    stages.unrolled = {side};
    const auto [across, down] = FirstSample(aim, stages);
    stages.output(stages.x, stages.y, stages.g, stages.n, side) = mux(
        side, {across.origin(aim.window.width, level.width), down.origin(aim.window.height, level.height)});
    stages.output.bound(side, 0, 2);
    return stages;
}

PixelStages to_samples(const ToSamples::Arguments<InGenerator>& arguments) {
    const sampling::Axes axes;
    const ImageParam& cells = arguments.source;
    PixelStages stages("sampled");
    stages.inner = {axes.j, axes.i};
    const auto [across, down] = FirstSample(arguments.aim, stages);
    stages.output(axes.x, axes.y, axes.j, axes.i, axes.n) =
        arguments.gain * bilinear(across, down, [&](int right, int below) {
            return cells(axes.x, axes.y, 0, axes.n, axes.i + right, at_most_last(axes.j + below, cells, 5));
        });
    stages.planes = {{stages.output.name(), stages.output.output_buffer().dim(3).stride()}};
    return stages;
}

PixelStages to_cells(const ToCells::Arguments<InGenerator>& arguments) {
    const sampling::Axes axes;
    const ImageParam& samples = arguments.source;
    PixelStages stages("shared");
    stages.inner = {axes.j, axes.i};
    const auto [across, down] = FirstSample(arguments.aim, stages);
    stages.output(axes.x, axes.y, axes.g, axes.n, axes.i, axes.j) =
        arguments.gain * bilinear(across, down, [&](int right, int below) {
            const Expr u = axes.i - right;
            const Expr v = axes.j - below;
            return load_if(within(u, samples.dim(3).extent()) && within(v, samples.dim(2).extent()),
                           samples(axes.x, axes.y, promised_inside(v, samples, 2),
                                   promised_inside(u, samples, 3), axes.n));
        });
    stages.planes = {{samples.name(), samples.dim(3).stride()}};
    return stages;
}

PixelStages pool(const PoolArguments<InGenerator>& arguments) {
    PixelStages stages("pooled");
    const sampling::Axes& axes = stages;
    const ImageParam& fine = arguments.fine;
    // With one row, that is counted twice.
    const auto pair = [&](const Expr& row) {
        const Expr y = promised_inside(axes.y * arguments.rows + row, fine, 2);
        return fine(axes.c, 2 * axes.x, y, axes.g, axes.n) + fine(axes.c, 2 * axes.x + 1, y, axes.g, axes.n);
    };
    stages.output(axes.c, axes.x, axes.y, axes.g, axes.n) = 0.25F * (pair(0) + pair(arguments.rows - 1));
    return stages;
}

PixelStages unpool(const UnpoolArguments<InGenerator>& arguments) {
    const auto& [rows, coarse, earlier, fine] = arguments;
    PixelStages stages("unpooled");
    const auto& [c, x, y, g, n, i, j] = static_cast<const sampling::Axes&>(stages);
    const Expr row = promised_inside(select(rows == 2, y / 2, y), coarse, 2);
    stages.output(c, x, y, g, n) =
        earlier(c, x, y, g, n) + select(rows == 2, 0.25F, 0.5F) * coarse(c, x / 2, row, g, n);
    return stages;
}

BoxStages box_product(const BoxArguments<InGenerator>& arguments, const Variant& variant) {
    const auto& [left, top, row_of_the_box, origins, tile, box, cells] = arguments;
    BoxStages stages;
    const auto& [c, x, y, g, n, i, j] = static_cast<const sampling::Axes&>(stages);
    const Var &pixel = stages.pixel, &position = stages.position;
    const Expr width = box.dim(1).extent();
    const Expr height = box.dim(2).extent();

    stages.packed(x, y, c) =
        load_if(x < tile.dim(0).extent(), tile(promised_inside(x, tile, 0), at_most_last(y, tile, 1), c));
    Digits place(min(position, width * height - 1));
    const Expr column = place.next(row_of_the_box);
    stages.channels = RDom(0, box.dim(0).extent(), "channels");
    stages.sums(pixel, position) +=
        stages.packed(pixel % variant.tile_width, pixel / variant.tile_width, stages.channels) *
        box(stages.channels, promised_inside(column, box, 1), promised_inside(place.rest(), box, 2));
    stages.products(pixel, position) = stages.sums(pixel, position);

    const Expr across = cast<int>(origins(x, y, 0)) - left + i;
    const Expr down = cast<int>(origins(x, y, 1)) - top + j;
    const Expr inside = within(across, width) && within(down, height);
    const Expr its_position =
        promised_within(select(inside, down * width + across, 0), 0, width * height - 1);
    stages.output(x, y, i, j) = select(
        inside,
        stages.products(
            promised_within(y * variant.tile_width + x, 0, variant.tile_width * variant.tile_height - 1),
            its_position),
        0.0F);
    return stages;
}

}  // namespace saltern::lookup
