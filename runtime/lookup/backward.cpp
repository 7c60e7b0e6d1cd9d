// Both gradients. Pieces add to the same gradient of b's pyramid, so they take turns, and the threads work on
// each one together.

#include "runtime/core/pieces.h"
#include "runtime/core/scratch.h"
#include "runtime/lookup/launcher.h"

namespace saltern::lookup {
namespace {

using namespace detail;

class BackwardLauncher final : public WindowsLauncher {
public:
    explicit BackwardLauncher(const Setup<Variant>& setup)
        : WindowsLauncher(setup, setup.on_cpu() ? int64_t{setup.threads} << 18 : int64_t{1} << 25) {}

    [[nodiscard]] size_t scratch_bytes() const override {
        return (2 * pyramid_of(pieces_.images.count).elements() + piece_elements()) * sizeof(float);
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        for_each_range(pieces_.images, [&](const Range& images) {
            const Pyramid pyramid = pyramid_of(images.count);
            const Scratch b(run, {pyramid.elements()});
            const Scratch grad_b(run, {pyramid.elements()});
            pyramid.build(run, slice(spec_.as_image(inputs[2]), 0, images), b.view());
            windows_.fill(run, grad_b.view(), 0);
            for_each_piece(
                std::array{pieces_.rows, pieces_.columns}, [&](const std::array<Range, 2>& ranges) {
                    const Piece piece = {images, ranges[0], ranges[1]};
                    const Sight sight(*this, run, piece, spec_.as_image(inputs[3]));
                    Staging staging(run, row_);
                    const ConstView a =
                        with_rank(arrangement_.read(staging, piece.of(spec_.as_image(inputs[1]))), 5, 1);
                    const View grad_a =
                        with_rank(arrangement_.write(staging, piece.of(spec_.as_image(outputs[0]))), 5, 1);
                    for (int64_t level = 0; level < spec_.levels; ++level) {
                        find_cells(run, sight, level,
                                   at_index(piece.of(spec_.by_samples(inputs[0])), 1, level));
                        windows_.blend(run, sight.origins(), sight.cells(), pyramid.level(b.view(), level),
                                       grad_a, level > 0);
                        windows_.spread(run, sight.origins(), sight.cells(), a,
                                        pyramid.level(grad_b.view(), level));
                    }
                    staging.write_back();
                });
            pyramid.collapse(run, grad_b.view(), slice(spec_.as_image(outputs[1]), 0, images));
        });
    }

private:
    /// The gradients of one level's dot products, from those of its samples.
    void find_cells(Run& run, const Sight& sight, int64_t level, const ConstView& grad) const {
        Staging staging(run, row_);
        call_kernel(run, row_, to_cells_kernel,
                    {.gain = spec_.gain(),
                     .aim = sight.aim_at(level),
                     .source = staging.read(grad),
                     .result = sight.cells()});
    }
};

}  // namespace

std::unique_ptr<const Launcher> backward_launcher(const Setup<Variant>& setup) {
    return std::make_unique<BackwardLauncher>(setup);
}

}  // namespace saltern::lookup
