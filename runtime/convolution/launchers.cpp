#include "runtime/convolution/launchers.h"

#include "runtime/convolution/image_launcher.h"
#include "runtime/convolution/weights_launcher.h"
#include "runtime/convolution/winograd/launchers.h"

namespace saltern::convolution {

std::unique_ptr<const detail::Launcher> make_launcher(const detail::Setup<Variant>& setup) {
    const Spec& spec = setup.spec;
    if (spec.stage != WinogradStage::whole) {
        return winograd::stage_launcher(setup);
    }
    if (setup.variant.method == Method::winograd) {
        if (const int tile = winograd::tile_for(setup.variant, spec, *setup.target); tile != no_tile) {
            return winograd::fused_launcher(setup, tile);
        }
    }
    if (spec.role() == Role::weights) {
        return std::make_unique<WeightsLauncher>(SweepSetup(setup));
    }
    return std::make_unique<ImageLauncher>(SweepSetup(setup));
}

}  // namespace saltern::convolution
