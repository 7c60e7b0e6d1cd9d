#include "runtime/lrn/spec.h"

#include <algorithm>
#include <cmath>

#include "runtime/contract/view_algebra.h"
#include "runtime/problem/common_keys.h"

namespace saltern::lrn {

using namespace detail;

namespace {

ConstView on_logical_axes(const Spec& spec, ConstView view) {
    if (channel_block(spec.layout) != 0) {
        return with_rank(move_axis(view, view.shape.rank() - 1, 2), 6, 3);
    }
    return channels_first(view, spec.layout);
}

}  // namespace

bool Spec::channels_innermost() const {
    return layout != Layout::nchw ||
           std::all_of(shape.begin() + 2, shape.end(), [](int64_t extent) { return extent == 1; });
}

Reach Spec::reach_within(int64_t extent) const {
    const int64_t most = std::max<int64_t>(extent - 1, 0);
    return {std::min(reach.before, most), std::min(reach.after, most)};
}

Formula Spec::formula() const {
    const int block = channel_block(layout);
    Formula formula{{}, beta, workspace, block, block != 0 ? shape[1] : 0};
    if (region == LrnRegion::across) {
        formula.window.back() = reach_within(shape[1]);
    } else {
        for (int axis = 0; axis < shape.rank() - 2; ++axis) {
            formula.window.at(axis) = reach_within(shape[shape.rank() - 1 - axis]);
        }
    }
    return formula;
}

Description<Spec> Spec::description() const {
    const Dims physical = physical_shape(shape, layout);
    const auto tensor = [&](std::string_view name) {
        return Operand<Spec>{{name, physical}, on_logical_axes};
    };
    const auto elements = static_cast<double>(physical.elements());
    double taps = 1;
    for (const Reach& along : formula().window) {
        taps *= static_cast<double>(along.halo() + 1);
    }

    Description<Spec> description{.inputs = {tensor("x")},
                                  .outputs = {tensor("y")},
                                  .flops = elements * (2 * taps + 4),
                                  .reals = {{"scale", scale}, {"k", k}},
                                  .largest_stage = elements};
    if (backward) {
        description.inputs = {tensor("grad"), tensor("x")};
        description.outputs = {tensor("grad_x")};
        description.flops = elements * (3 * taps + 8);
        // The workspace is not read. Summing again costs less, and is not rounded to the storage type.
        description.bytes = 3 * elements * static_cast<double>(size_of(type));
    }
    if (workspace) {
        (backward ? description.inputs : description.outputs).push_back(tensor("workspace"));
    }
    return description;
}

Spec Spec::read(const Problem& problem) {
    KeyReader keys(problem);
    Spec spec{.problem = problem,
              .backward = by_operator(operator_names, problem.name()) == Direction::backward,
              .shape = keys.shape(3, 5)};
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
