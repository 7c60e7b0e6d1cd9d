#include "runtime/convolution/toolbox.h"

#include <bit>
#include <numeric>
#include <span>
#include <utility>

#include "runtime/core/kernel_call.h"
#include "runtime/core/scratch.h"
#include "runtime/core/view_algebra.h"
#include "runtime/repack/repack.h"

namespace saltern::convolution {
namespace {

using namespace detail;
using Loops = std::array<Loop, 4>;

/// All the memory from a view's lowest element to its highest. Adds the first element's place to `origin`.
template <typename Pointer>
BasicView<Pointer> flat(BasicView<Pointer> view, int64_t& origin) {
    int64_t span = 1;
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
        if (view.strides[axis] < 0) {
            view = reverse_axis(view, axis);
            origin += (view.shape[axis] - 1) * view.strides[axis];
        }
        span += (view.shape[axis] - 1) * view.strides[axis];
    }
    view.shape = {span};
    view.strides = {1};
    return view;
}

/// Joins loops that run on from each other, and drops single steps, so that inner loops are long.
void compact(Loops& loops, bool keep_first) {
    Loops kept = {loops[0]};
    Loop* last = kept.data();
    for (const Loop& loop : std::span(loops).subspan(1)) {
        const bool runs_on = loop.source == last->extent * last->source &&
                             loop.weights == last->extent * last->weights &&
                             loop.target == last->extent * last->target;
        if (runs_on || loop.extent == 1) {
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
    for_each_range(loop.extent, even_part(loop.extent, limit / (terms / loop.extent)), 1,
                   [&](const Range& range) {
                       Sweep part = sweep;
                       part.terms[level].extent = range.count;
                       part.origin.source += range.begin * loop.source;
                       part.origin.weights += range.begin * loop.weights;
                       for_each_part(part, limit, visit, level - 1);
                   });
}

/// The direct method writes an ordinary tensor: (groups, pixels..., columns).
View as_tensor(View target, const Sweep& sweep) {
    target = slice(target, 0, {sweep.origin.target, sweep.columns});
    for (const Loop& loop : sweep.pixels) {
        target = with_axis(target, 0, loop.extent, loop.target);
    }
    return with_axis(target, 0, sweep.groups.extent, sweep.groups.target);
}

/// Lets a kernel divide a number below 2^31 with a multiplication and a shift.
void pass_reciprocal(KernelCall& call, int64_t divisor) {
    const int shift = 31 + static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)));
    const auto multiplier = static_cast<uint32_t>(ceil_div(int64_t{1} << shift, divisor));
    call.integer(std::bit_cast<int32_t>(multiplier)).integer(shift);
}

}  // namespace

Setting::Setting(Spec problem, const Implementation& implementation, const Recipe& its_recipe,
                 int thread_count)
    : spec(std::move(problem)),
      row(implementation),
      target(&find_target(row.target)),
      recipe(its_recipe),
      route(route_of(recipe, spec, *target)),
      threads(thread_count) {}

int64_t Setting::piece_budget(int64_t reread) const {
    constexpr int64_t on_device = int64_t{1} << 25;
    if (recipe.method == Method::direct) {
        return max_extent;  // An autoscheduler's tiles need large extents.
    }
    const int64_t tensors = spec.small_shape().elements() + spec.large_shape().elements();
    return std::max(threads * cache(), std::min(on_cpu() ? reread : on_device, tensors));
}

void Toolbox::copy(const ConstView& source, const View& target) const {
    if (target.shape.elements() > 0) {
        copy_tensor(run_, *setting_.row.repack, source, target);
    }
}

void Toolbox::zero(View view) const {
    if (view.shape.elements() == 0) {
        return;
    }
    for (int last = view.shape.rank() - 1; last > 0 && view.strides[last - 1] == view.shape[last]; --last) {
        view.shape[last] *= view.shape[last - 1];
        view = without_axis(view, last - 1);
    }
    while (view.shape.rank() < 4) {
        view = with_axis(view, 0, 1, 0);
    }
    KernelCall(run_).tensor(view)(setting_.row.kernels[fill_kernel]);
}

