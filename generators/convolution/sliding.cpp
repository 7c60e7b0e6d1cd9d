#include "generators/convolution/sliding.h"

#include "generators/common/indexing.h"
#include "generators/convolution/post_ops.h"
#include "generators/lowering/expressions.h"
#include "generators/lowering/turned_lanes.h"

namespace saltern::convolution {
namespace {

using namespace Halide;
using namespace generators;

/// How a sum moves along an axis. A known window steps over the source's pixels, so that each is loaded once
/// for a whole tile. Any other steps over its taps.
struct Stepping {
    const BasicSlideAxis<Expr>& axis;
    int tile;
    int taps;  ///< Zero if they are not known.
    int stride;

    [[nodiscard]] Expr steps() const { return taps != 0 ? Expr((tile - 1) * stride + taps) : axis.taps; }

    /// The source position of a step, for the target that lies `offset` into the tile that begins at `first`.
    [[nodiscard]] Expr source(const Expr& first, const Expr& offset, const Expr& step) const {
        return axis.first + first * axis.stride +
               (taps != 0 ? step : offset * axis.stride + step * axis.tap_step);
    }

    /// Returns that target's tap at a step, and leaves out the steps at which it has none.
    Expr tap(RDom& terms, const Expr& offset, const Expr& step) const {
        if (taps == 0) {
            return step;
        }
        const Expr which = step - offset * stride;
        terms.where(which >= 0 && which < taps);
        return clamp(which, 0, taps - 1);
    }

    [[nodiscard]] Expr has(const Expr& position) const {
        return cast<uint32_t>(position) < cast<uint32_t>(axis.extent);
    }
};

class SlidingAlgorithm : public SlidingStages {
public:
    SlidingAlgorithm(const SlidingArguments<InGenerator>& arguments, const SlidingWindow& window,
                     const TargetInfo& target)
        : arguments_(arguments),
          group_(window.group),
          lanes_(target.lanes),
          x_{arguments.slide.axes[0], window.tile_pixels(), window.taps, window.stride},
          y_{arguments.slide.axes[1], window.tile_rows(target), window.square ? window.taps : 0,
             window.stride},
          z_{arguments.slide.axes[2], 1, 0, 0},
          shape_(arguments.addend),
          strips_(max((extent(2) - 1) / (max(arguments.slide.tiles_per_task, 1) * y_.tile) + 1, 1)) {
        locate_columns();
        multiply();
        finish_and_store();
    }

private:
    using Place = std::array<Expr, 5>;

    /// A pixel outside the source reads the nearest one, and then has all its bits cleared.
    void locate_columns() {
        const Expr x = x_.source(tile[2] * x_.tile, pixel, tap_x);
        columns(tap_x, pixel, tile[2]) = {clamp(x, 0, x_.axis.extent - 1) * x_.axis.source_step,
                                          select(x_.has(x), -1, 0)};
    }

    void multiply() {
        const BasicSlide<Expr>& slide = arguments_.slide;
        const auto [channel, first_x, first_y, z, n] =
            place_of({lane, 0, 0, tile[0], tile[1], tile[2], tile[3]});
        const Var turn("turn"), tap_z("tap_z");
        weights(lane, tap_x, tap_y, turn, tap_z, tile[0]) =
            read(arguments_.weights, slide.weights_origin + tap_z * z_.axis.weights_step +
                                         tap_y * y_.axis.weights_step + tap_x * x_.axis.weights_step +
                                         turn * extent(0) + channel);

        terms = RDom(0, x_.steps(), 0, group_, 0, y_.steps(), 0, z_.steps(), "terms");
        const Expr from_z = z_.source(z, 0, terms.w);
        const Expr from_y = y_.source(first_y, 0, terms.z);
        const Expr weight = weights(lane, x_.tap(terms, pixel, terms.x), y_.tap(terms, row, terms.z), terms.y,
                                    terms.w, tile[0]);
        terms.where(z_.has(from_z));
        terms.where(y_.has(from_y));

        // The max changes nothing. It keeps LLVM from stepping a pointer for each pixel through the loops.
        const Expr start = max(slide.source_origin + n * slide.image_step + from_z * z_.axis.source_step +
                                   from_y * y_.axis.source_step + first_channel(tile[0]),
                               0);
        const Tuple column = columns(terms.x, x_.taps != 0 ? Expr(0) : pixel, tile[2]);
        const Expr value = reinterpret<float>(
            reinterpret<int>(read(arguments_.source, start + column[0] + lane)) & column[1]);
        sums(at_) = 0.0F;
        sums(at_) += turned_lanes(value, group_, terms.y) * weight;
    }

