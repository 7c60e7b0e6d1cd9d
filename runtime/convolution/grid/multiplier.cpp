#include "runtime/convolution/grid/multiplier.h"

#include <ranges>
#include <utility>

#include "runtime/core/scratch.h"

namespace saltern::convolution::grid {
namespace {

using namespace detail;
using AxisOrder = std::array<int, join_rank>;

Index<int64_t> index_of(const Matrices& matrices, int64_t MatrixAxis::* extent, int64_t inner,
                        int64_t count) {
    const auto& [x, y, z] = matrices.axes;
    return {divisor_of(inner), {divisor_of(x.*extent), divisor_of(y.*extent), divisor_of(z.*extent)}, count};
}

Product product_of(const Matrices& matrices, const Block& block, const Order& order, int64_t parts) {
    const int64_t row_blocks = ceil_div(matrices.rows(), block.rows);
    const int64_t column_blocks = ceil_div(matrices.columns(), block.columns);
    const auto& [x, y, z] = matrices.axes;
    return {.rows = index_of(matrices, &MatrixAxis::rows, order.inner_rows, matrices.rows()),
            .columns = index_of(matrices, &MatrixAxis::columns, order.inner_columns, matrices.columns()),
            .terms = index_of(matrices, &MatrixAxis::terms, order.inner_terms, matrices.terms()),
            .axes = {x.placement, y.placement, z.placement},
            .tasks = {.inner_groups = divisor_of(order.groups_first ? matrices.groups : 1),
                      .inner_parts = divisor_of(order.parts_first ? parts : 1),
                      .column_blocks = divisor_of(column_blocks),
                      .row_blocks = divisor_of(row_blocks),
                      .outer_groups = divisor_of(order.groups_first ? 1 : matrices.groups),
                      .parts = divisor_of(parts),
                      .count = row_blocks * column_blocks * matrices.phases() * matrices.groups * parts},
            .term_channels = matrices.term_channels,
            .group_channels = matrices.column_channels,
            .most_slices = ceil_div(matrices.terms(), block.slice * parts),
            .row_step = {},
            .column_step = {},
            .term_step = {},
            .group_step = {},
            .part_step = 0,
            .origin = {}};
}

template <typename Pointer>
BasicView<Pointer> permuted(const BasicView<Pointer>& view, const AxisOrder& order) {
    BasicView<Pointer> result = view;
    for (int axis = 0; axis < join_rank; ++axis) {
        result.shape[axis] = view.shape[order.at(axis)];
        result.strides[axis] = view.strides[order.at(axis)];
    }
    return result;
}

/// A tensor of that shape at the start of `memory`, dense when its axes are taken in that order.
View laid_out(View memory, const Dims& shape, const AxisOrder& order) {
    memory.shape = memory.strides = shape;
    int64_t stride = 1;
    for (const int axis : std::views::reverse(order)) {
        memory.strides[axis] = std::exchange(stride, stride * shape[axis]);
    }
    return memory;
}

}  // namespace

PostOps post_ops_of(const Spec& spec, Staging& staging, std::span<const ConstView> inputs) {
    const auto vector = [&](const ConstView& view) { return dense(view) ? view : staging.copy_of(view); };
    PostOps post_ops = PostOps::of(spec);
    if (spec.bias) {
        post_ops.bias = vector(inputs[2]);
    }
    if (spec.activation.kind == Activation::Kind::prelu) {
        post_ops.slopes = vector(inputs.back());
    }
    return post_ops;
}

Multiplier::Multiplier(const Setup<Variant>& setup, const Variant& variant,
                       KernelWidths<ProductArguments> kernel, const Matrices& matrices, const Order& order,
                       int64_t parts)
    : row_(setup.row),
      type_(setup.spec.type),
      kernel_(kernel.slot(type_, !row_.problem.empty())),
      order_(order),
      joins_(parts > 1 || needs_join(setup.spec)),
      multiprocessors_(setup.multiprocessors),
      product_(product_of(matrices, Block(variant), order, parts)) {}

void Multiplier::run(Run& run, Operands operands, const PostOps& post_ops) const {
    // No term comes from an empty operand, but the kernel needs an address for it.
    for (ConstView* operand : {&operands.left, &operands.right}) {
        if (operand->shape.elements() == 0) {
            *operand = broadcast(ConstView(operands.target), operand->shape);
        }
    }
    if (!joins_) {
        multiply(run, operands, post_ops);
        return;
    }
    const Dims& shape = operands.target.shape;
    const Scratch sums(run, {product_.tasks.parts.value * shape.elements()});
    multiply(run, {operands.left, operands.right, laid_out(sums.view(), shape, order_.target_axes)}, {});
    join(run, sums.view(), operands, post_ops);
}

void Multiplier::multiply(Run& run, const Operands& operands, const PostOps& post_ops) const {
    const auto& [left, right, target, addend] = operands;
    Product product = product_;
    product.group_step = {step_along(left, 0), step_along(right, 0), step_along(target, 0)};
    product.row_step = {.left = step_along(left, 1), .target = step_along(target, 1)};
    product.column_step = {.right = step_along(right, 1), .target = step_along(target, 2)};
    product.term_step = {.left = step_along(left, 2), .right = step_along(right, 2)};
    for (int axis = 0; axis < 3; ++axis) {
        product.axes.at(axis).step = {step_along(left, 5 - axis), step_along(right, 5 - axis),
                                      step_along(target, 5 - axis)};
    }
    product.part_step = target.shape.elements();
    const ConstView flat_left = flat(left, product.origin.left);
    const ConstView flat_right = flat(right, product.origin.right);
    View flat_target = flat(target, product.origin.target);
    flat_target.shape[0] += (product.tasks.parts.value - 1) * product.part_step;
    call_kernel(run, row_, kernel_,
                {.product = product,
                 .left_along_terms = order_.left_along_terms,
                 .right_along_terms = order_.right_along_terms,
                 .target_along_columns = order_.target_along_columns,
                 .is_bf16 = type_ == DataType::bf16,
                 .has_bias = post_ops.bias.has_value(),
                 .scale = post_ops.scale,
                 .activation = arguments_of(post_ops.activation),
                 .bias = post_ops.bias.value_or(flat_left),
                 .left = flat_left,
                 .right = flat_right,
                 .target_length = flat_target.shape[0],
                 .target = flat_target});
}

void Multiplier::join(Run& run, const ConstView& sums, const Operands& operands,
                      const PostOps& post_ops) const {
    const View target = permuted(operands.target, order_.target_axes);
    BasicJoin<int64_t> join = {.extents = {},
                               .channel_steps = {},
                               .elements = target.shape.elements(),
                               .parts = product_.tasks.parts.value,
                               .sharers_log2 = 0};
    const std::array<int64_t, join_rank> channel_steps = {product_.group_channels, 0, 1};
    for (int axis = 0; axis < join_rank; ++axis) {
        join.extents.at(axis) = divisor_of(target.shape[axis]);
        join.channel_steps.at(axis) = channel_steps.at(order_.target_axes.at(axis));
    }
    // A few elements with many parts would leave the device waiting for a few threads.
    constexpr int64_t resident_threads = 1024;
    constexpr int64_t parts_each = 4;
    while ((join.elements << join.sharers_log2) < multiprocessors_ * resident_threads &&
           (parts_each << join.sharers_log2) < join.parts && (1 << join.sharers_log2) < 32) {
        ++join.sharers_log2;
    }
    const ConstView unread = broadcast(operands.left, target.shape);
    call_kernel(run, row_, join_kernel.slot(type_, !row_.problem.empty()),
                {.join = join,
                 .is_bf16 = type_ == DataType::bf16,
                 .post_ops = post_ops.arguments(unread),
                 .sums = sums,
                 .addend = strided<join_rank>(operands.addend ? permuted(*operands.addend, order_.target_axes)
                                                              : unread),
                 .target = strided<join_rank>(target)});
}

}  // namespace saltern::convolution::grid