void Toolbox::add_rows(const ConstView& source, const View& sums, float scale) const {
    KernelCall(run_)
        .real(scale)
        .tensor(source)
        .integer(sums.shape[1])
        .tensor(sums)(setting_.row.kernels[row_sums_kernel]);
}

void Toolbox::multiply(Sweep sweep, const Operands& operands, const Finish& finish, int64_t footprint) const {
    const Method method = setting_.recipe.method;
    const Tile tile = {sweep_kernel, setting_.recipe.tile_m, setting_.route.width};
    if (iterations(sweep.terms) == 0) {
        sweep.terms = {Loop{.extent = 0}};
    }
    if (method == Method::direct) {
        // Its tiles may compute an element twice, and the second time would keep the first one's result.
        int64_t origin = 0;
        const ConstView target = flat(operands.target, origin);
        const Scratch previous(run_, {finish.keep != 0 ? target.shape[0] : 1});
        if (finish.keep != 0) {
            copy(target, previous.view());
        }
        call(tile, sweep, operands, finish.keep != 0 ? previous.view() : target, finish, footprint);
        return;
    }

    // A product's innermost terms are always adjacent rows of a panel.
    compact(sweep.terms, method == Method::product);
    if (sweep.cut_first == 0 && sweep.cut_last == 0) {
        compact(sweep.pixels, false);
    }
    // A panel's terms must stay in the cache while pixels pass them.
    const int64_t limit =
        setting_.on_cpu() ? std::max<int64_t>(setting_.cache() * 2 / 3 / tile.columns, 1) : max_extent;
    int64_t left = iterations(sweep.terms);
    Finish running = finish;
    auto run_part = [&](const Sweep& part) {
        left -= iterations(part.terms);
        running.activation = left == 0 ? finish.activation : Activation{};
        call(tile, part, operands, std::nullopt, running, footprint);
        running.bias = finish.zeros;
        running.keep = 1;
    };
    for_each_part(sweep, limit, run_part);
}

void Toolbox::add_overlaps(Sweep sweep, const Operands& operands, const Finish& finish) const {
    compact(sweep.terms, false);
    call({overlap_kernel, overlap_tile_m, setting_.target->lanes}, sweep, operands, std::nullopt, finish,
         sweep.pixels[0].source);
}

int64_t Toolbox::tiles_per_task(const Tile& tile, const Sweep& sweep, int64_t footprint) const {
    // The pixels' source stays in the cache for the next panel, beside this one.
    const int64_t most =
        std::min<int64_t>(setting_.cache() / 2 / (footprint + tile.columns), max_block_pixels);
    const int64_t tiles = ceil_div(iterations(sweep.pixels), tile.pixels);
    const int64_t others = ceil_div(sweep.columns, tile.columns) * sweep.groups.extent;
    const int64_t blocks = ceil_div(tiles, std::max<int64_t>(most / tile.pixels, 1));
    // Threads then get equal shares.
    return ceil_div(tiles, round_up(blocks, setting_.threads / std::gcd<int64_t>(others, setting_.threads)));
}

void Toolbox::call(const Tile& tile, Sweep sweep, const Operands& operands,
                   const std::optional<ConstView>& previous, const Finish& finish, int64_t footprint) const {
    const ConstView source = flat(operands.source, sweep.origin.source);
    const ConstView weights = flat(operands.weights, sweep.origin.weights);
    const View target = flat(operands.target, sweep.origin.target);

    KernelCall call(run_);
    sweep.for_each_field([&](int64_t value, const auto&... /*name*/) { call.integer(value); });
    for (const Loop& loop : std::span(sweep.pixels).first(3)) {
        pass_reciprocal(call, loop.extent);
    }
    call.integer(tiles_per_task(tile, sweep, footprint)).real(finish.scale).real(finish.keep);
    call.activation(finish.activation)
        .tensor(finish.bias)
        .tensor(finish.slopes)
        .tensor(source)
        .tensor(weights);
    call.tensor(previous.value_or(target)).tensor(previous ? as_tensor(target, sweep) : target);
    call(setting_.row.kernels[tile.kernel]);
}

}  // namespace saltern::convolution
