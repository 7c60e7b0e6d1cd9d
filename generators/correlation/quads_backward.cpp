#include "generators/common/indexing.h"
#include "generators/correlation/quads.h"
#include "generators/lowering/expressions.h"

namespace saltern::correlation::quads {
namespace {

using namespace Halide;
using namespace generators;

/// Where a block's pixels are along an axis, and what they meet.
struct GradientSpan {
    GradientSpan() = default;
    GradientSpan(const BasicTiledAxis<Expr>& its_axis, const Expr& phase, const Expr& pixel)
        : axis(its_axis) {
        Digits strides(phase + axis.lead);
        is_live = strides.next(axis.grad_stride) == 0;
        first_ = phase + pixel * axis.step;
        first_output_ = strides.rest() + axis.own_first + pixel * axis.grad_step;
    }

    [[nodiscard]] Expr own(const Expr& pixel) const { return first_ + pixel * axis.step; }

    [[nodiscard]] Expr other(const Expr& pixel, const Expr& displacement) const {
        return own(pixel) + (axis.other_first + displacement * axis.step);
    }

    [[nodiscard]] Expr output(const Expr& pixel, const Expr& displacement) const {
        return first_output_ + pixel * axis.grad_step + displacement * (axis.shear * axis.grad_step);
    }

    BasicTiledAxis<Expr> axis;
    Expr is_live;

private:
    Expr first_;
    Expr first_output_;
};

struct GradientTask {
    GradientTask(const BasicGrid<Expr>& grid, const Block& shape, const Expr& block) {
        Digits digits(block);
        const Expr x_phase = digits.next(grid.x.phases);
        channel = digits.next(grid.channel_tiles) * shape.channels;
        x = {grid.x, x_phase, digits.next(grid.x.pixel_tiles) * shape.width};
        const Expr y_phase = digits.next(grid.y.phases);
        y = {grid.y, y_phase, digits.next(grid.y.pixel_tiles) * shape.height};
        group = digits.next(grid.groups);
        image = digits.rest();
    }

    GradientSpan x;
    GradientSpan y;
    Expr channel;
    Expr group;
    Expr image;
};

/// Threads are numbered through a block's quads, and then its channels. A slice is one row of a tile of
/// displacements. It stages the other image's channels, and then grad for each of those displacements.
class BackwardAlgorithm : public Stages {
public:
    BackwardAlgorithm(const BackwardArguments<InGenerator>& arguments, const Variant& variant,
                      Storage storage)
        : Stages{.shape = {variant, Pass::data1}, .depth = variant.tile_c},
          arguments_(arguments),
          grid_(arguments.settings.grid),
          storage_(std::move(storage)) {
        Digits digits(slice);
        first_v_ = digits.next(grid_.x.displacement_tiles) * shape.tile_v;
        u_ = digits.rest();
        fetch();
        multiply();
        store();
    }

private:
    struct Fetch {
        Expr entry;
        Expr value;
    };

    [[nodiscard]] Fetch of_other(const Expr& number) const {
        const Fetcher fetcher(shape, channels_last_, fetches.y);
        const Expr pixel = number % other_share_ * fetcher.lanes + fetcher.lane;
        const Expr channel = number / other_share_ * Fetcher::channels + fetcher.channel;
        const Expr x = task_.x.other(pixel % shape.span, first_v_);
        const Expr y = task_.y.other(pixel / shape.span, u_);
        // A channel past the last repeats it, and is not stored.
        const auto& layout = arguments_.other.layout;
        const Expr pixel_place = place_if(within(x, grid_.x.input) && within(y, grid_.y.input),
                                          place_in(layout, {task_.image, task_.group, 0, y, x}));
        const Expr place =
            wrapping_sum(pixel_place, min(task_.channel + channel, grid_.channels - 1), layout.strides[2]);
        return {channel * other_pitch_ + pixel, read_or_zero(arguments_.other.memory, place)};
    }

