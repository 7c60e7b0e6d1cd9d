// The passes of deconvolution, convolution and Winograd's operators.

#include "generators/common/family_main.h"
#include "generators/convolution/definition.h"
#include "generators/convolution/generators.h"
#include "generators/convolution/search_space.h"
#include "schedules/convolution.h"

namespace saltern::convolution {
namespace {

using namespace generators;

/// Winograd's product is the same sweep, so the same tiles suit it.
Variants winograd_variants(const TargetInfo& target) {
    Variants products = variants(target);
    std::erase_if(products, [](const auto& named) { return named.variant.method != Method::product; });
    for (auto& [name, variant] : products) {
        variant.method = Method::winograd;
    }
    return products;
}

Variants one_for_each_tile(const TargetInfo& target) {
    Variants transforms;
    for (const int tile : tile_sizes) {
        transforms.push_back({detail::concat("tile-", tile), winograd::transform_variant(tile, target)});
    }
    return transforms;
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
            .passes = {{"convolution", variants, row_kernels},
                       {"winograd", winograd_variants, row_kernels, {"convolution", transforms}},
                       {"winograd_input", one_for_each_tile, winograd::input_kernels, {transforms}},
                       {"winograd_filter", one_for_each_tile, winograd::filter_kernels, {transforms}},
                       {"winograd_output", one_for_each_tile, winograd::output_kernels, {transforms}}},
            .definition = definition,
            .search_space = search_space()});
}
