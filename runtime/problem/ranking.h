#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace saltern::detail {

/// Sorts those items that `estimate` gives a time for, the fastest first. The others keep their places.
template <typename Item, typename Estimate>
void rank_by_time(std::vector<Item>& items, const Estimate& estimate) {
    std::vector<Item*> places;
    std::vector<std::pair<double, Item>> timed;
    for (Item& item : items) {
        if (const std::optional<double> time = estimate(item)) {
            places.push_back(&item);
            timed.emplace_back(*time, item);
        }
    }
    std::ranges::stable_sort(timed, {}, &std::pair<double, Item>::first);
    for (size_t rank = 0; rank < timed.size(); ++rank) {
        *places[rank] = timed[rank].second;
    }
}

}  // namespace saltern::detail
