#include "runtime/correlation/launcher.h"

#include <utility>

#include "runtime/core/kernel_call.h"
#include "runtime/core/view_algebra.h"

namespace saltern::correlation {
namespace {

using namespace detail;

template <typename Pointer>
BasicView<Pointer> as_images(const Spec& spec, BasicView<Pointer> view) {
    if (spec.layout == Layout::nhwc) {
        view = move_axis(view, 3, 1);
    }
    return split_axis(view, 1, spec.geometry.groups);
}

template <typename Pointer>
BasicView<Pointer> in_step_order(const Spec& spec, BasicView<Pointer> costs) {
    costs = spec.reversed_y ? reverse_axis(costs, 2) : costs;
    return spec.reversed_x ? reverse_axis(costs, 3) : costs;
}

template <typename Pointer>
BasicView<Pointer> as_costs(const Spec& spec, BasicView<Pointer> view) {
    if (spec.layout == Layout::nhwc) {
        const int last = view.shape.rank() - 1;
        view = move_axis(move_axis(view, 1, last), 1, last);
    }
    if (spec.cost_axes == CostAxes::merged) {
        view = split_axis(view, 1, spec.geometry.y.count);
    }
    if (spec.cost_axes != CostAxes::all) {
        view = with_axis(view, spec.cost_axes == CostAxes::stereo ? 2 : 1, 1, 0);
    }
    return in_step_order(spec, view);
}

/// A slope for each output channel, as [1, G, Ph, Pw].
ConstView as_slopes(const Spec& spec, const ConstView& view) {
    const ConstView grouped = split_axis(split_axis(view, 0, spec.geometry.groups), 1, spec.geometry.y.count);
    return in_step_order(spec, with_axis(grouped, 0, 1, 0));
}

/// Cuts two adjacent axes.
template <typename Pointer>
BasicView<Pointer> cut(const BasicView<Pointer>& view, int axis, const Range& first, const Range& second) {
    return slice(slice(view, axis, first), axis + 1, second);
}

template <typename Pointer>
BasicView<Pointer> part_of_costs(const BasicView<Pointer>& costs, const Part& vertical,
                                 const Part& horizontal) {
    return cut(cut(costs, 2, vertical.displacements, horizontal.displacements), 4, vertical.outputs,
               horizontal.outputs);
}

/// Replaces the row axis with (phase, index, sub). Rows that the tensor lacks are never touched.
template <typename Pointer>
BasicView<Pointer> with_rows_split(const BasicView<Pointer>& view, const RowSplit& split) {
    const int axis = view.shape.rank() - 2;
    const int64_t row = view.strides[axis];
    BasicView<Pointer> result = with_axis(without_axis(view, axis), axis, split.subs, row);
    result = with_axis(result, axis, split.indices, split.period * split.subs * row);
    return with_axis(result, axis, split.phases, split.subs * row);
}

/// A result as the kernel indexes it. That overhangs the rows, so it may pass 32 bits where the result does
/// not.
View as_written(Pass pass, const Geometry& piece, const Recipe& recipe, const View& result) {
    const View split = with_rows_split(result, split_rows(pass, piece, recipe));
    if (pass != Pass::forward) {
        return split;
    }
    View rows = without_axis(split, 6);
    if (recipe.method == Method::banded) {
        rows.strides[2] -= piece.y.step * result.strides[4];  // Index i of displacement u is row i - u.
    }
    return rows;
}

ConstView first_row_repeated(const ConstView& view) {
    ConstView repeated = broadcast(view, view.shape);
    repeated.strides[view.shape.rank() - 1] = 1;
    return repeated;
}

/// An autoscheduler may keep any stage whole, or a part of it in each thread, and round its extents up to
/// tiles.
size_t whole_stages_bytes(const Geometry& piece, int threads) {
    const auto reach = [](const Axis& axis) {
        return axis.input + std::abs(axis.origin) + axis.output * axis.stride + axis.window * axis.dilation +
               axis.count * axis.step;
    };
    const int64_t planes = piece.batch * piece.groups * (piece.channels + piece.y.count * piece.x.count);
    return planes * (reach(piece.x) + 16) * reach(piece.y) * sizeof(float) + threads * (size_t{2} << 20);
}

/// The scalars that both passes' generators declare first.
void pass_geometry(KernelCall& call, const Geometry& piece, const Blocking& blocking) {
    for (const Axis* axis : {&piece.x, &piece.y}) {
        for (const auto& field : axis_fields<int64_t>) {
            call.integer(axis->*field.member);
        }
    }
    call.integer(piece.metric == Metric::product ? 1 : 0).real(piece.scale);
    call.integer(blocking.columns()).integer(blocking.rows());
}

}  // namespace

Launcher::Launcher(Spec spec, const Implementation& row, int threads)
    : spec_(std::move(spec)),
      row_(row),
      recipe_(parse_recipe(row.recipe)),
      pieces_(spec_, recipe_, find_target(row.target)),
      blocking_(spec_.pass, pieces_.largest(), recipe_, find_target(row.target).lanes, threads),
      threads_(threads) {}

size_t Launcher::scratch_bytes() const {
    const Geometry piece = pieces_.largest();
    const int64_t channels = piece.groups * piece.y.count * piece.x.count;
    const int64_t costs = piece.batch * channels * piece.y.output * piece.x.output;
    const int64_t images = piece.image_elements() * (spec_.pass == Pass::forward ? 2 : 3);
    const int64_t staged = needs_staging(spec_) ? images + costs + channels : channels;
    const size_t planned =
        staged * sizeof(float) + threads_ * (blocking_.scratch_bytes() + Staging::overhead_bytes);
    return row_.origin == "manual" ? planned : planned + whole_stages_bytes(piece, threads_);
}

void Launcher::launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const {
    if (spec_.pass == Pass::forward) {
        forward(run, inputs, outputs[0]);
    } else {
        backward(run, inputs, outputs[0]);
    }
}

View Launcher::within_reach(Staging& staging, const Geometry& piece, const View& result) const {
    // Pieces are cut so that a dense result is within reach.
    return dense(result) || indexable(as_written(spec_.pass, piece, recipe_, result))
               ? staging.write(result)
               : staging.stand_in(result.shape);
}

void Launcher::forward(Run& run, std::span<const ConstView> inputs, const View& output) const {
    const bool per_channel = spec_.activation.kind == Activation::Kind::prelu;
    pieces_.for_each_images([&](const Range& batch, const Range& groups) {
        Staging images(run, *row_.repack);
        const ConstView a = images.read(cut(as_images(spec_, inputs[0]), 0, batch, groups));
        const ConstView b = images.read(cut(as_images(spec_, inputs[1]), 0, batch, groups));

        pieces_.for_each_part([&](const Part& vertical, const Part& horizontal) {
            const Geometry piece = pieces_.piece(batch.count, groups.count, vertical, horizontal);
            Staging staging(run, *row_.repack);
            const ConstView slopes =
                per_channel ? staging.read(cut(slice(as_slopes(spec_, inputs[2]), 1, groups), 2,
                                               vertical.displacements, horizontal.displacements))
                            : broadcast(a, {1, groups.count, piece.y.count, piece.x.count});  // Not used.
            const View target =
                part_of_costs(cut(as_costs(spec_, output), 0, batch, groups), vertical, horizontal);
            const View costs = within_reach(staging, piece, target);

            KernelCall call(run);
            pass_geometry(call, piece, blocking_);
            call.activation(spec_.activation)
                .tensor(without_axis(slopes, 0))
                .tensor(a)
                .tensor(b)
                .tensor(as_written(spec_.pass, piece, recipe_, costs));
            call(row_.kernels[0]);
            staging.write_back(costs, target);
        });
    });
}

void Launcher::backward(Run& run, std::span<const ConstView> inputs, const View& output) const {
    const bool of_b = spec_.pass == Pass::data2;
    pieces_.for_each_images([&](const Range& batch, const Range& groups) {
        Staging images(run, *row_.repack);
        const ConstView other = images.read(cut(as_images(spec_, inputs[of_b ? 1 : 2]), 0, batch, groups));
        // A product's gradient does not depend on the image that it is taken for.
        const ConstView own =
            spec_.geometry.metric == Metric::product
                ? other
                : images.read(cut(as_images(spec_, inputs[of_b ? 2 : 1]), 0, batch, groups));
        const View target = cut(as_images(spec_, output), 0, batch, groups);
        const View result = within_reach(images, pieces_.largest(), target);

        bool accumulate = false;
        pieces_.for_each_part([&](const Part& vertical, const Part& horizontal) {
            const Geometry piece = pieces_.piece(batch.count, groups.count, vertical, horizontal);
            Staging staging(run, *row_.repack);
            const ConstView grad = staging.read(
                part_of_costs(cut(as_costs(spec_, inputs[0]), 0, batch, groups), vertical, horizontal));

            KernelCall call(run);
            pass_geometry(call, piece, blocking_);
            call.integer(of_b ? 1 : 0).integer(accumulate ? 1 : 0).tensor(grad).tensor(own).tensor(other);
            // A load that is masked off still fetches its cache line, so point it at one that is there.
            call.tensor(std::exchange(accumulate, true) ? result : first_row_repeated(other));
            call.tensor(as_written(spec_.pass, piece, recipe_, result));
            call(row_.kernels[0]);
        });
        images.write_back(result, target);
    });
}

}  // namespace saltern::correlation
