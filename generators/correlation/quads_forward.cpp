#include "generators/common/indexing.h"
#include "generators/correlation/quads.h"
#include "generators/lowering/expressions.h"

namespace saltern::correlation::quads {
namespace {

using namespace Halide;
using namespace generators;

/// A block's first pixel and displacement along an axis.
struct CostCorner {
    Expr phase;
    Expr displacement;
    Expr pixel;
};

struct CostTask {
    CostTask(const BasicGrid<Expr>& grid, const Block& shape, const Expr& block) {
        Digits digits(block);
        x.phase = digits.next(grid.x.phases);
        x.displacement = digits.next(grid.x.displacement_tiles) * shape.columns_v;
        y.displacement = digits.next(grid.y.displacement_tiles) * shape.rows_u;
        x.pixel = digits.next(grid.x.pixel_tiles) * shape.width;
        y.phase = digits.next(grid.y.phases);
        y.pixel = digits.next(grid.y.pixel_tiles) * shape.height;
        group = digits.next(grid.groups);
        image = digits.rest();
    }

    CostCorner x;
    CostCorner y;
    Expr group;
    Expr image;
};

/// Threads are numbered through a block's quads, its tiles of displacements, and then the sharers of a sum.
/// A staged channel holds the block's pixels of a, and then those of b that they meet.
class ForwardAlgorithm : public Stages {
public:
    ForwardAlgorithm(const ForwardArguments<InGenerator>& arguments, const Variant& variant, Storage storage)
        : Stages{.shape = {variant, Pass::forward}, .depth = variant.tile_v},
          arguments_(arguments),
          grid_(arguments.settings.grid),
          storage_(std::move(storage)) {
        locate();
        fetch();
        multiply();
        store();
    }

private:
    /// The place of a pixel of the block in a or in b, for the first channel.
    [[nodiscard]] Expr place_of(const Expr& pixel, bool in_b) const {
        const CostTask task(grid_, shape, block);
        const auto position = [&](const BasicTiledAxis<Expr>& axis, const CostCorner& corner,
                                  const Expr& offset) {
            return (in_b ? axis.other_first : axis.own_first) + corner.phase * axis.stride +
                   (corner.pixel + offset + (in_b ? corner.displacement : 0)) * axis.step;
        };
        const int width = in_b ? shape.span : shape.width;
        const Expr x = position(grid_.x, task.x, pixel % width);
        const Expr y = position(grid_.y, task.y, pixel / width);
        const Expr is_needed = pixel < (in_b ? b_pixels_ : pixels_);
        return place_if(
            is_needed && within(x, grid_.x.input) && within(y, grid_.y.input),
            place_in((in_b ? arguments_.b : arguments_.a).layout, {task.image, task.group, 0, y, x}));
    }

    void locate() {
        const Fetcher fetcher(shape, channels_last_, thread);
        place_count = a_share_ + Fetcher::share_of(b_pixels_, shape);
        places(entry, thread, block) =
            select(entry < a_share_, place_of(fetcher.lane + entry * fetcher.lanes, false),
                   place_of(fetcher.lane + (entry - a_share_) * fetcher.lanes, true));
        b_start_ = a_share_ * fetcher.lanes;
        pitch_ = pitch_for(place_count * fetcher.lanes);
        entries = pitch_ * shape.channels;
    }

    void fetch() {
        fetches = RDom(0, place_count * shape.channels / Fetcher::channels, 0, shape.threads, "fetches");
        const Fetcher fetcher(shape, channels_last_, fetches.y);
        const Expr own = fetches.x % place_count;
        const Expr staged_channel = fetches.x / place_count * Fetcher::channels + fetcher.channel;
        const Expr channel = slice * shape.channels + staged_channel;
        const auto from = [&](const StridedInput<InGenerator, 5>& image) {
            const Expr place = wrapping_sum(places(own, fetches.y, block), channel, image.layout.strides[2]);
            return load_if(within(place, select(channel < grid_.channels, image.layout.length, 0)),
                           read(image.memory, place));
        };
        operands(entry, slice, block) = undef<float>();
        operands(staged_channel * pitch_ + own * fetcher.lanes + fetcher.lane, slice, block) =
            storage_.widen(select(own < a_share_, from(arguments_.a), from(arguments_.b)));
    }

    void multiply() {
        terms = RDom(0, shape.channels / shape.sharers, 0, grid_.channel_tiles.value, "terms");
        const int quads = pixels_ / quad;
        const Expr x = thread % (shape.width / quad) * quad + e;
        const Expr y = thread % quads / (shape.width / quad);
        const int tiles_in_a_row = shape.columns_v / depth;
        const Expr tile = thread / quads % tiles_;
        const Expr u = tile / tiles_in_a_row;
        const Expr v = tile % tiles_in_a_row * depth + d;
        const Expr row = (terms.x * shape.sharers + thread / (quads * tiles_)) * pitch_;
        sums(e, d, thread, block) = 0.0F;
        sums(e, d, thread, block) += operands(row + y * shape.width + x, terms.y, block) *
                                     operands(row + b_start_ + (y + u) * shape.span + x + v, terms.y, block);
    }

