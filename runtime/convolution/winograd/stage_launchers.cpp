#include "runtime/convolution/packing.h"
#include "runtime/convolution/winograd/blocks.h"
#include "runtime/convolution/winograd/launchers.h"
#include "runtime/core/pieces.h"
#include "runtime/core/staging.h"

namespace saltern::convolution::winograd {
namespace {

using namespace detail;

/// Runs the input or the output transform. Their kernels have channels innermost, whereas V and
/// M have tiles innermost.
class ImageTransformLauncher final : public Launcher {
public:
    explicit ImageTransformLauncher(const Setup<Variant>& setup)
        : transforms_(setup, setup.spec.tile),
          channels_(setup.spec.stage == WinogradStage::input ? setup.spec.in_channels()
                                                             : setup.spec.out_channels()),
          blocks_(setup, transforms_, transforms_.widened(channels_)) {}

    [[nodiscard]] std::string objection() const override { return blocks_.objection(); }
    [[nodiscard]] size_t scratch_bytes() const override { return blocks_.scratch_bytes(); }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        const int64_t widened = transforms_.widened(channels_);
        const Scratch vectors(run, {2, widened});
        transforms_.gather_vectors(run, inputs.subspan(1), vectors.view());
        blocks_.for_each(run, [&](const Range& tiles) {
            const Domain domain(run, transforms_.tile(), tiles.count, widened);
            const View transposed = move_axis(slice(domain.view(), 2, {0, channels_}), 1, 2);
            if (transforms_.spec().stage == WinogradStage::input) {
                transforms_.input(run, inputs[0], tiles, domain.view());
                transforms_.copy(run, transposed, slice(outputs[0], 2, tiles));
            } else {
                transforms_.copy(run, slice(inputs[0], 2, tiles), transposed);
                transforms_.output(run, domain.view(), vectors.view(), tiles, outputs[0]);
            }
        });
    }

private:
    Transforms transforms_;
    int64_t channels_;
    Blocks blocks_;
};

class FilterLauncher final : public Launcher {
public:
    explicit FilterLauncher(const Setup<Variant>& setup)
        : transforms_(setup, setup.spec.tile),
          filters_(setup.spec.out_channels() * setup.spec.in_channels()),
          threads_(setup.threads) {}

    [[nodiscard]] size_t scratch_bytes() const override {
        return (9 + points_of(transforms_.tile())) * transforms_.widened(filters_) * sizeof(float) +
               threads_ * task_scratch_bytes;
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        const View& u = outputs[0];
        const int64_t widened = transforms_.widened(filters_);
        const auto as_filters = [&](const View& flat) {
            const int last = flat.shape.rank() - 1;
            return split_axis(slice(flat, last, {0, filters_}), last, u.shape[1]);
        };
        const Scratch taps(run, {3, 3, widened});
        transforms_.copy(run, move_axis(move_axis(inputs[0], 3, 0), 3, 0), as_filters(taps.view()));
        if (u.type == DataType::f32 && dense(u) && widened == filters_) {
            transforms_.filter(run, taps.view(), reshaped(u, {u.shape[0], filters_}));
            return;
        }
        const Scratch points(run, {u.shape[0], widened});
        transforms_.filter(run, taps.view(), points.view());
        transforms_.copy(run, as_filters(points.view()), u);
    }

private:
    Transforms transforms_;
    int64_t filters_;
    int threads_;
};

/// A sweep whose pixels are U's rows, and whose weights are a range of V's tiles.
class ProductLauncher final : public Launcher {
public:
    ProductLauncher(const Setup<Variant>& setup, const Spec& spec)
        : setup_(
              {between_transforms(spec, spec.tile), setup.variant, setup.row, setup.target, setup.threads}),
          per_tile_(points_of(spec.tile) * (spec.in_channels() + spec.out_channels() + 1)),
          filter_elements_(points_of(spec.tile) * spec.in_channels() * spec.out_channels()),
          tiles_(round_up(even_part(setup_.gemm.columns, setup_.piece_budget(filter_elements_) / per_tile_),
                          setup_.gemm.width)) {}

    [[nodiscard]] std::string objection() const override {
        return tiles_ > max_extent / per_tile_ ? concat("a panel of its tiles is more than the ", max_extent,
                                                        " elements that a kernel can index")
                                               : "";
    }

    [[nodiscard]] size_t scratch_bytes() const override {
        const int64_t elements = tiles_ * per_tile_ + filter_elements_;
        return elements * sizeof(float) + setup_.threads * task_scratch_bytes;
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        const Kernels kernels(run, setup_);
        Staging whole(run, setup_.row);
        const ConstView u = whole.read(inputs[0]);
        const Scratch zeros(run, {setup_.gemm.groups * tiles_});
        kernels.zero(zeros.view());
        for_each_range({inputs[1].shape[2], tiles_}, [&](const Range& tiles) {
            const ConstView v = slice(inputs[1], 2, tiles);
            const Scratch panels(run, panels_shape(v.shape, setup_.gemm.width));
            copy_to_panels(kernels, v, panels.view());
            Staging part(run, setup_.row);
            const View m = part.write(slice(outputs[0], 2, tiles));
            const Dims& steps = panels.view().strides;
            kernels.multiply({.pixels = {loop_of(u.shape[1], u.strides[1], 0, m.strides[1])},
                              .terms = {Loop{u.shape[2], {.source = 1, .weights = steps[2]}}},
                              .groups = {u.shape[0], {u.strides[0], steps[0], m.strides[0]}},
                              .columns = tiles.count,
                              .panel_step = steps[1]},
                             {u, panels.view(), m}, {zeros.view()}, u.shape[2]);
            part.write_back();
        });
    }

private:
    SweepSetup setup_;
    int64_t per_tile_;
    int64_t filter_elements_;
    int64_t tiles_;  // How many tiles are multiplied at a time.
};

}  // namespace

std::unique_ptr<const Launcher> stage_launcher(const Setup<Variant>& setup) {
    switch (setup.spec.stage) {
    case WinogradStage::filter:
        return std::make_unique<FilterLauncher>(setup);
    case WinogradStage::product:
        return std::make_unique<ProductLauncher>(setup, setup.spec);
    default:
        return std::make_unique<ImageTransformLauncher>(setup);
    }
}

}  // namespace saltern::convolution::winograd
