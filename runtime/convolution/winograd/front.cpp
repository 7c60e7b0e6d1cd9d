#include "runtime/convolution/winograd/front.h"

#include <algorithm>

#include "runtime/problem/activation.h"
#include "runtime/problem/common_keys.h"

namespace saltern::convolution::winograd {
namespace {

using namespace detail;

constexpr auto tile_choices = std::to_array<Named<int>>({{"2", 2}, {"4", 4}, {"6", 6}});

/// Each value is an axis's total padding, on both sides together.
constexpr auto padding_names = std::to_array<Named<int64_t>>({{"valid", 0}, {"same", 2}, {"full", 4}});

Dims read_padding_totals(KeyReader& keys, const Problem& problem) {
    Dims totals;
    if (const std::string* text = problem.find("padding");
        text != nullptr && text->find_first_of("0123456789") == std::string::npos) {
        const int64_t total = keys.choice("padding", padding_names, int64_t{0});
        totals = {total, total};
    } else {
        const Dims sides = keys.per_axis({"padding", 0, 0, max_extent / 2}, 2);
        totals = {2 * sides[0], 2 * sides[1]};
    }
    const Dims given = keys.per_axis({"padding_total", 0, 0}, 2);
    return keys.has("padding_total") ? given : totals;
}

void read_image(KeyReader& keys, Spec& spec) {
    const Dims shape = keys.shape(4, 4);
    spec.batch = shape[0];
    spec.large_channels = shape[1];
    spec.small_channels =
        keys.integer({"out_channels", spec.stage == WinogradStage::whole ? std::nullopt : std::optional(1)});
    const Dims totals = read_padding_totals(keys, spec.problem);
    for (int index = 0; index < 2; ++index) {
        const int64_t output = shape[2 + index] + totals[index] - 2;
        if (output < 1 || output > max_extent) {
            refuse(spec.problem.name(), ": the output's extent on spatial axis ", index, " would be ", output,
                   ", and must be from 1 to ", max_extent, ", from shape=", shape, " and a total padding of ",
                   totals[index]);
        }
        spec.axes.at(1 + index) = {
            .small = output, .large = shape[2 + index], .kernel = 3, .pad = totals[index] / 2};
    }
}

/// The shape of the stage's first input.
Dims first_shape(WinogradStage stage, const Spec& spec, int tile) {
    const auto& [z, y, x] = spec.axes;
    switch (stage) {
    case WinogradStage::filter:
        return {spec.out_channels(), spec.in_channels(), 3, 3};
    case WinogradStage::product:
        return {points_of(tile), spec.out_channels(), spec.in_channels()};
    case WinogradStage::output:
        return {points_of(tile), spec.out_channels(), spec.grid(tile).elements()};
    default:
        return {spec.batch, spec.in_channels(), y.large, x.large};
    }
}

/// Reads the sizes of a stage that does not take x. Returns any given shape, so that the caller
/// can check the rest of it.
std::optional<Dims> read_transformed(KeyReader& keys, Spec& spec) {
    const bool filter = spec.stage == WinogradStage::filter;
    std::optional<Dims> shape;
    if (spec.stage != WinogradStage::output || keys.has("shape")) {
        shape = keys.per_axis({"shape", std::nullopt, 0}, filter ? 4 : 3);
    }
    spec.small_channels =
        keys.integer({"out_channels", shape ? std::optional((*shape)[filter ? 0 : 1]) : std::nullopt});
    spec.large_channels =
        shape && spec.stage != WinogradStage::output ? std::max<int64_t>((*shape)[filter ? 1 : 2], 1) : 1;
    spec.batch = spec.stage == WinogradStage::product ? keys.integer({"tiles", std::nullopt, 0}) : 1;
    if (spec.stage == WinogradStage::output) {
        spec.batch = keys.integer({"batch", 1, 0});
        spec.axes[1].small = keys.integer({"height", std::nullopt});
        spec.axes[2].small = keys.integer({"width", std::nullopt});
    }
    return shape;
}

void check_sizes(const KeyReader& keys, const Spec& spec) {
    const auto check = [&](const char* what, const Dims& extents, int64_t limit) {
        double product = 1;
        for (const int64_t extent : extents) {
            product *= static_cast<double>(std::max<int64_t>(extent, 1));
        }
        if (product > static_cast<double>(limit)) {
            keys.reject_size(what, " would number ", join(extents, " x "), ", past the limit of ", limit);
        }
    };
    check("the input's elements", spec.large_shape(), max_elements);
    check("the output's elements", spec.small_shape(), max_elements);
    if (spec.stage != WinogradStage::whole) {
        check("the tiles", spec.grid(spec.tile), max_extent);
        check("the transformed elements",
              {points_of(spec.tile), std::max(spec.in_channels(), spec.out_channels()),
               spec.grid(spec.tile).elements()},
              max_elements);
    }
    if (spec.stage != WinogradStage::input) {
        check("the transformed weights",
              {points_of(std::max(spec.tile, 2)), spec.out_channels(), spec.in_channels()}, max_extent);
    }
}

std::string spelled(int64_t y, int64_t x) {
    return y == x ? concat(y) : concat(y, ",", x);
}

}  // namespace

Spec read_front(const Problem& problem) {
    KeyReader keys(problem);
    Spec spec{.problem = problem, .rank = 2, .stage = by_operator(stage_names, problem.name())};
    spec.tile = keys.choice("tile", tile_choices, spec.stage == WinogradStage::whole ? any_tile : 2);
    keys.per_axis({"kernel", 3, 3, 3}, 2);
    spec.layout = keys.choice("layout", layout_names, Layout::nchw);
    spec.type = read_storage_type(keys);
    std::optional<Dims> shape;
    if (spec.stage == WinogradStage::input || spec.stage == WinogradStage::whole) {
        read_image(keys, spec);
    } else {
        shape = read_transformed(keys, spec);
    }
    if (spec.stage == WinogradStage::output || spec.stage == WinogradStage::whole) {
        spec.bias = keys.boolean("bias", false);
        spec.activation = read_activation(keys);
    }
    std::ignore = keys.finish();
    check_sizes(keys, spec);
    if (shape && (*shape != first_shape(spec.stage, spec, spec.tile) || spec.out_channels() < 1)) {
        keys.reject("shape", "must be ", first_shape(spec.stage, spec, spec.tile),
                    " with at least one channel, for tile=", spec.tile, " ", keys.integers_read());
    }
    spec.problem = stage_problem(problem.name(), spec);
    return spec;
}

Problem stage_problem(std::string_view name, const Spec& spec) {
    const WinogradStage stage = by_operator(stage_names, name);
    const bool whole = stage == WinogradStage::whole;
    const int tile = whole ? spec.tile : std::max(spec.tile, 2);
    const auto& [z, y, x] = spec.axes;
    Problem problem(name);
    const auto set_unless = [&](std::string_view key, const auto& value, bool usual) {
        if (!usual) {
            problem.set(key, concat(value));
        }
    };
    problem.set("shape", concat(first_shape(stage, spec, tile)));
    set_unless(
        "layout", name_of(spec.layout),
        spec.layout == Layout::nchw || stage == WinogradStage::filter || stage == WinogradStage::product);
    set_unless("dtype", name_of(spec.type), spec.type == DataType::f32);
    set_unless("out_channels", spec.out_channels(), !whole);
    set_unless("tile", tile, tile == (whole ? any_tile : 2));
    if (stage == WinogradStage::product) {
        problem.set("tiles", concat(spec.grid(tile).elements()));
    }
    if (stage == WinogradStage::input || whole) {
        const auto total = [](const Axis& axis) { return axis.small + 2 - axis.large; };
        const bool even = total(y) % 2 == 0 && total(x) % 2 == 0;
        set_unless("padding", spelled(y.pad, x.pad), !even || y.pad + x.pad == 0);
        set_unless("padding_total", spelled(total(y), total(x)), even);
    }
    if (stage == WinogradStage::output) {
        set_unless("batch", spec.batch, spec.batch == 1);
        problem.set("height", concat(y.small)).set("width", concat(x.small));
    }
    if (stage == WinogradStage::output || whole) {
        set_unless("bias", "true", !spec.bias);
        write_activation(problem, spec.activation);
    }
    return problem;
}

}  // namespace saltern::convolution::winograd
