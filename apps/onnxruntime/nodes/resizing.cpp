// Resize and Pad. Positions are worked out in f32, as ONNX Runtime's are, since a tie decides the nearest
// pixel.

#include <algorithm>
#include <cmath>

#include "apps/onnxruntime/nodes/views.h"
#include "apps/onnxruntime/translation.h"
#include "runtime/problem/names.h"

namespace saltern::onnx {
namespace {

using namespace detail;
using glue::Resampling;
using glue::Taps;

template <typename Choice, size_t count>
Choice chosen(const Translation& node, const std::string& key, const std::string& fallback,
              const std::array<Named<Choice>, count>& names) {
    const std::string name = node->attribute(key, fallback);
    const auto found = std::ranges::find(names, name, &Named<Choice>::name);
    Translation::require(found != names.end(), "it has ", key, "=", name);
    return found->value;
}

/// The axes that a list of values is for: those given, or else all.
std::vector<int> axes_for(size_t values, int rank, const std::vector<int64_t>& given) {
    if (values != (given.empty() ? rank : given.size())) {
        refuse("was given ", values, " values for a tensor of ", rank, " axes");
    }
    std::vector<int> axes;
    for (int64_t index = 0; std::cmp_less(index, values); ++index) {
        axes.push_back(axis_in(rank, given.empty() ? index : given[index]));
    }
    return axes;
}

class Resize {
public:
    explicit Resize(const Translation& node)
        : is_old_(node->version() < 11),
          filter_(chosen(node, "mode", "nearest", filters)),
          origin_(
              chosen(node, "coordinate_transformation_mode", is_old_ ? "asymmetric" : "half_pixel", origins)),
          rounding_(chosen(node, "nearest_mode", is_old_ ? "floor" : "round_prefer_floor", roundings)),
          sharpness_(node->attribute("cubic_coeff_a", -0.75F)),
          scales_(node->find("scales") != nullptr ? node->list<float>("scales")
                                                  : node.constant_floats(is_old_ ? 1 : 2)),
          axes_(node->list("axes")) {
        Translation::require(
            node->attribute<int64_t>("antialias", 0) == 0 &&
                node->attribute<int64_t>("exclude_outside", 0) == 0 &&
                node->attribute<std::string>("keep_aspect_ratio_policy", "stretch") == "stretch",
            "it has a rare option");
        Translation::require(
            std::ranges::all_of(scales_, [&](float scale) { return is_old_ ? scale >= 1 : scale > 0; }),
            "it has rare scales");
    }

    /// The forms are those of the image and of the sizes, which may be empty.
    Resolved operator()(Forms forms) const {
        const Dims& image = forms[0].shape;
        const std::vector<int64_t>& sizes = forms[1].integers;
        const std::vector<int> axes = axes_for(std::max(sizes.size(), scales_.size()), image.rank(), axes_);
        Dims shape = image;
        Resampling resampling{.axes = std::vector<std::optional<Taps>>(image.rank())};
        for (size_t index = 0; index < axes.size(); ++index) {
            const int64_t extent = image[axes[index]];
            const auto length = static_cast<float>(extent);
            const double size =
                scales_.empty() ? static_cast<double>(sizes[index]) : std::floor(scales_.at(index) * length);
            if (size < 0 || size > max_extent || (extent == 0 && size != 0)) {
                refuse("cannot resize an extent of ", extent, " to ", size);
            }
            shape[axes[index]] = static_cast<int64_t>(size);
            if (const float scale = scales_.empty() ? static_cast<float>(size) / length : scales_[index];
                scale != 1 && extent != 0) {
                resampling.axes[axes[index]] = taps(extent, shape[axes[index]], scale);
            }
        }
        return shape == image ? viewed(whole(image)) : Resolved{{shape}, std::move(resampling)};
    }

private:
    enum class Filter { nearest = 1, linear = 2, cubic = 4 };  // Each is its number of taps.
    enum class Origin { half_pixel, pytorch_half_pixel, align_corners, asymmetric };
    enum class Rounding { prefer_floor, prefer_ceil, floor, ceil };

    static constexpr auto filters = std::to_array<Named<Filter>>(
        {{"nearest", Filter::nearest}, {"linear", Filter::linear}, {"cubic", Filter::cubic}});
    static constexpr auto origins =
        std::to_array<Named<Origin>>({{"half_pixel", Origin::half_pixel},
                                      {"pytorch_half_pixel", Origin::pytorch_half_pixel},
                                      {"align_corners", Origin::align_corners},
                                      {"asymmetric", Origin::asymmetric}});
    static constexpr auto roundings =
        std::to_array<Named<Rounding>>({{"round_prefer_floor", Rounding::prefer_floor},
                                        {"round_prefer_ceil", Rounding::prefer_ceil},
                                        {"floor", Rounding::floor},
                                        {"ceil", Rounding::ceil}});

