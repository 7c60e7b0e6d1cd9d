#include "runtime/core/overlap.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <span>

#include "runtime/problem/arithmetic.h"

namespace saltern::detail {
namespace {

/// Any number of steps of one length, from none up to `most`.
struct Steps {
    int64_t length;
    int64_t most;
};

/// Decides whether steps can add up to a given distance. That is a knapsack problem, but for slices of one
/// array each length leaves only one or two counts to try.
class StepSum {
public:
    /// Keeps the longest steps first.
    void allow(int64_t length, int64_t most) {
        if (length == 0 || most == 0) {
            return;
        }
        const std::span known(steps_.data(), count_);
        if (const auto same = std::ranges::find(known, length, &Steps::length); same != known.end()) {
            same->most += most;
            return;
        }
        size_t place = count_++;
        for (; place > 0 && steps_[place - 1].length < length; --place) {
            steps_[place] = steps_[place - 1];
        }
        steps_[place] = {length, most};
    }

    /// Also returns true if the search runs out of tries.
    bool may_reach(int64_t distance) { return may_reach(distance, {steps_.data(), count_}); }

private:
    bool may_reach(int64_t distance, std::span<const Steps> steps) {
        int64_t reach = 0;
        for (const auto& [length, most] : steps) {
            reach += length * most;
        }
        if (distance <= 0 || distance > reach) {
            return distance == 0;
        }
        // The longer steps only reach multiples of their common divisor, and the others must cover the rest.
        int64_t divisor = 0;
        int64_t shorter_reach = reach;
        for (const auto& [length, most] : steps) {
            divisor = std::gcd(divisor, length);
            shorter_reach -= length * most;
            if (distance % divisor > shorter_reach) {
                return false;
            }
        }
        const auto [length, most] = steps.front();
        const int64_t fewest = ceil_div(std::max<int64_t>(distance - (reach - length * most), 0), length);
        for (int64_t count = std::min(most, distance / length); count >= fewest; --count) {
            if (--tries_ < 0 || may_reach(distance - count * length, steps.subspan(1))) {
                return true;
            }
        }
        return false;
    }

    std::array<Steps, size_t{2} * Dims::max_rank> steps_{};
    size_t count_ = 0;
    int tries_ = 1 << 20;
};

/// How far the view reaches from its first element: upwards for direction 1, and downwards for -1.
int64_t reach_towards(int direction, const ConstView& view) {
    int64_t reach = 0;
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
        reach += std::max<int64_t>((view.shape[axis] - 1) * view.strides[axis] * direction, 0);
    }
    return reach;
}

int64_t step_length(const ConstView& view, int axis) {
    return view.shape[axis] > 1 ? std::abs(view.strides[axis]) : 0;
}

}  // namespace

bool may_overlap(const ConstView& one, const ConstView& other, int64_t distance) {
    // A shared element is some steps above the lowest of `one`, and some below the highest of `other`.
    const int64_t lowest_to_highest = reach_towards(-1, one) + distance + reach_towards(1, other);
    if (lowest_to_highest < 0 || distance > reach_towards(1, one) + reach_towards(-1, other)) {
        return false;
    }
    StepSum sum;
    for (const ConstView* view : {&one, &other}) {
        for (int axis = 0; axis < view->shape.rank(); ++axis) {
            sum.allow(step_length(*view, axis), view->shape[axis] - 1);
        }
    }
    return sum.may_reach(lowest_to_highest);
}

bool may_overlap_itself(const ConstView& view) {
    // Two indices of one element first differ on some axis. From the lower to the higher is at least one step
    // along that, and steps either way along the later ones, which are counted from their furthest back.
    for (int first = 0; first < view.shape.rank(); ++first) {
        if (view.shape[first] == 1) {
            continue;
        }
        StepSum sum;
        sum.allow(step_length(view, first), view.shape[first] - 2);
        int64_t furthest_back = 0;
        for (int axis = first + 1; axis < view.shape.rank(); ++axis) {
            sum.allow(step_length(view, axis), 2 * (view.shape[axis] - 1));
            furthest_back += step_length(view, axis) * (view.shape[axis] - 1);
        }
        if (sum.may_reach(furthest_back - step_length(view, first))) {
            return true;
        }
    }
    return false;
}

}  // namespace saltern::detail
