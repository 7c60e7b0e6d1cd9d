// Outputs that share memory are refused, and slices that only interleave are not.

#include "runtime/core/overlap.h"

#include <numeric>
#include <set>

#include "runtime/contract/view_algebra.h"
#include "tests/support/family_problems.h"
#include "tests/support/support.h"

namespace saltern::test {
namespace {

ConstView any_small_view(const Dice& dice) {
    ConstView view;
    for (int64_t axis = dice.from(1, 4); axis > 0; --axis) {
        view = detail::with_axis(view, 0, dice.from(1, 4), dice.from(-30, 30));
    }
    return view;
}

std::set<int64_t> places_of(const ConstView& view, int64_t first) {
    std::set<int64_t> places;
    for (int64_t index = 0; index < view.shape.elements(); ++index) {
        const Dims at = reference::unravel(index, view.shape);
        places.insert(std::inner_product(at.begin(), at.end(), view.strides.begin(), first));
    }
    return places;
}

TEST(Overlap, IsFoundExactlyWhereElementsMeet) {
    std::mt19937 random(1);
    const Dice dice{random};
    for (int round = 0; round < 3000; ++round) {
        const ConstView one = any_small_view(dice);
        const ConstView other = any_small_view(dice);
        const int64_t distance = dice.from(-40, 40);
        const std::set<int64_t> own = places_of(one, 0);
        const bool meet = std::ranges::any_of(places_of(other, distance),
                                              [&](int64_t place) { return own.contains(place); });
        ASSERT_EQ(detail::may_overlap(one, other, distance), meet) << round;
        ASSERT_EQ(detail::may_overlap_itself(one), std::ssize(own) < one.shape.elements()) << round;
    }
}

TEST(Overlap, IsRuledOutForDisjointSlicesOfAHugeArray) {
    const ConstView whole = {.shape = {4000000, 3000, 1000}};
    const auto overlap = [](const ConstView& one, const ConstView& other) {
        return detail::may_overlap(one, other, (other.byte_offset - one.byte_offset) / 4);
    };
    using detail::slice;
    EXPECT_FALSE(overlap(slice(whole, 1, {0, 1000}), slice(whole, 1, {1000, 2000})));
    EXPECT_TRUE(overlap(slice(whole, 1, {0, 1001}), slice(whole, 1, {1000, 2000})));
    EXPECT_FALSE(overlap(slice(whole, 2, {0, 500, 2}), slice(whole, 2, {999, 250, -4})));
    EXPECT_FALSE(overlap(slice(slice(whole, 0, {0, 2000000, 2}), 2, {0, 500}),
                         slice(slice(whole, 0, {0, 1300000, 3}), 2, {500, 500})));
}

TEST(Overlap, RangesOfOneTensorsChannelsServeAsTheInputAndBothOutputs) {
    const Lrn plan(Context(strict), {.size = 3, .alpha = 1, .workspace = true}, {{2, 4, 5}});
    const std::vector<HostTensor> inputs = random_inputs(plan.signature());
    const std::vector<HostTensor> expected = evaluate(plan, inputs);
    HostTensor all(DataType::f32, {2, 12, 5});
    const auto channels_from = [&](int64_t first) { return detail::slice(all.view(), 1, {first, 4}); };
    const auto place = [](int64_t index, int64_t first) { return index / 20 * 60 + first * 5 + index % 20; };
    for (int64_t index = 0; index < 40; ++index) {
        all.set(place(index, 4), inputs[0].get(index));
    }
    EXPECT_THAT([&] { plan.run(channels_from(4), channels_from(1), channels_from(8)); },
                Fails(ErrorKind::invalid, "output y overlaps input x"));
    EXPECT_THAT([&] { plan.run(channels_from(0), channels_from(5), channels_from(8)); },
                Fails(ErrorKind::invalid, "output workspace overlaps output y"));
    plan.run(channels_from(4), channels_from(0), channels_from(8));
    for (int64_t index = 0; index < 40; ++index) {
        EXPECT_EQ(all.get(place(index, 0)), expected[0].get(index));
        EXPECT_EQ(all.get(place(index, 8)), expected[1].get(index));
    }
}

}  // namespace
}  // namespace saltern::test
