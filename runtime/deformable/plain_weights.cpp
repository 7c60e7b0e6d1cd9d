// The forward pass on a CPU, for weights that would take longer to pack than to use. The pixels are the
// vectors' lanes instead, so it is the columns that are transposed.

#include "runtime/core/copy.h"
#include "runtime/deformable/columns.h"

namespace saltern::deformable {
namespace {

using namespace detail;

class PlainWeightsLauncher final : public ColumnsLauncher {
public:
    explicit PlainWeightsLauncher(const Setup<Variant>& setup)
        : ColumnsLauncher(setup, int64_t{setup.variant.piece_kb} * 256, most_pixels) {}

    [[nodiscard]] bool beats_packing() const {
        // To transpose a number takes about as long as this many multiply-adds in vectors.
        constexpr int64_t to_transpose = 80;
        const int64_t pixels = pieces_.most_pixels();
        return pieces_.count() == 1 && pixels <= most_pixels &&
               spec_.out_channels * lanes_for(pixels) <= sampling::most_indexed &&
               spec_.taps() * spec_.in_channels * lanes_for(pixels) <= sampling::most_indexed &&
               lanes_for(pixels) + to_transpose * pixels * spec_.groups / spec_.out_channels <
                   pixels + to_transpose;
    }

    [[nodiscard]] Packing packing() const override { return {.shape = {}, .format = {}, .is_plain = true}; }

    [[nodiscard]] size_t scratch_bytes() const override {
        const int64_t planes = spec_.taps() * spec_.in_channels + spec_.out_channels;
        return (bordered_elements(spec_.batch) + piece_elements() +
                planes * lanes_for(pieces_.most_pixels())) *
               sizeof(float);
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        const Piece piece = pieces_.at(0);
        const int64_t pixels = pieces_.most_pixels();
        Staging staging(run, row_, {.joined = KernelNeeds::Joined::all});
        const View planes = staging.scratch({spec_.in_channels, spec_.taps(), lanes_for(pixels)});
        const View sums = staging.scratch({spec_.out_channels, lanes_for(pixels)});
        const auto by_images = [&](const View& view) {
            const int last = view.shape.rank() - 1;
            return move_axis(split_axis(slice(view, last, {0, pixels}), last, spec_.batch), last, 0);
        };

        const Bordered bordered(*this, run, spec_.batch);
        copy_tensor(run, row_, in_offset_groups(spec_.as_image(inputs[0])),
                    windows_.interior(bordered.view()));
        const Samples samples(*this, run, piece, deformations(inputs[1], inputs.back()));
        const Columns columns(*this, run, piece);
        windows_.blend(run, samples.origins(), samples.cells(), bordered.view(),
                       columns.in_groups(spec_.offset_groups));
        windows_.fill(run, planes, 0);
        copy_tensor(run, row_, move_axis(without_axis(columns.in_groups(1), 1), 3, 1), by_images(planes));

        const int64_t terms = spec_.taps() * spec_.in_channels / spec_.groups;
        const int64_t group_outputs = spec_.out_channels / spec_.groups;
        const ConstView weights =
            reshaped(staging.read(inputs[2]), {1, spec_.groups, 1, 1, group_outputs, terms});
        if (spec_.bias) {
            copy_tensor(run, row_, with_axis(inputs[3], 1, sums.shape[1], 0), sums);
        }
        const View result = reshaped(sums, {1, spec_.groups, 1, group_outputs, sums.shape[1]});
        multiplier_.multiply(run, {.left = swap_axes(weights, 4, 5),
                                   .right = reshaped(planes, {1, spec_.groups, 1, 1, terms, sums.shape[1]}),
                                   .addend = spec_.bias ? std::optional<ConstView>(result) : std::nullopt,
                                   .result = result});
        copy_tensor(run, row_, split_axis(by_images(sums), 2, spec_.output.height),
                    spec_.as_image(outputs[0]));
    }

private:
    static constexpr int64_t most_pixels = 128;

    [[nodiscard]] int64_t lanes_for(int64_t pixels) const {
        return round_up(pixels, multiplier_.tile_width());
    }
};

}  // namespace

std::unique_ptr<const Launcher> plain_weights_launcher(const Setup<Variant>& setup) {
    auto launcher = std::make_unique<PlainWeightsLauncher>(setup);
    return setup.on_cpu() && launcher->objection().empty() && launcher->beats_packing() ? std::move(launcher)
                                                                                        : nullptr;
}

}  // namespace saltern::deformable