    [[nodiscard]] Fetch of_grad(const Expr& number) const {
        const Expr index = number * shape.threads + fetches.y;
        const Expr is_needed = index < pixels_ * shape.tile_v;
        const Expr pixel = select(channels_last_, index / shape.tile_v, index % pixels_);
        const Expr own_v = select(channels_last_, index % shape.tile_v, index / pixels_);
        const Expr v = first_v_ + own_v;
        const Expr x = task_.x.output(pixel % shape.width, v);
        const Expr y = task_.y.output(pixel / shape.width, u_);
        const Expr exists =
            is_needed && v < grid_.x.count && within(x, grid_.x.output) && within(y, grid_.y.output);
        return {grad_start_ + select(is_needed, own_v * grad_pitch_ + pixel,
                                     shape.tile_v * (grad_pitch_ - pixels_) + index),
                read_if(exists, arguments_.grad.memory,
                        place_in(arguments_.grad.layout, {task_.image, task_.group, u_, v, y, x}))};
    }

    void fetch() {
        const int others = other_share_ * shape.channels / Fetcher::channels;
        const auto grads = static_cast<int>(detail::ceil_div(int64_t{pixels_} * shape.tile_v, shape.threads));
        entries = grad_start_ + shape.tile_v * (grad_pitch_ - pixels_) + grads * shape.threads;
        fetches = RDom(0, others + grads, 0, shape.threads, "fetches");
        const Fetch other = of_other(fetches.x);
        const Fetch grad = of_grad(fetches.x - others);
        operands(entry, slice, block) = undef<float>();
        operands(promised_within(select(fetches.x < others, other.entry, grad.entry), 0, entries - 1), slice,
                 block) = storage_.widen(select(fetches.x < others, other.value, grad.value));
    }

    /// The pixel of the block, and its channel, that a thread's sum is for.
    [[nodiscard]] std::array<Expr, 3> sum_at(const Expr& its_e, const Expr& its_d,
                                             const Expr& its_thread) const {
        const int quads = pixels_ / quad;
        return {its_thread % (shape.width / quad) * quad + its_e, its_thread % quads / (shape.width / quad),
                its_thread / quads * depth + its_d};
    }

    void multiply() {
        terms = RDom(0, shape.tile_v, 0, grid_.x.displacement_tiles.value * grid_.y.count, "terms");
        terms.where(opaque(task_.x.is_live && task_.y.is_live));
        const auto [x, y, channel] = sum_at(e, d, thread);
        sums(e, d, thread, block) = 0.0F;
        sums(e, d, thread, block) +=
            operands(grad_start_ + terms.x * grad_pitch_ + y * shape.width + x, terms.y, block) *
            operands(channel * other_pitch_ + y * shape.span + x + terms.x, terms.y, block);
    }

    void store() {
        stored = RDom(0, quad, 0, depth, 0, shape.threads, 0, grid_.blocks, "stored");
        const GradientTask task(grid_, shape, stored.w);
        const auto [own_x, own_y, own_channel] = sum_at(stored.x, stored.y, stored.z);
        const Expr x = task.x.own(own_x);
        const Expr y = task.y.own(own_y);
        const Expr channel = task.channel + own_channel;
        const auto& layout = arguments_.gradient.layout;
        const Expr place = place_in(layout, {task.image, task.group, channel, y, x});
        stored.where(opaque(x < grid_.x.input && y < grid_.y.input && channel < grid_.channels &&
                            within(place, layout.length)));
        store_at(output, layout.length, place,
                 storage_.narrow(sums(stored.x, stored.y, stored.z, stored.w) * arguments_.settings.scale));
    }

    const BackwardArguments<InGenerator>& arguments_;
    const BasicGrid<Expr>& grid_;
    const Storage storage_;
    const GradientTask task_{grid_, shape, block};
    const Expr channels_last_ = opaque(arguments_.settings.channels_last);
    const int pixels_ = shape.width * shape.height;
    const int other_share_ = Fetcher::share_of(shape.span * shape.height, shape);
    const int other_pitch_ = pitch_for(other_share_ * shape.threads / Fetcher::channels);
    const int grad_start_ = other_pitch_ * shape.channels;
    const int grad_pitch_ = pitch_for(pixels_);
    Expr first_v_;  // The slice's displacements.
    Expr u_;
};

}  // namespace

Stages backward(const BackwardArguments<InGenerator>& arguments, const Variant& variant,
                const Storage& storage) {
    const BackwardAlgorithm algorithm(arguments, variant, storage);
    return static_cast<const Stages&>(algorithm);
}

}  // namespace saltern::correlation::quads
