#include "runtime/convolution/grid/launcher.h"
#include "runtime/convolution/grid/multiplier.h"
#include "runtime/convolution/winograd/tiled_image.h"
#include "runtime/core/scratch.h"
#include "runtime/core/staging.h"

namespace saltern::convolution::grid {
namespace {

using namespace detail;

/// The transformed tensors are f32, and their product has no post-ops.
Multiplier multiplier_of_points(Setup<Variant> setup, bool channels_last) {
    const Matrices matrices = Matrices::of_points(setup.spec, setup.variant.winograd_tile);
    setup.spec.type = DataType::f32;
    setup.spec.activation = {};
    const Order order = {
        .left_along_terms = true, .right_along_terms = channels_last, .target_along_columns = !channels_last};
    return {setup, setup.variant, points_product_kernel, matrices, order, 1};
}

class WinogradLauncher final : public Launcher {
public:
    explicit WinogradLauncher(const Setup<Variant>& setup)
        : spec_(setup.spec),
          row_(setup.row),
          tile_(setup.variant.winograd_tile),
          tiles_(spec_.grid(tile_)),
          channels_last_(spec_.layout == Layout::nhwc),
          multiplier_(multiplier_of_points(setup, channels_last_)) {}

    [[nodiscard]] std::string method() const override {
        return winograd::name_of(winograd::tile_shape(tile_));
    }
    [[nodiscard]] size_t scratch_bytes() const override { return 0; }

    /// [i, j, output channels and then input channels]
    [[nodiscard]] Packing packing() const override {
        return {points_shape(spec_.out_channels() * spec_.in_channels()),
                concat(spec_.problem.name(), " weights of ", spec_.weights_shape(), " as the points of ",
                       method())};
    }

    void pack(Run& run, const ConstView& weights, const View& packed) const override {
        Staging staging(run, row_, {.type = spec_.type, .any_strides = true});
        const ConstView taps = staging.read(weights);
        const BasicTiles<int64_t> filters = tiles_of(taps, {spec_.out_channels(), 1, 1}, true);
        call_kernel(run, row_, slot_of(filter_kernel),
                    {.tiles = filters, .is_bf16 = is_bf16(), .image = strided<4>(taps), .points = packed});
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        Staging staging(run, row_, {.type = spec_.type, .any_strides = true});
        const auto image = [&](const auto& view) {
            return without_axis(channels_first(view, spec_.layout), 2);
        };
        const ConstView x = image(staging.read(inputs[0]));
        const View y = image(staging.write(outputs[0]));
        const PostOps post_ops = post_ops_of(spec_, staging, inputs);
        {
            const Scratch source(run, points_shape(tiles_.elements() * spec_.in_channels()));
            const Scratch products(run, points_shape(tiles_.elements() * spec_.out_channels()));
            BasicTiles<int64_t> patches = tiles_of(x, tiles_, channels_last_);
            patches.top = -spec_.axes[1].pad;
            patches.left = -spec_.axes[2].pad;
            call_kernel(
                run, row_, slot_of(input_kernel),
                {.tiles = patches, .is_bf16 = is_bf16(), .image = strided<4>(x), .points = source.view()});
            multiplier_.run(run,
                            {.left = as_matrices(inputs[1], spec_.out_channels(), spec_.in_channels()),
                             .right = swap_axes(by_channels(source.view(), spec_.in_channels()), 1, 2),
                             .target = by_channels(products.view(), spec_.out_channels())},
                            {});
            call_kernel(run, row_, slot_of(output_kernel),
                        {.tiles = tiles_of(y, tiles_, channels_last_),
                         .is_bf16 = is_bf16(),
                         .post_ops = post_ops.arguments(x),
                         .points = products.view(),
                         .image = strided<4>(y)});
        }
        staging.write_back();
    }

private:
    template <template <typename Side> class Arguments>
    [[nodiscard]] KernelSlot<Arguments> slot_of(KernelWidths<Arguments> kernel) const {
        return kernel.slot(spec_.type, !row_.problem.empty());
    }

    [[nodiscard]] bool is_bf16() const { return spec_.type == DataType::bf16; }
    [[nodiscard]] Dims points_shape(int64_t threads) const {
        return {alpha_of(tile_), alpha_of(tile_), threads};
    }

    /// `tiles` counts them along the batch, y and x.
    static BasicTiles<int64_t> tiles_of(const ConstView& image, const Dims& tiles, bool channels_last) {
        return {.inner_channels = divisor_of(channels_last ? image.shape[1] : 1),
                .along_x = divisor_of(tiles[2]),
                .along_y = divisor_of(tiles[1]),
                .images = divisor_of(tiles[0]),
                .count = tiles.elements() * image.shape[1],
                .left = 0,
                .top = 0,
                .width = image.shape[3],
                .height = image.shape[2]};
    }

    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> as_matrices(const BasicView<Pointer>& points, int64_t rows,
                                                 int64_t columns) const {
        return reshaped(points, {points_of(tile_), rows, columns, 1, 1, 1});
    }

    /// [points, channels, tiles, 1, 1, 1]
    [[nodiscard]] View by_channels(const View& points, int64_t channels) const {
        return channels_last_ ? swap_axes(as_matrices(points, tiles_.elements(), channels), 1, 2)
                              : as_matrices(points, channels, tiles_.elements());
    }

    Spec spec_;
    Implementation row_;
    int tile_;
    Dims tiles_;
    bool channels_last_;
    Multiplier multiplier_;
};

}  // namespace

std::unique_ptr<const Launcher> winograd_launcher(const Setup<Variant>& setup) {
    return std::make_unique<WinogradLauncher>(setup);
}

}  // namespace saltern::convolution::grid
