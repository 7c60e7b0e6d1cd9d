#include "runtime/correlation/launcher.h"

#include "runtime/core/pieces.h"
#include "runtime/correlation/logical_axes.h"

namespace saltern::correlation {
namespace {

using namespace detail;

/// Calls `visit(batch, groups)`.
void for_each_range_of_images(const Pieces& pieces, const auto& visit) {
    for_each_piece(pieces.image_cuts(),
                   [&](const std::array<Range, 2>& ranges) { visit(ranges[0], ranges[1]); });
}

/// Calls `visit(vertical, horizontal)`.
void for_each_part(const Pieces& pieces, const auto& visit) {
    for_each_piece(pieces.cost_cuts(), [&](const std::array<Range, 4>& ranges) {
        visit(Part{.displacements = ranges[1], .outputs = ranges[0]},
              Part{.displacements = ranges[3], .outputs = ranges[2]});
    });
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

/// Returns the result as the kernel indexes it. That view overhangs the rows, so it may exceed 32-bit indices
/// where the result does not.
View as_written(Pass pass, const Geometry& piece, const Variant& variant, const View& result) {
    const View split = with_rows_split(result, split_rows(pass, piece, variant));
    if (pass != Pass::forward) {
        return split;
    }
    View rows = without_axis(split, 6);
    if (variant.method == Method::banded) {
        rows.strides[2] -= piece.y.step * result.strides[4];  // Index i of displacement u is row i - u.
    }
    return rows;
}

ConstView first_row_repeated(const ConstView& view) {
    ConstView repeated = broadcast(view, view.shape);
    repeated.strides[view.shape.rank() - 1] = 1;
    return repeated;
}

/// Vectors lie along rows, so a narrow image with long columns is worth copying on its side. The
/// displacements must be as many along each axis, so that they fill the same tiles.
Spec with_long_rows(const Setup<Variant>& setup) {
    const auto& [x, y] = std::tie(setup.spec.geometry.x, setup.spec.geometry.y);
    const int64_t lanes = setup.target->lanes;
    if (!setup.on_cpu() || !setup.row.problem.empty() || x.count != y.count || 2 * x.output > lanes ||
        y.output < 4 * lanes) {
        return setup.spec;
    }
    Spec transposed = setup.spec;
    transposed.transposed = true;
    std::swap(transposed.geometry.x, transposed.geometry.y);
    return setup.variant.objection(transposed, *setup.target).empty() ? transposed : setup.spec;
}

}  // namespace

Launcher::Launcher(const Setup<Variant>& setup)
    : spec_(with_long_rows(setup)),
      variant_(setup.variant),
      row_(setup.row),
      pieces_(spec_, variant_, *setup.target),
      blocking_(spec_.pass, pieces_.largest(), variant_, setup.target->lanes, setup.threads),
      threads_(setup.threads) {}

size_t Launcher::scratch_bytes() const {
    const Geometry piece = pieces_.largest();
    const int64_t channels = piece.groups * piece.y.count * piece.x.count;
    const int64_t costs = piece.batch * channels * piece.y.output * piece.x.output;
    const int64_t images = piece.image_elements() * (spec_.pass == Pass::forward ? 2 : 3);
    const int64_t staged = needs_staging(spec_) ? images + costs + channels : channels;
    return staged * sizeof(float) + threads_ * (blocking_.scratch_bytes() + Staging::overhead_bytes);
}

void Launcher::launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const {
    if (spec_.pass == Pass::forward) {
        forward(run, inputs, outputs[0]);
    } else {
        backward(run, inputs, outputs[0]);
    }
}

View Launcher::writable_view(Staging& staging, const Geometry& piece, const View& result) const {
    // Pieces are cut so that 32-bit indices always reach a dense result.
    return dense(result) || indexable(as_written(spec_.pass, piece, variant_, result))
               ? staging.write(result)
               : staging.room_for(result);
}

PieceArguments<OnHost> Launcher::arguments_for(const Geometry& piece) const {
    return {.x = piece.x,
            .y = piece.y,
            .is_product = piece.metric == Metric::product,
            .scale = piece.scale,
            .block_columns = blocking_.columns(),
            .block_rows = blocking_.rows()};
}

void Launcher::forward(Run& run, std::span<const ConstView> inputs, const View& output) const {
    const bool per_channel = spec_.activation.kind == Activation::Kind::prelu;
    for_each_range_of_images(pieces_, [&](const Range& batch, const Range& groups) {
        Staging images(run, row_);
        const ConstView a = images.read(cut(as_images(spec_, inputs[0]), 0, batch, groups));
        const ConstView b = images.read(cut(as_images(spec_, inputs[1]), 0, batch, groups));

        for_each_part(pieces_, [&](const Part& vertical, const Part& horizontal) {
            const Geometry piece = pieces_.piece(batch.count, groups.count, vertical, horizontal);
            Staging staging(run, row_);
            // The kernel wants a tensor of slopes even if it reads none.
            const ConstView slopes = per_channel
                                         ? staging.read(cut(slice(as_slopes(spec_, inputs[2]), 0, groups), 1,
                                                            vertical.displacements, horizontal.displacements))
                                         : broadcast(a, {groups.count, piece.y.count, piece.x.count});
            const View target =
                part_of_costs(cut(as_costs(spec_, output), 0, batch, groups), vertical, horizontal);
            const View costs = writable_view(staging, piece, target);
            call_kernel(run, row_, forward_kernel,
                        {.piece = arguments_for(piece),
                         .activation = arguments_of(spec_.activation),
                         .slopes = slopes,
                         .a = a,
                         .b = b,
                         .costs = as_written(spec_.pass, piece, variant_, costs)});
            staging.write_back();
        });
    });
}

void Launcher::backward(Run& run, std::span<const ConstView> inputs, const View& output) const {
    const bool of_b = spec_.pass == Pass::data2;
    for_each_range_of_images(pieces_, [&](const Range& batch, const Range& groups) {
        Staging images(run, row_);
        const ConstView other = images.read(cut(as_images(spec_, inputs[of_b ? 1 : 2]), 0, batch, groups));
        // A product's gradient does not depend on the image that it is taken for.
        const ConstView own =
            spec_.geometry.metric == Metric::product
                ? other
                : images.read(cut(as_images(spec_, inputs[of_b ? 2 : 1]), 0, batch, groups));
        const View target = cut(as_images(spec_, output), 0, batch, groups);
        const View result = writable_view(images, pieces_.largest(), target);

        bool accumulate = false;
        for_each_part(pieces_, [&](const Part& vertical, const Part& horizontal) {
            const Geometry piece = pieces_.piece(batch.count, groups.count, vertical, horizontal);
            Staging staging(run, row_);
            const ConstView grad = staging.read(
                part_of_costs(cut(as_costs(spec_, inputs[0]), 0, batch, groups), vertical, horizontal));
            // A masked-off load still fetches its cache line, so it is pointed at memory
            // that is already cached.
            const ConstView previous = accumulate ? result : first_row_repeated(other);
            call_kernel(run, row_, backward_kernel,
                        {.piece = arguments_for(piece),
                         .of_b = of_b,
                         .accumulate = accumulate,
                         .grad = grad,
                         .own = own,
                         .other = other,
                         .previous = previous,
                         .gradient = as_written(spec_.pass, piece, variant_, result)});
            accumulate = true;
        });
        images.write_back();
    });
}

}  // namespace saltern::correlation
