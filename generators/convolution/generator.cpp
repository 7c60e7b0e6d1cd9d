// The passes of deconvolution, convolution and Winograd's operators.

#include "generators/common/family_main.h"
#include "generators/convolution/definition.h"
#include "generators/convolution/generators.h"
#include "generators/convolution/search_space.h"
#include "schedules/convolution.h"

namespace saltern::convolution {
namespace {

using namespace generators;

bool is_winograd_grid(const NamedVariant<Variant>& named) {
    return named.variant.is_grid() && named.variant.winograd_tile > no_tile;
}

Variants convolution_variants(const TargetInfo& target) {
    Variants plain = variants(target);
    std::erase_if(plain, is_winograd_grid);
    return plain;
}

/// Winograd's product is the same sweep, so the same tiles suit it.
Variants winograd_variants(const TargetInfo& target) {
    Variants rows;
    for (NamedVariant<Variant> named : variants(target)) {
        if (named.variant.method == Method::product) {
            named.variant.method = Method::winograd;
        }
        if (named.variant.method == Method::winograd || is_winograd_grid(named)) {
            rows.push_back(named);
        }
    }
    return rows;
}

Variants one_for_each_tile(const TargetInfo& target) {
    Variants transforms;
    for (const int tile : tile_sizes) {
        transforms.push_back({detail::concat("tile-", tile), winograd::transform_variant(tile, target)});
    }
    return transforms;
}

std::vector<KernelSource> convolution_kernels(const Request& request) {
    return request.variant.is_grid() ? grid::row_kernels(request) : row_kernels(request);
}

Definition definition(const Spec& spec, const Operands& operands) {
    if (spec.stage != WinogradStage::whole) {
        return winograd::stage_definition(spec.formula(), operands, spec.stage);
    }
    return spec.role() == Role::weights ? weights_definition(spec.formula(), operands, spec.transposed)
                                        : image_definition(spec.formula(), operands, spec.role());
}

}  // namespace
}  // namespace saltern::convolution

int main(int argc, char** argv) {
    using namespace saltern::convolution;
    constexpr std::string_view transforms = "convolution_winograd";
    return run_generator(
        argc, argv,
        Family<Variant>{
            .passes = {{"convolution", convolution_variants, convolution_kernels},
                       {"winograd", winograd_variants, convolution_kernels, {"convolution", transforms}},
                       {"winograd_input", one_for_each_tile, winograd::input_kernels, {transforms}},
                       {"winograd_filter", one_for_each_tile, winograd::filter_kernels, {transforms}},
                       {"winograd_output", one_for_each_tile, winograd::output_kernels, {transforms}}},
            .definition = definition,
            .search_space = search_space(),
            .own_loop_nest = [](const Variant& variant) {
                return variant.is_grid() ? "convolution_grid" : nullptr;
            }});
}
