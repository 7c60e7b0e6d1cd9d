#include "runtime/convolution/pieces.h"

#include <numeric>

namespace saltern::convolution {

using detail::ceil_div;

Pieces::Pieces(const AxisMappings& axes, const Costs& costs) : axes_(axes), costs_(costs) {
    std::ranges::transform(axes, counts_.begin(), [](const AxisMapping& mapping) {
        return std::max<int64_t>(mapping.targets(), 1);
    });
    cut_to(costs.budget, true);
    // With a stride or a dilation far past the image, a window would be almost entirely padding.
    constexpr double most_padding = 16;
    auto image = static_cast<double>(costs.source_channels);
    for (size_t axis = 1; axis < axes.size(); ++axis) {
        image *= static_cast<double>(axes[axis].sources());
    }
    const double limit = most_padding * (image + static_cast<double>(costs.budget));
    cut_to(static_cast<int64_t>(std::min<double>(limit, detail::max_extent >> 1)), false);
}

void Pieces::cut_to(int64_t budget, bool heed_halos) {
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
        const int64_t whole = counts_[axis];
        const int64_t unit = heed_halos ? axes_[axis].period() : 1;
        const int64_t shortest = heed_halos ? std::max(axes_[axis].halo() * costs_.least_halos, unit) : 1;
        const auto length_of = [&](int64_t parts) {
            return std::min(detail::round_up(ceil_div(whole, parts), unit), whole);
        };

        // Pieces shrink with the number of parts, so a binary search finds the fewest that fit.
        int64_t fewest = 1;
        for (int64_t most = std::max<int64_t>(whole / shortest, 1); fewest < most;) {
            const int64_t parts = std::midpoint(fewest, most);
            counts_[axis] = length_of(parts);
            if (elements() > static_cast<double>(budget)) {
                fewest = parts + 1;
            } else {
                most = parts;
            }
        }
        counts_[axis] = length_of(fewest);
    }
}

double Pieces::window_pixels() const {
    double pixels = 1;
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
        pixels *= static_cast<double>(axes_[axis].widest_window(counts_[axis]));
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
    std::ranges::transform(axes_, piece, box.begin(), &AxisMapping::window);
    return box;
}

Pieces whole_pixels(const Dims& image, int64_t budget) {
    return {
        {identity_axis(image[0]), identity_axis(image[1]), identity_axis(image[2]), identity_axis(image[3])},
        {image[4], 0, budget}};
}

}  // namespace saltern::convolution