    void finish_and_store() {
        Place place = place_of({at_.begin(), at_.end()});
        for (const int axis : {1, 2}) {
            place.at(axis) = min(place.at(axis), extent(axis) - 1);
        }
        result(at_) = sums(at_);
        apply_post_ops(result, arguments_.post_ops, place[0], arguments_.addend(inside_target(place)));

        stored = RDom({{0, lanes_},
                       {0, x_.tile},
                       {0, y_.tile},
                       {0, (extent(0) - 1) / lanes_ + 1},
                       {0, arguments_.slide.tiles_per_task},
                       {0, (extent(1) - 1) / x_.tile + 1},
                       {0, strips_ * extent(3) * extent(4)}},
                      "stored");
        const std::vector<Expr> each = {stored[0], stored[1], stored[2], stored[3],
                                        stored[4], stored[5], stored[6]};
        const Place to = place_of(each);
        stored.where(opaque(place_of({0, 0, 0, 0, stored[4], 0, stored[6]})[2] < extent(2)));
        stored.where(opaque(to[2] < extent(2)));
        stored.where(opaque(to[1] < extent(1)));
        output(Var("c"), Var("x"), Var("y"), Var("z"), Var("n")) = undef<float>();
        output(inside_target(to)) = result(each);
        for (int dimension = 0; dimension < output.dimensions(); ++dimension) {
            output.output_buffer().dim(dimension).set_extent(extent(dimension));
        }
    }

    [[nodiscard]] Expr extent(int dimension) const { return shape_.dim(dimension).extent(); }

    /// The last vector is moved back until it is full, so it repeats some of the one before.
    [[nodiscard]] Expr first_channel(const Expr& vector) const {
        return min(vector * lanes_, extent(0) - lanes_);
    }

    /// The target's channel, x, y, z and image, for these values of the sums' Vars.
    [[nodiscard]] Place place_of(const std::vector<Expr>& at) const {
        const Expr plane = at[6] / strips_;
        const Expr tile_y = at[6] % strips_ * arguments_.slide.tiles_per_task + at[4];
        return {first_channel(at[3]) + at[0], at[5] * x_.tile + at[1], tile_y * y_.tile + at[2],
                plane % extent(3), plane / extent(3)};
    }

    [[nodiscard]] std::vector<Expr> inside_target(const Place& place) const {
        std::vector<Expr> promised;
        for (const Expr& index : place) {
            promised.push_back(promised_inside(index, shape_, static_cast<int>(promised.size())));
        }
        return promised;
    }

    const SlidingArguments<InGenerator>& arguments_;
    const int group_;
    const int lanes_;
    const Stepping x_;
    const Stepping y_;
    const Stepping z_;
    const ImageParam& shape_;  // A tensor of the target's shape.
    const Expr strips_;        // The tasks of a plane.
    const std::vector<Var> at_ = {lane, pixel, row, tile[0], tile[1], tile[2], tile[3]};
};

}  // namespace

SlidingStages sliding(const SlidingArguments<InGenerator>& arguments, const SlidingWindow& window,
                      const TargetInfo& target) {
    const SlidingAlgorithm algorithm(arguments, window, target);
    return static_cast<const SlidingStages&>(algorithm);
}

}  // namespace saltern::convolution
