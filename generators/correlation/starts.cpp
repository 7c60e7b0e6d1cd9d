#include "generators/correlation/starts.h"

#include <algorithm>
#include <map>

#include "runtime/correlation/pieces.h"
#include "schedules/correlation.h"

namespace saltern::correlation {
namespace {

using namespace detail;

constexpr size_t fitted_tiles = 8;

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

/// The banded tiles that fit the registers and waste least on this problem.
std::vector<std::string> fitted_recipes(const Spec& spec, const TargetInfo& target) {
    const Geometry piece = Pieces(spec, {.method = Method::banded}, target).largest();
    const int64_t pitch = piece.x.pitch == piece.y.pitch && piece.x.pitch <= 4 ? piece.x.pitch : 0;
    std::multimap<double, std::string> by_cost;
    for (const int tile_x : {1, 2, 4}) {
        for (int tile_u = 1; tile_u <= 9; ++tile_u) {
            for (int deep = 1; deep <= 16 && tile_x * tile_u * (deep + 1) + 1 < target.registers; ++deep) {
                by_cost.emplace(slots(spec.pass, piece, target.lanes, tile_x, tile_u, deep),
                                concat("banded metric=product pitch=", pitch, " tile_x=", tile_x, " tile_u=",
                                       tile_u, spec.pass == Pass::forward ? " tile_v=" : " tile_c=", deep));
            }
        }
    }
    std::vector<std::string> recipes;
    for (auto best = by_cost.begin(); recipes.size() < fitted_tiles; ++best) {
        recipes.push_back(best->second);
    }
    return recipes;
}

}  // namespace

std::vector<generators::Start> starts(const Problem& problem, const TargetInfo& target) {
    const Spec spec = read_spec(problem);
    const std::vector<NamedRecipe> stock =
        spec.pass == Pass::forward ? forward_recipes(target) : backward_recipes(target);
    const auto takes = [&](std::string_view recipe) {
        return objection(parse_recipe(recipe), spec, target).empty();
    };
    const auto choice = std::ranges::find_if(stock, takes, &NamedRecipe::recipe);
    if (choice == stock.end()) {
        check_feasible(parse_recipe(stock.back().recipe), spec, target);
    }

    std::vector<std::string> recipes;
    if (target.backend == Backend::cpu && parse_recipe(choice->recipe).method != Method::direct) {
        recipes = fitted_recipes(spec, target);
    }
    recipes.insert(recipes.begin(), choice->unconditional());
    for (const NamedRecipe& other : stock) {
        if (&other != &*choice) {
            recipes.push_back(other.unconditional());
        }
    }
    std::vector<generators::Start> found;
    for (const std::string& recipe : recipes) {
        if (takes(recipe)) {
            found.push_back({recipe, knobs_of(parse_recipe(recipe), spec.pass, target.backend)});
        }
    }
    return found;
}

void check_feasible(const Recipe& recipe, const Spec& spec, const TargetInfo& target) {
    if (const std::string reason = objection(recipe, spec, target); !reason.empty()) {
        fail(ErrorKind::unsupported, "no kernel for ", target.name, " takes '", spec.problem.text(),
             "': ", reason);
    }
    generators::check_tile(
        recipe.tile_x * recipe.tile_u * (spec.pass == Pass::forward ? recipe.tile_v : recipe.tile_c), target);
}

}  // namespace saltern::correlation
