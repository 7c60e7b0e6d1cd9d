#include "runtime/convolution/pieces.h"

#include <ranges>

namespace saltern::convolution {

using detail::ceil_div;

Pieces::Pieces(const Walks& walks, const Costs& costs) : walks_(walks), costs_(costs) {
    std::ranges::transform(walks, counts_.begin(),
                           [](const Walk& walk) { return std::max<int64_t>(walk.targets(), 1); });
    const auto cut = [&](int64_t budget, bool at_any_price) {
        for (size_t axis = 0; axis < walks.size(); ++axis) {
            const Walk& walk = walks[axis];
            const int64_t whole = counts_[axis];
            const int64_t unit = at_any_price ? 1 : walk.period();
            const int64_t least = at_any_price ? 1 : std::max(walk.overlap() * costs.overlaps, unit);
            const auto in_parts = [&](int64_t parts) {
                return counts_[axis] = std::min(detail::round_up(ceil_div(whole, parts), unit), whole);
            };
            const auto choices = std::views::iota(1, static_cast<int>(std::max<int64_t>(whole / least, 1)));
            const auto too_large = [&](int parts) {
                in_parts(parts);
                return elements() > static_cast<double>(budget);
            };
            in_parts(1 + (std::ranges::partition_point(choices, too_large) - choices.begin()));
        }
    };
    cut(costs.budget, false);
    // With a stride or a dilation far past the image, a window would be all but only padding.
    constexpr double most_padding = 16;
    auto image = static_cast<double>(costs.source_channels);
    for (size_t axis = 1; axis < walks.size(); ++axis) {
        image *= static_cast<double>(walks[axis].sources());
    }
    const double limit = most_padding * (image + static_cast<double>(costs.budget));
    cut(static_cast<int64_t>(std::min<double>(limit, detail::max_extent >> 1)), true);
}

double Pieces::window_pixels() const {
    double pixels = 1;
    for (size_t axis = 0; axis < walks_.size(); ++axis) {
        pixels *= static_cast<double>(walks_[axis].widest_window(counts_[axis]));
    }
    return pixels;
}

double Pieces::target_pixels() const {
    double pixels = 1;
    for (const int64_t count : counts_) {
        pixels *= static_cast<double>(count);
    }
    return pixels;
}

double Pieces::elements() const {
    return window_pixels() * static_cast<double>(costs_.source_channels) +
           target_pixels() * static_cast<double>(costs_.target_channels);
}

Box Pieces::window(const Box& piece) const {
    Box box;
    std::ranges::transform(walks_, piece, box.begin(), &Walk::window);
    return box;
}

Pieces whole_pixels(const Dims& image, int64_t budget) {
    return {{straight(image[0]), straight(image[1]), straight(image[2]), straight(image[3])},
            {image[4], 0, budget}};
}

}  // namespace saltern::convolution
