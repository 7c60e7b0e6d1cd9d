#include "generators/convolution/grid.h"
#include "generators/convolution/post_ops.h"
#include "generators/lowering/expressions.h"

namespace saltern::convolution::grid {

using namespace Halide;
using namespace generators;

JoinStages joined(const JoinArguments<InGenerator>& arguments, const Storage& storage) {
    JoinStages stages;
    auto& [thread, block, parts, shares, sharers, totals, result, stored, output] = stages;
    const BasicJoin<Expr>& join = arguments.join;
    const Expr sharers_log2 = cast<uint32_t>(clamp(join.sharers_log2, 0, 8));
    const Expr width = group_threads >> sharers_log2;  // The elements of a work-group.
    const auto element_of = [&](const Expr& its_thread, const Expr& its_block) {
        return its_block * width + (its_thread & (width - 1));
    };
    const auto indices_of = [&](const Expr& element) {
        Digits digits(min(element, join.elements - 1));
        std::array<Expr, join_rank> indices;
        for (int axis = join_rank - 1; axis > 0; --axis) {
            indices.at(axis) = digits.next(join.extents.at(axis));
        }
        indices[0] = digits.rest();
        return indices;
    };

    constexpr int in_flight = 4;
    const Expr element = element_of(thread, block);
    parts = RDom(0, in_flight, 0, ((join.parts - 1) >> sharers_log2) / in_flight + 1, "parts");
    const Expr part =
        ((parts.y * in_flight + parts.x) << sharers_log2) + (thread << sharers_log2) / group_threads;
    shares(thread, block) = 0.0F;
    shares(thread, block) += load_if(part < join.parts && element < join.elements,
                                     read(arguments.sums, wrapping_sum(element, part, join.elements)));

    sharers = RDom(0, 1 << sharers_log2, "sharers");
    totals(thread, block) = 0.0F;
    totals(thread, block) +=
        shares(promised_within((thread & (width - 1)) + sharers * width, 0, group_threads - 1), block);

    const std::array<Expr, join_rank> indices = indices_of(element);
    Expr channel = 0;
    for (int axis = 0; axis < join_rank; ++axis) {
        channel += indices.at(axis) * join.channel_steps.at(axis);
    }
    result(thread, block) = totals(thread, block);
    apply_post_ops(result, arguments.post_ops, channel,
                   storage.widen(read(arguments.addend.memory, place_in(arguments.addend.layout, indices))),
                   storage);

    stored = RDom(0, group_threads, 0, (join.elements - 1) / width + 1, "stored");
    const Expr own = element_of(stored.x, stored.y);
    stored.where(opaque(stored.x < width && own < join.elements));
    store_at(output, arguments.target.layout.length, place_in(arguments.target.layout, indices_of(own)),
             storage.narrow(result(stored.x, stored.y)));
    return stages;
}

}  // namespace saltern::convolution::grid
