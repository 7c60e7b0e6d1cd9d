#include "generators/convolution/grid.h"
#include "generators/convolution/post_ops.h"
#include "generators/lowering/expressions.h"

namespace saltern::convolution::grid {
namespace {

using namespace Halide;
using namespace generators;

/// The patch of the image that a thread transforms.
class Patch {
public:
    Patch(const BasicTiles<Expr>& tiles, const Expr& thread, int step) : tiles_(tiles) {
        Digits digits(thread);
        channel = digits.next(tiles.inner_channels);
        left_ = tiles.left + digits.next(tiles.along_x) * step;
        top_ = tiles.top + digits.next(tiles.along_y) * step;
        image_ = digits.next(tiles.images);
        channel += digits.rest();
    }

    Expr channel;

    /// A pixel that the image lacks has a place outside it.
    [[nodiscard]] Expr place(const Strided<4>::Layout<Expr>& layout, const Expr& j, const Expr& i) const {
        return place_if(within(left_ + j, tiles_.width) && within(top_ + i, tiles_.height),
                        place_in(layout, {image_, channel, top_ + i, left_ + j}));
    }

private:
    const BasicTiles<Expr>& tiles_;
    Expr image_;
    Expr left_;
    Expr top_;
};

}  // namespace

winograd::ToPointsStages to_points(const ToPointsArguments<InGenerator>& arguments,
                                   const winograd::Matrix& matrix, int step, const Storage& storage) {
    const Var c("c"), j("j"), i("i");
    const Expr place = Patch(arguments.tiles, c, step).place(arguments.image.layout, j, i);
    Func patches("patches");
    patches(c, j, i) = storage.widen(read_or_zero(arguments.image.memory, place));
    return {patches, winograd::transform_of(patches, {matrix, matrix})};
}

winograd::FromPointsStages from_points(const FromPointsArguments<InGenerator>& arguments,
                                       const winograd::Matrix& matrix, const Storage& storage) {
    winograd::FromPointsStages stages{winograd::transform_of(arguments.points, {matrix, matrix})};
    auto& [transform, result, stored, output] = stages;
    const std::vector<Var> at = transform.transformed.args();
    PostOpArguments<InGenerator> post_ops = arguments.post_ops;
    post_ops.addend_scale = post_ops.late_addend_scale = {0.0F};
    result(at) = transform.transformed(at);
    apply_post_ops(result, post_ops, Patch(arguments.tiles, transform.c, transform.to).channel, 0.0F,
                   storage);

    stored = RDom(0, transform.to, 0, transform.rows, 0, arguments.tiles.count, "stored");
    const auto& layout = arguments.image.layout;
    const Expr place = Patch(arguments.tiles, stored.z, transform.to).place(layout, stored.x, stored.y);
    stored.where(opaque(within(place, layout.length)));
    store_at(output, layout.length, place, storage.narrow(result(stored.z, stored.x, stored.y)));
    return stages;
}

}  // namespace saltern::convolution::grid
