#include "runtime/convolution/grid/launcher.h"

#include <numeric>

#include "runtime/convolution/grid/multiplier.h"
#include "runtime/convolution/logical_axes.h"
#include "runtime/core/copy.h"
#include "runtime/core/staging.h"

namespace saltern::convolution::grid {
namespace {

using namespace detail;

/// [G, N, C, z, y, x]
template <typename Pointer>
BasicView<Pointer> by_groups(const Spec& spec, const BasicView<Pointer>& image, int64_t groups) {
    return swap_axes(split_axis(channels_first(image, spec.layout), 1, groups), 0, 1);
}

/// Channels last are read a memory sector at a time. Taps come next, since those are dense in the weights.
constexpr int64_t sector_channels = 8;

Order order_of_image(const Spec& spec, const Matrices& matrices, bool is_direct) {
    const bool channels_last = spec.layout == Layout::nhwc;
    const bool has_taps = matrices.terms() > matrices.term_channels;
    return {.inner_columns = channels_last ? matrices.column_channels : 1,
            .inner_terms = channels_last ? std::gcd(matrices.term_channels, sector_channels) : 1,
            .left_along_terms = channels_last,
            .right_along_terms = spec.role() == Role::gather || has_taps,
            .target_along_columns = channels_last || matrices.axes[0].columns >= sector_channels,
            .groups_first = is_direct && channels_last,
            .target_axes = channels_last ? std::array{1, 3, 4, 5, 0, 2} : std::array{1, 0, 2, 3, 4, 5}};
}

Order order_of_weights(const Spec& spec, const Matrices& matrices, bool is_direct) {
    const bool channels_last = spec.layout == Layout::nhwc;
    return {.inner_rows = channels_last ? std::gcd(matrices.row_channels, sector_channels) : 1,
            .left_along_terms = !channels_last,
            .right_along_terms = !channels_last,
            .groups_first = is_direct && channels_last,
            .parts_first = is_direct && !channels_last,
            .target_axes = {0, 2, 1, 3, 4, 5}};
}

Multiplier multiplier_for(const Setup<Variant>& setup, const Split& split) {
    const Matrices matrices(setup.spec, split.folded_axes);
    const auto order_of = setup.spec.role() == Role::weights ? order_of_weights : order_of_image;
    return {setup,
            setup.variant,
            product_kernel,
            matrices,
            order_of(setup.spec, matrices, setup.variant.method == Method::direct),
            split.parts};
}

Multiplier channel_summer_for(const Setup<Variant>& setup) {
    const Variant direct = {.method = Method::direct, .parts = setup.variant.parts};
    const Matrices matrices = Matrices::of_channel_sums(setup.spec);
    return {setup,
            direct,
            channel_sums_kernel,
            matrices,
            order_of_weights(setup.spec, matrices, true),
            cheapest_split(direct, matrices, setup.multiprocessors).parts};
}

class GridLauncher final : public Launcher {
public:
    explicit GridLauncher(const Setup<Variant>& setup)
        : spec_(setup.spec),
          row_(setup.row),
          split_(cheapest_split(setup.variant, spec_, setup.multiprocessors)),
          multiplier_(multiplier_for(setup, split_)) {
        if (spec_.role() == Role::weights && spec_.bias) {
            channel_summer_ = channel_summer_for(setup);
        }
    }

    [[nodiscard]] std::string method() const override {
        const auto has_stride = [](const Axis& axis) { return axis.stride > 1; };
        const bool is_folded =
            std::ranges::any_of(std::span(spec_.axes).last(split_.folded_axes), has_stride);
        return concat(is_folded ? "folded" : "phases",
                      split_.parts > 1 ? concat(", ", split_.parts, " parts") : "");
    }

    [[nodiscard]] size_t scratch_bytes() const override { return 0; }

    [[nodiscard]] Packing packing() const override {
        return {spec_.weights_shape(),
                concat(spec_.problem.name(), " weights of ", spec_.weights_shape(), " as they are, in ",
                       name_of(spec_.type)),
                true};
    }

    void pack(Run& run, const ConstView& weights, const View& packed) const override {
        copy_tensor(run, row_, weights, packed);
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        Staging staging(run, row_, {.type = spec_.type, .any_strides = true});
        spec_.role() == Role::weights ? of_weights(run, staging, inputs, outputs)
                                      : of_image(run, staging, inputs, outputs[0]);
        staging.write_back();
    }

private:
    void of_image(Run& run, Staging& staging, std::span<const ConstView> inputs, const View& output) const {
        const auto image = [&](const auto& view) { return by_groups(spec_, view, spec_.groups); };
        const ConstView weights = as_weights(spec_, staging.read(inputs[1]));
        Operands operands = {.left = image(staging.read(inputs[0])),
                             .right = spec_.role() == Role::scatter ? swap_axes(weights, 1, 2) : weights,
                             .target = image(staging.write(output))};
        if (spec_.sum != 0) {
            operands.addend = image(staging.read(inputs[spec_.bias ? 3 : 2]));
        }
        multiplier_.run(run, operands, post_ops_of(spec_, staging, inputs));
    }

    void of_weights(Run& run, Staging& staging, std::span<const ConstView> inputs,
                    std::span<const View> outputs) const {
        const auto by_channels = [&](const ConstView& image, int64_t groups) {
            return swap_axes(by_groups(spec_, image, groups), 1, 2);
        };
        const ConstView grad = staging.read(inputs[0]);
        const ConstView x = staging.read(inputs[1]);
        multiplier_.run(run,
                        {.left = by_channels(spec_.transposed ? grad : x, spec_.groups),
                         .right = by_channels(spec_.transposed ? x : grad, spec_.groups),
                         .target = swap_axes(as_weights(spec_, staging.write(outputs[0])), 1, 2)},
                        {.scale = spec_.scale});
        if (channel_summer_) {
            const ConstView channels = by_channels(grad, spec_.out_channels());
            channel_summer_->run(run,
                                 {channels, channels, with_rank(staging.write(outputs[1]), join_rank, 1)},
                                 {.scale = spec_.scale});
        }
    }

    Spec spec_;
    Implementation row_;
    Split split_;
    Multiplier multiplier_;
    std::optional<Multiplier> channel_summer_;
};

}  // namespace

std::unique_ptr<const Launcher> make_launcher(const Setup<Variant>& setup) {
    return std::make_unique<GridLauncher>(setup);
}

}  // namespace saltern::convolution::grid