    [[nodiscard]] float source_of(float position, float extent, float size, float scale) const {
        if (origin_ == Origin::asymmetric) {
            return position / scale;
        }
        if (size == 1 && origin_ != Origin::half_pixel) {
            return 0;
        }
        return origin_ == Origin::align_corners ? position * (extent - 1) / (size - 1)
                                                : (position + 0.5F) / scale - 0.5F;
    }

    [[nodiscard]] float nearest(float source) const {
        constexpr float tie = 1e-6F;  // ONNX Runtime allows this much for rounding.
        const float below = std::floor(source), past_half = source - below - 0.5F;
        switch (rounding_) {
        case Rounding::floor:
            return below;
        case Rounding::ceil:
            return std::ceil(source);
        default:
            return past_half > tie || (past_half >= -tie && rounding_ == Rounding::prefer_ceil) ? below + 1
                                                                                                : below;
        }
    }

    [[nodiscard]] float weight_at(float distance) const {
        const float a = sharpness_;
        return filter_ == Filter::linear ? 1 - distance
               : distance <= 1           ? ((a + 2) * distance - (a + 3)) * distance * distance + 1
                                         : ((distance - 5) * distance + 8) * distance * a - 4 * a;
    }

    [[nodiscard]] Taps taps(int64_t extent, int64_t size, float scale) const {
        const auto count = static_cast<int>(filter_);
        const auto inside = [&](float index) {
            return std::clamp<int64_t>(static_cast<int64_t>(index), 0, extent - 1);
        };
        Taps taps(size, count);
        for (int64_t position = 0; position < size; ++position) {
            const float source = source_of(static_cast<float>(position), static_cast<float>(extent),
                                           static_cast<float>(size), scale);
            if (filter_ == Filter::nearest) {
                taps.add(position, inside(nearest(source)), 1);
            }
            for (int tap = 1 - count / 2; tap <= count / 2; ++tap) {
                const float index = std::floor(source) + static_cast<float>(tap);
                taps.add(position, inside(index), weight_at(std::abs(source - index)));
            }
        }
        return taps;
    }

    bool is_old_;
    Filter filter_;
    Origin origin_;
    Rounding rounding_;
    float sharpness_;
    std::vector<float> scales_;
    std::vector<int64_t> axes_;
};

Values resize(Translation& node) {
    return {node.step({node.input(0), node.integers(3)}, Resize(node))};
}

enum class Border { zeros, reflect, edge, wrap };
constexpr auto borders = std::to_array<Named<Border>>({{"constant", Border::zeros},
                                                       {"reflect", Border::reflect},
                                                       {"edge", Border::edge},
                                                       {"wrap", Border::wrap}});

Taps padded(Border border, int64_t extent, int64_t before, int64_t after) {
    if (border != Border::zeros &&
        (extent == 0 || (border == Border::reflect && std::max(before, after) >= extent))) {
        refuse("an extent of ", extent, " is too short for its padding");
    }
    Taps taps(before + extent + after, 1);
    for (int64_t source = -before; source < extent + after; ++source) {
        if (border != Border::zeros || (source >= 0 && source < extent)) {
            taps.add(before + source,
                     border == Border::reflect ? extent - 1 - std::abs(extent - 1 - std::abs(source))
                     : border == Border::wrap  ? source - floor_div(source, extent) * extent
                                               : std::clamp<int64_t>(source, 0, extent - 1),
                     1);
        }
    }
    return taps;
}

Values pad(Translation& node) {
    const Border border = chosen(node, "mode", "constant", borders);
    const std::vector<int64_t> given_axes = node.constant_integers(3);
    const std::vector<float> filling = node.constant_floats(2);
    Translation::require(
        border != Border::zeros || (filling.empty() ? node->attribute("value", 0.0F) : filling[0]) == 0,
        "it pads with another value");
    const std::vector<int64_t> pads = node.constant_integers(1, "pads");
    const size_t count = pads.size() / 2;
    Translation::require(
        std::ranges::all_of(pads, [](int64_t each) { return each >= 0 && each <= max_extent; }),
        "it also crops");
    return {node.step({node.input(0)}, [=](Forms forms) {
        Dims shape = forms[0].shape;
        const std::vector<int> axes = axes_for(count, shape.rank(), given_axes);
        Resampling resampling{.axes = std::vector<std::optional<Taps>>(shape.rank())};
        for (size_t index = 0; index < count; ++index) {
            if (const int axis = axes[index]; pads[index] + pads[count + index] > 0) {
                shape[axis] =
                    resampling.axes[axis]
                        .emplace(padded(border, forms[0].shape[axis], pads[index], pads[count + index]))
                        .positions();
            }
        }
        return Resolved{{shape}, std::move(resampling)};
    })};
}

}  // namespace

Translators resizing_translators() {
    static constexpr auto all = std::to_array<Translator>({
        {"Pad", Role::other, pad},
        {"Resize", Role::other, resize},
        {"Upsample", Role::other, resize},
    });
    return all;
}

}  // namespace saltern::onnx
