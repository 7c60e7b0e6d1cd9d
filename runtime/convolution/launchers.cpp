#include "runtime/convolution/launchers.h"

#include <algorithm>
#include <map>

#include "runtime/convolution/grid/launcher.h"
#include "runtime/convolution/image_launcher.h"
#include "runtime/convolution/weights_launcher.h"
#include "runtime/convolution/winograd/launchers.h"
#include "runtime/convolution/winograd/tile_choice.h"
#include "runtime/core/process.h"

namespace saltern::convolution {
namespace {

using namespace detail;

/// The best tile depends on the batch and on the image's size, but plans that differ only in those must be
/// able to share packed weights. So a plan keeps a launcher for each tile that such another might choose.
class ChosenTile final : public Launcher {
public:
    ChosenTile(const SweepSetup& setup, const Spec& spec)
        : for_plain_weights_(
              winograd::tile_for(setup.variant, spec, *setup.target, winograd::Weights::plain)) {
        const std::vector<int> tiles = winograd::tiles_by_cost(setup.variant, spec, *setup.target);
        chosen_ = tiles.front();
        for (const int tile : tiles) {
            if (const ImageLauncher& launcher = launchers_.try_emplace(tile, setup, tile).first->second;
                launcher.objection().empty()) {
                readers_.push_back({launcher.packing().format, &launcher});
            }
        }
    }

    [[nodiscard]] std::string objection() const override {
        const std::string reason = chosen().objection();
        return reason.empty() ? for_plain_weights().objection() : reason;
    }
    [[nodiscard]] std::string method() const override { return chosen().method(); }
    [[nodiscard]] size_t scratch_bytes() const override {
        size_t most = 0;
        for (const Reader& reader : readers_) {
            most = std::max(most, reader.launcher->scratch_bytes());
        }
        return most;
    }
    [[nodiscard]] Packing packing() const override { return chosen().packing(); }
    [[nodiscard]] const Launcher& for_plain_weights() const override {
        return launchers_.at(for_plain_weights_);
    }

    [[nodiscard]] const Launcher* reader_of(std::string_view format) const override {
        // Every format starts with the plain sum's, so that can read them all.
        for (const auto& [its_format, launcher] : readers_) {
            if (format == its_format ||
                (format.starts_with(its_format) && format.substr(its_format.size()).starts_with(" and "))) {
                return launcher;
            }
        }
        return nullptr;
    }

    [[nodiscard]] const Launcher* packer_within(size_t bytes) const override {
        const auto found = std::ranges::find_if(
            readers_, [&](const Reader& reader) { return reader.launcher->packer_within(bytes) != nullptr; });
        return found != readers_.end() ? found->launcher : nullptr;
    }

    void pack(Run& run, const ConstView& weights, const View& packed) const override {
        chosen().pack(run, weights, packed);
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        chosen().launch(run, inputs, outputs);
    }

private:
    struct Reader {
        std::string format;
        const Launcher* launcher;
    };

    [[nodiscard]] const Launcher& chosen() const { return launchers_.at(chosen_); }

    std::map<int, ImageLauncher> launchers_;  // By tile.
    int chosen_ = no_tile;
    int for_plain_weights_;
    std::vector<Reader> readers_;  // The fastest comes first.
};

/// A row for one problem has the size that was measured for it.
Setup<Variant> for_this_cache(Setup<Variant> setup) {
    if (setup.row.problem.empty()) {
        setup.variant.cache_kb = setup.variant.cache_kb * level_2_cache_kb() / 1024;
    }
    return setup;
}

}  // namespace

std::unique_ptr<const Launcher> make_launcher(const Setup<Variant>& setup) {
    if (setup.spec.stage != WinogradStage::whole) {
        return winograd::stage_launcher(for_this_cache(setup));
    }
    if (setup.variant.is_grid()) {
        return setup.spec.tile == no_tile ? grid::make_launcher(setup) : grid::winograd_launcher(setup);
    }
    const SweepSetup sweeps(for_this_cache(setup));
    if (setup.spec.role() == Role::weights) {
        return std::make_unique<WeightsLauncher>(
            sweeps, winograd::tile_for(sweeps.variant, setup.spec, *setup.target));
    }
    return std::make_unique<ChosenTile>(sweeps, setup.spec);
}

}  // namespace saltern::convolution
