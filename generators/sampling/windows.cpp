#include "generators/sampling/windows.h"

#include "generators/common/indexing.h"
#include "generators/lowering/expressions.h"

namespace saltern::sampling {
namespace {

using namespace Halide;
using namespace generators;

constexpr int left = 0;
constexpr int top = 1;

Expr origin_of(const ImageParam& origins, int side, const Expr& x, const Expr& y, const Axes& axes) {
    return cast<int>(origins(x, y, axes.g, axes.n, side));
}

/// Channel c of cell (i, j) of the window at the axes' x and y.
Expr pixel_of(const ImageParam& image, const ImageParam& origins, const Axes& axes, const Expr& c,
              const Expr& i, const Expr& j) {
    return image(promised_inside(c, image, 0),
                 promised_inside(origin_of(origins, left, axes.x, axes.y, axes) + i, image, 1),
                 promised_inside(origin_of(origins, top, axes.x, axes.y, axes) + j, image, 2), axes.g,
                 axes.n);
}

}  // namespace

BlendStages blend(const BlendArguments<InGenerator>& arguments, const Size<Expr>& window, bool overshoots) {
    const auto& [adds, origins, cells, image, earlier, values] = arguments;
    BlendStages stages;
    const auto& [c, x, y, g, n, i, j] = static_cast<const Axes&>(stages);
    const RDom r(0, window.width, 0, window.height, "window");
    const Expr channel = overshoots ? at_most_last(c, image, 0) : c;
    stages.sums(c, x, y, g, n) +=
        cells(x, y, g, n, r.x, r.y) * pixel_of(image, origins, stages, channel, r.x, r.y);
    stages.output(c, x, y, g, n) = stages.sums(c, x, y, g, n) + load_if(adds, earlier(c, x, y, g, n));
    stages.window = r;
    stages.channels = image.dim(0).extent();
    stages.output.bound(c, 0, stages.channels);
    return stages;
}

CompareStages compare(const CompareArguments<InGenerator>& arguments, const Size<Expr>& window, int lanes) {
    const ImageParam& values = arguments.values;
    CompareStages stages;
    const auto& [c, x, y, g, n, i, j] = static_cast<const Axes&>(stages);
    const Expr channels = values.dim(0).extent();
    const auto factors = [&, &axes = static_cast<const Axes&>(stages)](const Expr& channel) {
        return std::pair(values(promised_inside(channel, values, 0), axes.x, axes.y, axes.g, axes.n),
                         pixel_of(arguments.image, arguments.origins, axes, channel,
                                  min(axes.i, window.width - 1), min(axes.j, window.height - 1)));
    };
    stages.window = window;
    stages.vectors = RDom(0, channels / lanes, "vectors");
    const auto [value, pixel] = factors(stages.vectors * lanes + c);
    stages.partial(c, i, j, x, y, g, n) += value * pixel;
    if (lanes > 1) {
        stages.rest = RDom(0, min(channels % lanes, 1), "rest");
        const Expr channel = (channels / lanes + stages.rest) * lanes + c;
        const auto [last_value, last_pixel] = factors(channel);
        stages.partial(c, i, j, x, y, g, n) +=
            load_if(channel < channels, last_value) * load_if(channel < channels, last_pixel);
    }
    stages.lanes = RDom(0, lanes, "lanes");
    stages.sums(i, j, x, y, g, n) += stages.partial(stages.lanes, i, j, x, y, g, n);
    stages.output(x, y, g, n, i, j) = stages.sums(i, j, x, y, g, n);
    stages.output.bound(i, 0, window.width).bound(j, 0, window.height);
    return stages;
}

ScatterStages scatter(const ScatterArguments<InGenerator>& arguments, const Size<Expr>& window) {
    const auto& [extents, origins, cells, values, image] = arguments;
    ScatterStages stages;
    const auto& [c, x, y, g, n, i, j] = static_cast<const Axes&>(stages);
    const RDom r(0, window.width, 0, window.height, 0, origins.dim(0).extent(), 0, origins.dim(1).extent(),
                 "terms");
    const Expr column =
        promised_within(origin_of(origins, left, r.z, r.w, stages) + r.x, 0, extents.width - 1);
    const Expr row = promised_within(origin_of(origins, top, r.z, r.w, stages) + r.y, 0, extents.height - 1);
    stages.output(c, x, y, g, n) = undef<float>();
    stages.output(c, column, row, g, n) += cells(r.z, r.w, g, n, r.x, r.y) * values(c, r.z, r.w, g, n);
    stages.terms = r;
    stages.channels = values.dim(0).extent();
    stages.output.bound(c, 0, stages.channels).bound(x, 0, extents.width).bound(y, 0, extents.height);
    return stages;
}

GatherStages gather(const GatherArguments<InGenerator>& arguments, const Size<Expr>& window) {
    const auto& [bands, runs, origins, cells, values, earlier, image] = arguments;
    GatherStages stages;
    const Axes& axes = stages;
    const auto& [c, x, y, g, n, i, j] = axes;
    const Expr column = x + window.width;
    const Expr row = y + window.height;
    RDom r(0, run_length, 0, run_length, 0, bands.dim(0).extent(), 0, origins.dim(1).extent(), "terms");
    const auto may_reach = [&](const ImageParam& bounds, const Expr& block) {
        const auto bound = [&](int side, int greatest) {
            return cast<int>(for_a_condition(
                bounds, {at_most_last(block, bounds, 0), r.w, axes.g, axes.n, side, greatest}));
        };
        return opaque(bound(left, 0) <= column && column < bound(left, 1) + window.width &&
                      bound(top, 0) <= row && row < bound(top, 1) + window.height);
    };
    const Expr run = r.z * run_length + r.y;
    const Expr index = at_most_last(run * run_length + r.x, origins, 0);
    const Expr across = column - origin_of(origins, left, index, r.w, axes);
    const Expr down = row - origin_of(origins, top, index, r.w, axes);
    r.where(may_reach(bands, r.z));
    r.where(may_reach(runs, run));
    r.where(opaque(run * run_length + r.x < origins.dim(0).extent() && within(across, window.width) &&
                   within(down, window.height)));
    stages.sums(c, x, y, g, n) +=
        cells(index, r.w, g, n, clamp(across, 0, window.width - 1), clamp(down, 0, window.height - 1)) *
        values(at_most_last(c, values, 0), index, r.w, g, n);
    stages.output(c, x, y, g, n) = earlier(c, x, y, g, n) + stages.sums(c, x, y, g, n);
    stages.terms = r;
    return stages;
}

BoundsStages bounds(const BoundsArguments<InGenerator>& arguments) {
    const auto& [block, origins, bounds] = arguments;
    BoundsStages stages;
    const auto& [c, x, y, g, n, i, j] = static_cast<const Axes&>(stages);
    const RDom r(0, block.width, 0, block.height, "block");
    const Expr origin = origins(clamp(x * block.width + r.x, 0, origins.dim(0).extent() - 1),
                                clamp(y * block.height + r.y, 0, origins.dim(1).extent() - 1), g, n, i);
    Func& extremes = stages.extremes;
    extremes(x, y, g, n, i) = {static_cast<float>(2 * longest_side), 0.0F};
    extremes(x, y, g, n, i) = {min(extremes(x, y, g, n, i)[0], origin),
                               max(extremes(x, y, g, n, i)[1], origin)};
    stages.output(x, y, g, n, i, j) = select(j == 0, extremes(x, y, g, n, i)[0], extremes(x, y, g, n, i)[1]);
    stages.output.bound(j, 0, 2);
    return stages;
}

}  // namespace saltern::sampling
