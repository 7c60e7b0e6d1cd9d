#include "runtime/lrn/spec.h"

#include <algorithm>
#include <cmath>

#include "runtime/problem/common_keys.h"

namespace saltern::lrn {

using namespace detail;

bool Spec::channels_innermost() const {
    return layout != Layout::nchw ||
           std::all_of(shape.begin() + 2, shape.end(), [](int64_t extent) { return extent == 1; });
}

std::array<int64_t, window_rank> Spec::window_extents() const {
    std::array<int64_t, window_rank> extents{};
    if (region == LrnRegion::across) {
        extents.at(channels_innermost() ? 0 : 1) = shape[1];
    } else {
        std::reverse_copy(shape.begin() + 2, shape.end(), extents.begin() + (channels_innermost() ? 1 : 0));
    }
    return extents;
}

std::array<Reach, window_rank> Spec::window() const {
    std::array<Reach, window_rank> reaches;
    std::ranges::transform(window_extents(), reaches.begin(), [&](int64_t extent) {
        const int64_t most = std::max<int64_t>(extent - 1, 0);
        return Reach{std::min(reach.before, most), std::min(reach.after, most)};
    });
    return reaches;
}

Spec read_spec(const Problem& problem) {
    KeyReader keys(problem);
    Spec spec{.problem = problem, .backward = problem.name() != "lrn", .shape = keys.shape(3, 5)};
    spec.layout = keys.choice("layout", any_layout_names, Layout::nchw);
    spec.type = read_storage_type(keys);
    const int64_t size = keys.integer({"size", std::nullopt});
    const float alpha = keys.real("alpha", 1e-4F);
    spec.beta = keys.real("beta", 0.75F);
    spec.k = keys.real("k", 1);
    if (alpha < 0) {
        keys.reject("alpha", "must be at least 0");
    }
    if (spec.k < std::numeric_limits<float>::min()) {
        keys.reject("k", "must be above 0, and no subnormal number");
    }
    spec.region = keys.choice("region", region_names, LrnRegion::across);
    const EvenWindow placement = keys.choice("even_window", even_window_names, EvenWindow::onnx);
    spec.reach = {(placement == EvenWindow::torch ? size : size - 1) / 2,
                  (placement == EvenWindow::onnx ? size : size - 1) / 2};
    spec.scale = static_cast<float>(
        alpha / std::pow(size, spec.region == LrnRegion::across ? 1 : spec.shape.rank() - 2));
    spec.workspace = keys.boolean("workspace", false);
    spec.problem = keys.finish();
    check_elements(keys, physical_shape(spec.shape, spec.layout));
    return spec;
}

}  // namespace saltern::lrn
