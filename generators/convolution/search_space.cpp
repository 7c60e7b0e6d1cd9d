#include "generators/convolution/search_space.h"

namespace saltern::convolution {
namespace {

using detail::TargetInfo;

bool is_transform(const Spec& spec) {
    return spec.stage != WinogradStage::whole && spec.stage != WinogradStage::product;
}

/// Each variant is followed by itself in each other form that the problem can take.
void add_other_forms(std::vector<Variant>& variants, const Spec& spec, const TargetInfo& target) {
    std::vector<Variant> in_all_forms;
    for (const Variant& variant : variants) {
        in_all_forms.push_back(variant);
        for (const auto& [name, form] : form_names) {
            Variant other = variant;
            other.form = form;
            if (gemm_shape(other, spec, target).form == form &&
                gemm_shape(variant, spec, target).form != form) {
                in_all_forms.push_back(other);
            }
        }
    }
    variants = std::move(in_all_forms);
}

/// Fixes each variant's Winograd tile, so that only its transforms are compiled. The first variant is also
/// tried with each of the problem's other tiles.
void settle_winograd_tiles(std::vector<Variant>& variants, const Spec& spec, const TargetInfo& target) {
    const Variant first = variants.front();
    for (Variant& variant : variants) {
        if (variant.method != Method::depthwise) {
            variant.winograd_tile =
                spec.stage == WinogradStage::product ? no_tile : winograd::tile_for(variant, spec, target);
        }
    }
    for (const int tile : winograd::tiles_to_consider(first, spec, target)) {
        if (spec.stage == WinogradStage::whole && first.method != Method::depthwise &&
            tile != variants.front().winograd_tile) {
            variants.emplace_back(first).winograd_tile = tile;
        }
    }
}

void widen(std::vector<Variant>& variants, const Spec& spec, const TargetInfo& target) {
    if (variants.front().is_grid()) {
        std::erase_if(variants, [](const Variant& variant) { return !variant.is_grid(); });
        return;
    }
    settle_winograd_tiles(variants, spec, target);
    if (spec.tile == no_tile) {
        add_other_forms(variants, spec, target);
    }
}

generators::Knobs knobs(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    if (variant.is_grid()) {
        return {{&variant.vectors, &variant.pixels}, {&variant.form, &variant.parts}};
    }
    generators::Knobs turned;
    if (!is_transform(spec)) {
        turned.of_kernels = {&variant.vectors, &variant.pixels};
    }
    // The other operators have many tiles, so a search tries just those that `widen` finds suitable.
    if (spec.tile == any_tile) {
        turned.of_kernels.push_back(&variant.winograd_tile);
    }
    if (spec.role() != Role::weights && variant.method != Method::winograd) {
        turned.of_launcher.push_back(&variant.form);
    }
    if (target.backend == Backend::cpu) {
        turned.of_launcher.push_back(&variant.cache_kb);
    } else {
        turned.of_kernels.push_back(&variant.group_y);
    }
    return turned;
}

int tile_sums(const Variant& variant, const Spec& /*spec*/, const TargetInfo& /*target*/) {
    return variant.vectors * variant.pixels;
}

/// For Winograd's operators, records of format 1 may name the sweep's kind as their method. For the others
/// they may name no tile, and then the plain sum is what was measured.
void migrate(Variant& variant, const Spec& spec) {
    const Method recorded = is_transform(spec) ? Method::depthwise : Method::product;
    if (spec.tile != no_tile && variant.method == recorded) {
        variant.method = Method::winograd;
    }
    if (variant.method == Method::product && variant.winograd_tile == any_tile) {
        variant.winograd_tile = no_tile;
    }
}

}  // namespace

generators::SearchSpace<Variant> search_space() {
    return {.knobs = knobs, .widen = widen, .tile_sums = tile_sums, .migrate = migrate};
}

}  // namespace saltern::convolution
