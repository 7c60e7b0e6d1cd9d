#include "runtime/convolution/variant.h"

#include <algorithm>

#include "runtime/convolution/form_choice.h"
#include "runtime/convolution/grid/cost.h"
#include "runtime/convolution/winograd/tile_choice.h"
#include "runtime/convolution/winograd/tiling.h"

namespace saltern::convolution {
namespace {

using namespace detail;

/// A group with more results than this fills enough of a vector without the depthwise method.
constexpr int64_t most_results_by_lanes = 8;

/// The percentage of the lanes that these columns fill.
int64_t lanes_filled(int64_t columns, const TargetInfo& target) {
    return 100 * columns / round_up(columns, target.lanes);
}

std::string depthwise_objection(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const GemmShape gemm = gemm_shape(variant, spec, target);
    const int64_t results = gemm.groups;
    if (spec.depthwise()) {
        return spec.groups == 1 && variant.min_fill > 0 ? "with a single channel, a product fills more lanes"
                                                        : "";
    }
    if (gemm.form == Form::sliding && spec.groups > 1) {
        return "";
    }
    if (target.backend != Backend::cpu || spec.groups == 1 || results > most_results_by_lanes) {
        return concat("the kernel needs one input and one output channel in each group, ",
                      "or on a CPU, groups of up to ", most_results_by_lanes, " results");
    }
    // The depthwise method must fill over twice the lanes to pay: each term loads a vector of its own, and
    // both images are copied to put their groups innermost.
    const bool gains = lanes_filled(spec.groups, target) > 2 * lanes_filled(results, target);
    return gains || variant.min_fill == 0 ? "" : "a product of each group fills enough lanes";
}

std::string fill_objection(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const GemmShape gemm = gemm_shape(variant, spec, target);
    const int64_t used = 100 * round_up(gemm.columns, target.lanes) / (gemm.panels() * gemm.width);
    return used < variant.min_fill ? concat("the problem fills ", used,
                                            "% of the kernel's tiles, which asks for ", variant.min_fill, "%")
                                   : "";
}

std::string winograd_objection(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const int tile = winograd::tile_for(variant, spec, target);
    const bool multiplies = spec.stage == WinogradStage::product || spec.stage == WinogradStage::whole;
    const bool has_transform =
        (tile == no_tile || std::ranges::count(tile_sizes, tile) > 0) &&
        (variant.winograd_tile == tile || (variant.winograd_tile == any_tile && multiplies));
    if (spec.stage != WinogradStage::product && !has_transform) {
        return concat("the kernel has no transform of 3x3 taps for tile=", name_in(tile_names, tile));
    }
    if (spec.stage == WinogradStage::product) {
        return fill_objection(variant, winograd::as_grouped_product(spec), target);
    }
    return multiplies ? fill_objection(variant, spec, target) : "";
}

std::string tile_objection(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    if (variant.winograd_tile <= no_tile || variant.method != Method::product) {
        return "";
    }
    if (!spec.allows_winograd || target.backend != Backend::cpu) {
        return "the kernel uses Winograd's method, which needs winograd=true and a CPU";
    }
    const winograd::TileShape& shape = winograd::tile_shape(variant.winograd_tile);
    return winograd::Tiling::fits(spec, shape, target.lanes)
               ? ""
               : concat("tile=", shape.name, " does not fit the kernel, its strides or its groups");
}

}  // namespace

GemmShape gemm_shape(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    const int64_t width = int64_t{variant.vectors} * target.lanes;
    const Form form = form_for(variant, spec, target);
    const int64_t depth = spec.source_channels();
    if (form == Form::sliding) {
        return {
            .form = form, .groups = 1, .depth = depth, .columns = spec.groups * depth, .width = target.lanes};
    }
    int64_t columns = spec.target_channels();
    if (form != Form::phases) {
        columns = scatter_columns(spec.role() == Role::scatter ? spec : spec.mirrored(), form);
    }
    if (variant.method == Method::depthwise) {
        return {.form = form, .groups = columns, .depth = depth, .columns = spec.groups, .width = width};
    }
    return {.form = form, .groups = spec.groups, .depth = depth, .columns = columns, .width = width};
}

std::span<const winograd::TileShape> Variant::tile_shapes(const TargetInfo& target) const {
    // A GPU's host cannot look for the NaNs that call for the plain sum, so there the method is never a
    // default.
    if (method == Method::depthwise || winograd_tile == no_tile ||
        (method == Method::product && target.backend != Backend::cpu)) {
        return {};
    }
    if (winograd_tile != any_tile) {
        return {&winograd::tile_shape(winograd_tile), 1};
    }
    return method == Method::winograd ? winograd::tiles_of_3x3 : winograd::tile_shapes;
}

std::optional<double> Variant::microseconds(const Spec& spec, int multiprocessors) const {
    return is_grid() ? std::optional(grid::cheapest_split(*this, spec, multiprocessors).microseconds)
                     : std::nullopt;
}

std::string Variant::describe() const {
    if (is_grid()) {
        return concat(winograd_tile > no_tile ? concat("tile=", winograd_tile) : "no input activation",
                      "; ranked by its estimated time");
    }
    std::vector<std::string> limits;
    if (method == Method::depthwise) {
        limits.emplace_back("one channel in each group, or on a CPU a few");
    }
    if (method == Method::winograd && winograd_tile != any_tile) {
        limits.push_back(winograd_tile == no_tile ? "no tile given"
                                                  : concat("tile=", name_in(tile_names, winograd_tile)));
    }
    if (min_fill > 0) {
        limits.push_back(concat("tiles ", min_fill, "% full"));
    }
    return limits.empty() ? "every problem" : join(limits);
}

std::string Variant::objection(const Spec& spec, const TargetInfo& target) const {
    if (is_grid()) {
        return target.backend == Backend::cpu ? "the method is for GPUs" : grid::objection_to(*this, spec);
    }
    const bool asks_for_winograd = spec.tile != no_tile;
    if (asks_for_winograd != (method == Method::winograd)) {
        return asks_for_winograd ? "the operator needs method=winograd"
                                 : "only Winograd's operators take method=winograd; give the others a tile";
    }
    if (method == Method::winograd) {
        return winograd_objection(*this, spec, target);
    }
    const std::string reason = method == Method::depthwise ? depthwise_objection(*this, spec, target)
                                                           : tile_objection(*this, spec, target);
    return reason.empty() ? fill_objection(*this, spec, target) : reason;
}

}  // namespace saltern::convolution
