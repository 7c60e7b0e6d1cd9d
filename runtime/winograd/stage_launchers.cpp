#include "runtime/convolution/packing.h"
#include "runtime/repack/staging.h"
#include "runtime/winograd/blocks.h"
#include "runtime/winograd/launchers.h"

namespace saltern::winograd {
namespace {

using namespace detail;

/// The input's transform and the output's. Their kernels have channels innermost, and V and M have tiles.
class ImageTransformLauncher final : public Launcher {
public:
    ImageTransformLauncher(const Spec& spec, const Implementation& row, int threads)
        : transforms_(spec, row, spec.tile),
          channels_(spec.stage == Stage::input ? spec.in_channels() : spec.out_channels()),
          blocks_(transforms_, row, transforms_.widened(channels_), threads) {}

    [[nodiscard]] std::string objection() const override { return blocks_.objection(); }
    [[nodiscard]] size_t scratch_bytes() const override { return blocks_.scratch_bytes(); }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        const int64_t widened = transforms_.widened(channels_);
        const Scratch vectors(run, {2, widened});
        transforms_.gather_vectors(run, inputs.subspan(1), vectors.view());
        blocks_.for_each(run, [&](const Range& tiles) {
            const Domain domain(run, transforms_.tile(), tiles.count, widened);
            const View transposed = move_axis(slice(domain.view(), 2, {0, channels_}), 1, 2);
            if (transforms_.spec().stage == Stage::input) {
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
    FilterLauncher(const Spec& spec, const Implementation& row, int threads)
        : transforms_(spec, row, spec.tile),
          filters_(spec.out_channels() * spec.in_channels()),
          threads_(threads),
          autoscheduled_(row.origin != "manual") {}

    [[nodiscard]] size_t scratch_bytes() const override {
        const int64_t copies = autoscheduled_ ? 4 : 1;
        return copies * (9 + points_of(transforms_.tile())) * transforms_.widened(filters_) * sizeof(float) +
               threads_ * convolution::task_scratch_bytes;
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
    bool autoscheduled_;
};

/// A sweep whose pixels are U's rows, and whose weights are a range of V's tiles.
class ProductLauncher final : public Launcher {
public:
    ProductLauncher(const Spec& spec, const Implementation& row, int threads)
        : setting_(swept(spec, spec.tile), row, parse_recipe(row.recipe).sweep, threads),
          per_tile_(points_of(spec.tile) * (spec.in_channels() + spec.out_channels() + 1)),
          filter_elements_(points_of(spec.tile) * spec.in_channels() * spec.out_channels()),
          tiles_(
              round_up(even_part(setting_.route.columns, setting_.piece_budget(filter_elements_) / per_tile_),
                       setting_.route.width)) {}

    [[nodiscard]] std::string objection() const override {
        return tiles_ > max_extent / per_tile_ ? concat("a panel of its tiles is more than the ", max_extent,
                                                        " elements that a kernel can index")
                                               : "";
    }

    [[nodiscard]] size_t scratch_bytes() const override {
        const bool autoscheduled = setting_.recipe.method == convolution::Method::direct;
        const int64_t elements = (autoscheduled ? 5 : 1) * tiles_ * per_tile_ + filter_elements_ +
                                 (autoscheduled ? setting_.threads << 19 : 0);
        return elements * sizeof(float) + setting_.threads * convolution::task_scratch_bytes;
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        const convolution::Toolbox tools(run, setting_);
        Staging whole(run, *setting_.row.repack);
        const ConstView u = whole.read(inputs[0]);
        const Scratch zeros(run, {setting_.route.groups * tiles_});
        tools.zero(zeros.view());
        for_each_range(inputs[1].shape[2], tiles_, 1, [&](const Range& tiles) {
            const ConstView v = slice(inputs[1], 2, tiles);
            const Scratch panels(run, convolution::panels_shape(v.shape, setting_.route.width));
            convolution::copy_to_panels(tools, v, panels.view());
            Staging part(run, *setting_.row.repack);
            const View m = part.write(slice(outputs[0], 2, tiles));
            const Dims& steps = panels.view().strides;
            tools.multiply({.pixels = {convolution::loop_of(u.shape[1], u.strides[1], 0, m.strides[1])},
                            .terms = {convolution::Loop{u.shape[2], 1, steps[2]}},
                            .groups = {u.shape[0], u.strides[0], steps[0], m.strides[0]},
                            .columns = tiles.count,
                            .panel_step = steps[1]},
                           {u, panels.view(), m}, {zeros.view()}, u.shape[2]);
            part.write_back(m, slice(outputs[0], 2, tiles));
        });
    }

private:
    convolution::Setting setting_;
    int64_t per_tile_;
    int64_t filter_elements_;
    int64_t tiles_;  // At a time.
};

}  // namespace

std::unique_ptr<const Launcher> stage_launcher(const Spec& spec, const Implementation& row, int threads) {
    switch (spec.stage) {
    case Stage::filter:
        return std::make_unique<FilterLauncher>(spec, row, threads);
    case Stage::product:
        return std::make_unique<ProductLauncher>(spec, row, threads);
    default:
        return std::make_unique<ImageTransformLauncher>(spec, row, threads);
    }
}

}  // namespace saltern::winograd
