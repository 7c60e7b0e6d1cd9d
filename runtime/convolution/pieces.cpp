#include "runtime/convolution/pieces.h"

#include <numeric>

namespace saltern::convolution {

using detail::ceil_div;

double count_phases(const AxisMappings& axes) {
    double phases = 1;
    for (const AxisMapping& axis : axes) {
        phases *= real(axis.phases(axis.targets()));
    }
    return phases;
}

Pieces::Pieces(const AxisMappings& axes, const Costs& costs) : axes_(axes), costs_(costs) {
    std::ranges::transform(axes, cuts_.begin(), [](const AxisMapping& mapping) {
        return EvenCut{mapping.targets(), mapping.cell(), mapping.lead()};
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
    for (size_t axis = 0; axis < axes_.size() && elements() > static_cast<double>(budget); ++axis) {
        EvenCut& cut = cuts_[axis];
        if (!heed_halos) {
            cut = {.total = cut.total, .parts = std::max<int64_t>(ceil_div(cut.total, cut.longest()), 1)};
        }
        const int64_t shortest = heed_halos ? ceil_div(axes_[axis].halo() * costs_.least_halos, cut.cell) : 1;

        // Pieces shrink with the number of parts, so a binary search finds the fewest that fit.
        int64_t fewest = cut.parts;
        for (int64_t most = cut.cells() / std::max<int64_t>(shortest, 1); fewest < most;) {
            cut.parts = std::midpoint(fewest, most);
            if (elements() > static_cast<double>(budget)) {
                fewest = cut.parts + 1;
            } else {
                most = cut.parts;
            }
        }
        cut.parts = fewest;
    }
}

void Pieces::share_among(int threads) {
    // With many pieces, an odd one hardly matters.
    constexpr int64_t many = 16;
    if (count() % threads == 0 || count() >= many * threads) {
        return;
    }
    double least_excess = 1.5;
    std::array<EvenCut, 4> best = cuts_;
    for (size_t axis = 0; axis < cuts_.size(); ++axis) {
        std::array<EvenCut, 4> cuts = cuts_;
        EvenCut& cut = cuts[axis];
        cut.parts = detail::round_up(cut.parts, threads / std::gcd<int64_t>(count() / cut.parts, threads));
        // An inner axis must be clearly better, since cutting it shortens the rows.
        const double excess =
            static_cast<double>(detail::round_up(cut.cells(), threads)) / static_cast<double>(cut.cells()) +
            0.05 * static_cast<double>(axis);
        if (cut.parts <= cut.cells() && excess < least_excess) {
            least_excess = excess;
            best = cuts;
        }
    }
    cuts_ = best;
}

int64_t Pieces::count() const {
    return cuts_[0].total == 0 ? 0 : cuts_[0].parts * cuts_[1].parts * cuts_[2].parts * cuts_[3].parts;
}

Box Pieces::at(int64_t index) const {
    Box box;
    for (int axis = 3; axis >= 0; index /= cuts_[axis--].parts) {
        const EvenCut& cut = cuts_[axis];
        const int64_t part = index % cut.parts;
        box[axis] = {cut.begin(part), cut.begin(part + 1) - cut.begin(part)};
    }
    return box;
}

double Pieces::window_pixels() const {
    double pixels = 1;
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
        pixels *= static_cast<double>(axes_[axis].widest_window(cuts_[axis].longest()));
    }
    return pixels;
}

double Pieces::target_pixels() const {
    double pixels = 1;
    for (const EvenCut& cut : cuts_) {
        pixels *= static_cast<double>(cut.longest());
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

Box Pieces::inner_window(const Box& piece) const {
    Box box;
    std::ranges::transform(axes_, piece, box.begin(), &AxisMapping::inner_window);
    return box;
}

Pieces whole_pixels(const Dims& image, int64_t budget) {
    return {
        {identity_axis(image[0]), identity_axis(image[1]), identity_axis(image[2]), identity_axis(image[3])},
        {image[4], 0, budget}};
}

}  // namespace saltern::convolution
