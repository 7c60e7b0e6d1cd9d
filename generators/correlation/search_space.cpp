#include "generators/correlation/search_space.h"

#include <algorithm>
#include <map>

namespace saltern::correlation {
namespace {

using namespace detail;

constexpr int fitted_tiles = 8;

/// The issue slots that a CPU's banded inner loops take, where a shifted load takes two. `deep` is the tile's
/// horizontal displacements or channels.
double slots(Pass pass, const Geometry& piece, int lanes, int tile_x, int tile_u, int deep) {
    const int per_step = std::max({tile_x * tile_u * deep, tile_x * (tile_u + 2 * deep), 8}) + 4;
    const int64_t steps =
        pass == Pass::forward
            ? ceil_div(piece.y.count, tile_u) * ceil_div(piece.x.count, deep) * piece.y.output
            : ceil_div(piece.y.output, tile_u) * (piece.y.count + tile_u - 1) *
                  ceil_div(piece.channels, deep);
    return static_cast<double>(steps * ceil_div(piece.x.output, int64_t{lanes} * tile_x)) * per_step;
}

/// The knob for a tile's horizontal displacements, or in a gradient, its channels.
int Variant::* depth_knob(const Spec& spec) {
    return spec.pass == Pass::forward ? &Variant::tile_v : &Variant::tile_c;
}

/// Adds, after the ready-made choice, the banded tiles that fit the registers and waste
/// least on this problem.
void add_fitted_tiles(std::vector<Variant>& variants, const Spec& spec, const TargetInfo& target) {
    if (target.backend != Backend::cpu || variants.front().method == Method::direct) {
        return;
    }
    const Geometry piece = constants_of({.method = Method::banded}, spec, target).piece;
    const int pitch =
        piece.x.pitch == piece.y.pitch && piece.x.pitch <= 4 ? static_cast<int>(piece.x.pitch) : 0;
    std::multimap<double, Variant> by_cost;
    for (const int tile_x : {1, 2, 4}) {
        for (int tile_u = 1; tile_u <= 9; ++tile_u) {
            Variant variant = {Method::banded, Metric::product, pitch, tile_x, tile_u};
            for (int deep = 1; deep <= 16 && tile_x * tile_u * (deep + 1) + 1 < target.registers; ++deep) {
                variant.*depth_knob(spec) = deep;
                by_cost.emplace(slots(spec.pass, piece, target.lanes, tile_x, tile_u, deep), variant);
            }
        }
    }
    auto next = by_cost.begin();
    for (int place = 1; place <= fitted_tiles; ++place) {
        variants.insert(variants.begin() + place, next++->second);
    }
}

generators::Knobs knobs(const Variant& variant, const Spec& spec, const TargetInfo& target) {
    if (variant.method == Method::by_quads) {
        return {{&variant.tile_x, &variant.tile_v, &variant.tile_c, &variant.group_y, &variant.group_z,
                 &variant.group_v}};
    }
    generators::Knobs turned = {{&variant.tile_x, &(variant.*depth_knob(spec))}};
    if (variant.method == Method::banded) {
        turned.of_kernels.push_back(&variant.tile_u);
    }
    if (target.backend != Backend::cpu) {
        turned.of_kernels.push_back(&variant.group_y);
        if (variant.method == Method::banded) {
            turned.of_kernels.push_back(&variant.group_z);
        }
    } else if (variant.method != Method::direct) {
        turned.of_launcher.push_back(&variant.cache_kb);
    }
    return turned;
}

int tile_sums(const Variant& variant, const Spec& spec, const TargetInfo& /*target*/) {
    return (variant.method == Method::by_quads ? quads::quad : variant.tile_x) * variant.tile_u *
           variant.*depth_knob(spec);
}

}  // namespace

generators::SearchSpace<Variant> search_space() {
    return {.knobs = knobs, .widen = add_fitted_tiles, .tile_sums = tile_sums};
}

}  // namespace saltern::correlation
