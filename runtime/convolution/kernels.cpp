#include "runtime/convolution/kernels.h"

#include <numeric>
#include <span>

#include "runtime/core/copy.h"
#include "runtime/core/pieces.h"

namespace saltern::convolution {
namespace {

using namespace detail;

/// Joins contiguous loops, and drops those of one iteration, so that inner loops are long.
void compact(LoopNest& loops, bool keep_first) {
    if (iterations(loops) == 0) {
        loops = {Loop{.extent = 0}};
        return;
    }
    LoopNest kept = {loops[0]};
    Loop* last = kept.data();
    for (const Loop& loop : std::span(loops).subspan(1)) {
        const auto& [source, weights, target, addend] = last->stride;
        const bool is_contiguous =
            loop.stride == BasicOffsets<int64_t>{last->extent * source, last->extent * weights,
                                                 last->extent * target, last->extent * addend};
        if (is_contiguous || loop.extent == 1) {
            last->extent *= loop.extent;
        } else {
            last += last->extent > 1 || (keep_first && last == kept.data()) ? 1 : 0;
            *last = loop;
        }
    }
    loops = kept;
}

/// Cuts the terms into parts of at most `limit`, in order.
template <typename Visit>
void for_each_part(const Sweep& sweep, int64_t limit, Visit& visit, int level = 3) {
    const int64_t terms = iterations(sweep.terms);
    if (terms <= limit) {
        visit(sweep);
        return;
    }
    const Loop& loop = sweep.terms[level];
    for_each_range({loop.extent, even_part(loop.extent, limit / (terms / loop.extent))},
                   [&](const Range& range) {
                       Sweep part = sweep;
                       part.terms[level].extent = range.count;
                       part.origin.source += range.begin * loop.stride.source;
                       part.origin.weights += range.begin * loop.stride.weights;
                       for_each_part(part, limit, visit, level - 1);
                   });
}

}  // namespace

SweepSetup::SweepSetup(const Setup& setup) : Setup(setup), gemm(gemm_shape(variant, spec, *target)) {
    if (gemm.form == Form::overlap_add && spec.role() == Role::gather) {
        spec = spec.mirrored();
    }
}

int64_t SweepSetup::longest_sum() const {
    return on_cpu() ? std::max<int64_t>(cache() * 2 / 3 / gemm.width, 1) : max_extent;
}

int64_t SweepSetup::piece_budget(int64_t reread) const {
    constexpr int64_t on_device = int64_t{1} << 25;
    const int64_t tensors = spec.small_shape().elements() + spec.large_shape().elements();
    return std::max(threads * cache(), std::min(on_cpu() ? reread : on_device, tensors));
}

PostOps PostOps::of(const Spec& spec) {
    PostOps post_ops{.scale = spec.scale, .activation = spec.activation};
    (spec.sum_after_activation ? post_ops.late_addend_scale : post_ops.addend_scale) = spec.sum;
    return post_ops;
}

PostOpArguments<OnHost> PostOps::arguments(const ConstView& any) const {
    return {.has_bias = bias.has_value(),
            .scale = scale,
            .addend_scale = addend_scale,
            .activation = arguments_of(activation),
            .late_addend_scale = late_addend_scale,
            .bias = bias.value_or(reshaped(any, {1})),
            .slopes = slopes.value_or(reshaped(any, {1}))};
}

void Kernels::activate(ConstView source, View target) const {
    if (target.shape.elements() == 0) {
        return;
    }
    // Whole rows fill vectors, however few the channels.
    if (is_contiguous(source, 4) && is_contiguous(target, 4) && target.shape[4] > 1) {
        source = with_axis(joined(source, 4), 3, 1, 0);
        target = with_axis(joined(target, 4), 3, 1, 0);
    }
    call_kernel(
        run_, setup_.row, activate_kernel,
        {.activation = arguments_of(setup_.spec.input_activation), .source = source, .target = target});
}

void Kernels::copy(const ConstView& source, const View& target) const {
    copy_tensor(run_, setup_.row, source, target);
}

void Kernels::zero(View view) const {
    if (view.shape.elements() == 0) {
        return;
    }
    for (int last = view.shape.rank() - 1; last > 0 && view.strides[last - 1] == view.shape[last]; --last) {
        view.shape[last] *= view.shape[last - 1];
        view = without_axis(view, last - 1);
    }
    call_kernel(run_, setup_.row, fill_kernel, {.zeros = with_rank(view, 4)});
}

void Kernels::add_rows(const ConstView& source, const View& sums, float scale) const {
    call_kernel(run_, setup_.row, row_sums_kernel,
                {.scale = scale, .width = sums.shape[1], .source = source, .sums = sums});
}

void Kernels::multiply(Sweep sweep, const SweepTensors& tensors, const PostOps& post_ops,
                       int64_t footprint) const {
    const Tile tile = {sweep_kernel, setup_.variant.pixels, setup_.gemm.width};
    // A product's innermost terms are always adjacent rows of a panel.
    compact(sweep.terms, setup_.variant.method != Method::depthwise);
    if (sweep.cut_first == 0 && sweep.cut_last == 0) {
        compact(sweep.pixels, false);
    }
    // Each part of a long sum adds to the one before. Only the first has the bias and the addend, and only
    // the last the activation. That leaves no place for an addend that follows the activation.
    const int64_t limit = post_ops.late_addend_scale == 0 ? setup_.longest_sum() : max_extent;
    int64_t left = iterations(sweep.terms);
    PostOps running = post_ops;
    SweepTensors operands = tensors;
    auto run_part = [&](const Sweep& part) {
        left -= iterations(part.terms);
        running.activation = left == 0 ? post_ops.activation : Activation{};
        call(tile, part, operands, running, footprint);
        running.bias.reset();
        running.addend_scale = 1;
        operands.addend.reset();
    };
    for_each_part(sweep, limit, run_part);
}

void Kernels::add_overlaps(Sweep sweep, const SweepTensors& tensors, const PostOps& post_ops) const {
    compact(sweep.terms, false);
    call({overlap_kernel, overlap_tile_pixels, setup_.target->lanes}, sweep, tensors, post_ops,
         sweep.pixels[0].stride.source);
}

int64_t Kernels::tiles_per_task(const Tile& tile, const Sweep& sweep, int64_t footprint) const {
    // A task's source pixels should stay in the cache, beside a panel, until the next panel needs them.
    const int64_t most = std::min<int64_t>(setup_.cache() / 2 / (footprint + tile.columns), max_block_pixels);
    const int64_t tiles = ceil_div(iterations(sweep.pixels), tile.pixels);
    const int64_t others = ceil_div(sweep.columns, tile.columns) * sweep.groups.extent;
    const int64_t blocks = ceil_div(tiles, std::max<int64_t>(most / tile.pixels, 1));
    // The number of blocks is rounded up, so that all threads get equal shares.
    return ceil_div(tiles, round_up(blocks, threads_ / std::gcd<int64_t>(others, threads_)));
}

void Kernels::call(const Tile& tile, Sweep sweep, const SweepTensors& tensors, const PostOps& post_ops,
                   int64_t footprint) const {
    const ConstView source = flat(tensors.source, sweep.origin.source);
    const ConstView weights = flat(tensors.weights, sweep.origin.weights);
    if (!tensors.addend) {
        const auto follow_target = [](BasicOffsets<int64_t>& offsets) { offsets.addend = offsets.target; };
        std::ranges::for_each(sweep.pixels, follow_target, &Loop::stride);
        follow_target(sweep.groups.stride);
        follow_target(sweep.origin);
    }
    const ConstView addend = flat(tensors.addend.value_or(tensors.target), sweep.origin.addend);
    const View target = flat(tensors.target, sweep.origin.target);
    Reciprocals<int64_t> reciprocals;
    for (size_t level = 0; level < reciprocals.size(); ++level) {
        reciprocals[level] = reciprocal_of(sweep.pixels[level].extent);
    }
    call_kernel(run_, setup_.row, tile.kernel,
                {.sweep = sweep,
                 .reciprocals = reciprocals,
                 .tiles_per_task = tiles_per_task(tile, sweep, footprint),
                 .post_ops = post_ops.arguments(weights),
                 .source = source,
                 .weights = weights,
                 .addend = addend,
                 .target_length = target.shape[0],
                 .target = target});
}

}  // namespace saltern::convolution