    /// In each turn a thread takes one displacement, for every `warp`-th pixel. Adjacent threads take
    /// whichever of the two the layout has adjacent.
    struct Cost {
        Expr pixel;
        Expr tile;  ///< Its tile of displacements within the block, and its place in that.
        Expr within_tile;
        Expr slope;  ///< Its places among the slopes and the costs.
        Expr place;
        Expr exists;
    };

    [[nodiscard]] Cost cost_at(const Expr& its_e, const Expr& its_turn, const Expr& its_thread,
                               const Expr& its_block) const {
        const Expr pixel = select(channels_last_, its_thread / warps_, its_thread % warp) + its_e * warp;
        const Expr wanted =
            select(channels_last_, its_thread % warps_, its_thread / warp) + its_turn * warps_;
        const Expr displacement = cast<uint32_t>(min(wanted, displacements_ - 1));
        const CostTask task(grid_, shape, its_block);
        const Expr u = task.y.displacement + cast<int>(displacement / shape.columns_v);
        const Expr v = task.x.displacement + cast<int>(displacement % shape.columns_v);
        const Expr y = task.y.phase + (task.y.pixel + its_e * warp / shape.width) * grid_.y.period;
        const Expr x =
            task.x.phase + (task.x.pixel + pixel - its_e * warp / shape.width * shape.width) * grid_.x.period;

        const auto& layout = arguments_.costs.layout;
        const Expr pixel_place = place_if(y < grid_.y.output && x < grid_.x.output,
                                          place_in(layout, {task.image, task.group, 0, 0, y, x}));
        const Expr place = wrapping_sum(
            pixel_place, wrapping_sum(wrapping_sum(0, u, layout.strides[2]), v, layout.strides[3]));
        const Expr is_wanted = wanted < displacements_ && u < grid_.y.count && v < grid_.x.count;
        return {.pixel = pixel,
                .tile = cast<int>(displacement / depth),
                .within_tile = cast<int>(displacement % depth),
                .slope = place_in(arguments_.slopes.layout,
                                  {task.group, min(u, grid_.y.count - 1), min(v, grid_.x.count - 1)}),
                .place = place,
                .exists = within(place, select(is_wanted, layout.length, 0))};
    }

    void store() {
        const Cost own = cost_at(e, turn, thread, block);
        Expr total;
        for (int sharer = 0; sharer < shape.sharers; ++sharer) {
            const Expr owner = own.pixel / quad + pixels_ / quad * (own.tile + tiles_ * sharer);
            const Expr share = sums(own.pixel % quad, promised_within(own.within_tile, 0, depth - 1),
                                    promised_within(owner, 0, shape.threads - 1), block);
            total = total.defined() ? total + share : share;
        }
        result(e, turn, thread, block) = total * arguments_.settings.scale;
        epilogue_of(arguments_.activation)
            .apply(result, storage_.widen(read(arguments_.slopes.memory, own.slope)));

        const auto turns = static_cast<int>(detail::ceil_div(displacements_, warps_));
        stored = RDom(0, pixels_ / warp, 0, turns, 0, shape.threads, 0, grid_.blocks, "stored");
        const Cost cost = cost_at(stored.x, stored.y, stored.z, stored.w);
        stored.where(opaque(cost.exists));
        store_at(output, arguments_.costs.layout.length, cost.place,
                 storage_.narrow(result(stored.x, stored.y, stored.z, stored.w)));
    }

    const ForwardArguments<InGenerator>& arguments_;
    const BasicGrid<Expr>& grid_;
    const Storage storage_;
    const Expr channels_last_ = opaque(arguments_.settings.channels_last);
    const int displacements_ = shape.columns_v * shape.rows_u;
    const int tiles_ = displacements_ / depth;
    const int warps_ = shape.threads / warp;
    const int pixels_ = shape.width * shape.height;
    const int b_pixels_ = shape.span * (shape.height + shape.rows_u - 1);
    const int a_share_ = Fetcher::share_of(pixels_, shape);
    int b_start_ = 0;
    int pitch_ = 0;
};

}  // namespace

Stages forward(const ForwardArguments<InGenerator>& arguments, const Variant& variant,
               const Storage& storage) {
    const ForwardAlgorithm algorithm(arguments, variant, storage);
    return static_cast<const Stages&>(algorithm);
}

}  // namespace saltern::correlation::quads
