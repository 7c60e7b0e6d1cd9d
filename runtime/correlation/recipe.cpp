#include "runtime/correlation/recipe.h"

#include <cstdlib>
#include <tuple>
#include <vector>

#include "runtime/correlation/blocking.h"
#include "runtime/correlation/pieces.h"
#include "runtime/problem/key_reader.h"

namespace saltern::correlation {
namespace {

using namespace detail;

constexpr auto method_names = std::to_array<Named<Method>>(
    {{"direct", Method::direct}, {"banded", Method::banded}, {"windowed", Method::windowed}});

constexpr auto metric_names = std::to_array<Named<std::optional<Metric>>>(
    {{"any", std::nullopt}, {"product", Metric::product}, {"difference", Metric::difference}});

constexpr IntegerKey tile_x = {"tile_x", 1, 1, 8};
constexpr IntegerKey tile_u = {"tile_u", 1, 1, 9};
constexpr IntegerKey tile_v = {"tile_v", 1, 1, 16};
constexpr IntegerKey tile_c = {"tile_c", 1, 1, 16};
constexpr IntegerKey group_y = {"group_y", 1, 1, 16};
constexpr IntegerKey group_z = {"group_z", 1, 1, 16};
constexpr IntegerKey cache_kb = {"cache_kb", Recipe().cache_kb, 16, 2048};

// Packing copies whole runs of a lattice. Past these, most of what it copies would go unused.
constexpr int64_t max_spacing = 64;
constexpr int64_t max_stride_in_windows = 2;

// Tiles overhang the image, and their coordinates must still fit 32 bits.
constexpr int64_t max_position = int64_t{1} << 29;

std::string_view name_of(Metric metric) {
    return name_in(metric_names, std::optional(metric));
}

std::string_view lattice_objection(const Axis& axis) {
    const Axis lattice = on_lattice(axis);
    if (lattice.pitch > max_spacing || lattice.step > max_spacing || lattice.dilation > max_spacing ||
        lattice.stride > max_stride_in_windows * axis.window) {
        return "the strides or steps are too sparse to pack";
    }
    const int64_t reach =
        std::abs(axis.origin) + std::abs(axis.first) + axis.input + axis.output * axis.stride;
    return reach > max_position ? "the problem reaches past pixel 2^29" : "";
}

/// The percentage of the tiles' arithmetic that the problem needs.
int64_t fill(const Recipe& recipe, Pass pass, const Geometry& piece) {
    const auto share = [](int64_t needed, int64_t done) {
        return static_cast<double>(needed) / static_cast<double>(done);
    };
    const double used =
        pass == Pass::forward
            ? share(piece.x.count, round_up(piece.x.count, recipe.tile_v)) *
                  share(piece.y.count, round_up(piece.y.count, int64_t{recipe.tile_u} * recipe.group_z))
            : share(piece.y.count, piece.y.count + recipe.tile_u - 1) *
                  share(piece.channels, round_up(piece.channels, int64_t{recipe.tile_c} * recipe.group_z));
    return static_cast<int64_t>(100 * used);
}

}  // namespace

Recipe parse_recipe(std::string_view text) {
    Problem settings = Problem::parse(text);
    settings.set("method", settings.name());
    KeyReader keys(settings);
    const auto knob = [&](const IntegerKey& key) { return static_cast<int>(keys.integer(key)); };
    Recipe recipe{.method = keys.choice("method", method_names, Method::direct),
                  .metric = keys.choice("metric", metric_names, std::optional<Metric>())};
    const auto if_banded = [&](IntegerKey key) {
        key.max = recipe.method == Method::banded ? key.max : 1;
        return key;
    };
    recipe.pitch = knob({"pitch", 0, 0, 4});
    recipe.tile_x = knob(tile_x);
    recipe.tile_u = knob(if_banded(tile_u));
    recipe.tile_v = knob(tile_v);
    recipe.tile_c = knob(tile_c);
    recipe.group_y = knob(group_y);
    recipe.group_z = knob(if_banded(group_z));
    recipe.cache_kb = knob(cache_kb);
    recipe.min_fill = knob({"min_fill", 0, 0, 100});
    std::ignore = keys.finish();
    return recipe;
}

std::vector<IntegerKey> knobs_of(const Recipe& recipe, Pass pass, Backend backend) {
    const bool on_cpu = backend == Backend::cpu;
    std::vector<IntegerKey> knobs = {tile_x, pass == Pass::forward ? tile_v : tile_c};
    if (recipe.method == Method::banded) {
        knobs.push_back(tile_u);
    }
    if (recipe.method == Method::banded && !on_cpu) {
        knobs.push_back(group_z);
    }
    if (recipe.method != Method::direct || !on_cpu) {
        knobs.push_back(on_cpu ? cache_kb : group_y);
    }
    return knobs;
}

std::string describe(const Recipe& recipe) {
    std::vector<std::string> limits;
    if (recipe.metric) {
        limits.emplace_back(name_of(*recipe.metric));
    }
    if (recipe.method != Method::direct) {
        limits.emplace_back(recipe.method == Method::banded ? "1x1 window" : "any window");
        limits.push_back(recipe.pitch == 0 ? concat("strides to ", max_spacing)
                                           : concat("stride ", recipe.pitch));
    }
    if (recipe.min_fill > 0) {
        limits.push_back(concat("tiles ", recipe.min_fill, "% full"));
    }
    return limits.empty() ? "every problem" : join(limits);
}

std::string objection(const Recipe& recipe, const Spec& spec, const TargetInfo& target) {
    const Geometry& geometry = spec.geometry;
    if (recipe.metric && recipe.metric != geometry.metric) {
        return concat("the kernel computes the ", name_of(*recipe.metric), ", not the ",
                      name_of(geometry.metric));
    }
    if (recipe.method == Method::banded && !geometry.pointwise()) {
        return "the kernel needs a window of one pixel";
    }
    if (recipe.method != Method::direct) {
        for (const Axis& axis : {geometry.y, geometry.x}) {
            if (const std::string_view reason = lattice_objection(axis); !reason.empty()) {
                return std::string(reason);
            }
            if (recipe.pitch != 0 && recipe.pitch != on_lattice(axis).pitch) {
                return concat("the kernel needs a stride of ", recipe.pitch);
            }
        }
    }
    const Pieces pieces(spec, recipe, target);
    if (!pieces.indexable()) {
        return concat("one group of one image has more than the ", max_extent,
                      " elements that a kernel can index");
    }
    if (const int64_t used = fill(recipe, spec.pass, pieces.largest()); used < recipe.min_fill) {
        return concat("the problem fills ", used, "% of the kernel's tiles, which asks for ", recipe.min_fill,
                      "%");
    }
    if (target.backend == Backend::cpu &&
        !Blocking(spec.pass, pieces.largest(), recipe, target.lanes, 1).within_budget()) {
        return "the kernel's smallest block would need too much scratch";
    }
    return {};
}

std::string class_objection(const Spec& example, const Spec& wanted, const Recipe& recipe,
                            const TargetInfo& target) {
    const auto constants = [&](const Spec& of) {
        const Pieces pieces(of, recipe, target);
        const Geometry piece = pieces.largest();
        const auto along = [](const Axis& axis) {
            return std::array{axis.window, axis.dilation, axis.stride, axis.origin,
                              axis.first,  axis.count,    axis.step};
        };
        return std::tuple(along(piece.y), along(piece.x), of.geometry.y.count, of.geometry.x.count,
                          pieces.all_outputs(), piece.metric, of.activation.kind);
    };
    return constants(wanted) == constants(example)
               ? ""
               : concat("the kernel takes only other sizes of '", example.problem.text(), "'");
}

}  // namespace saltern::correlation
