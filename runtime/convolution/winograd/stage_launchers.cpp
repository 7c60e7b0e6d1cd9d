#include "runtime/convolution/images.h"
#include "runtime/convolution/packing.h"
#include "runtime/convolution/winograd/launchers.h"
#include "runtime/convolution/winograd/tile_choice.h"
#include "runtime/convolution/winograd/transforms.h"
#include "runtime/core/copy.h"
#include "runtime/core/staging.h"

namespace saltern::convolution::winograd {
namespace {

using namespace detail;

/// Runs the input or the output transform. Their kernels have channels innermost, whereas V and
/// M have tiles innermost.
class ImageTransformLauncher final : public Launcher {
public:
    explicit ImageTransformLauncher(const Setup<Variant>& setup)
        : setup_(setup),
          transforms_(setup, tile_shape(setup.spec.tile)),
          channels_(setup.spec.stage == WinogradStage::input ? setup.spec.in_channels()
                                                             : setup.spec.out_channels()),
          room_(round_up(channels_, 16)),
          grid_(setup.spec.grid(setup.spec.tile)),
          pieces_(whole_pixels({grid_[0], 1, grid_[1], grid_[2], 2 * points_of(setup.spec.tile) * room_},
                               setup.on_cpu() ? int64_t{setup.variant.cache_kb} * 256 : int64_t{1} << 25)) {
        pieces_.share_among(setup.on_cpu() ? setup.threads : 1);
    }

    [[nodiscard]] std::string objection() const override {
        return pieces_.elements() > max_extent ? concat("one tile of all its channels is more than the ",
                                                        max_extent, " elements that a kernel can index")
                                               : "";
    }

    [[nodiscard]] size_t scratch_bytes() const override {
        return setup_.threads *
               ((static_cast<size_t>(pieces_.elements()) + 2 * room_) * sizeof(float) + task_scratch_bytes);
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        const Spec& spec = setup_.spec;
        Staging staging(run, setup_.row);
        const auto as_vector = [&](const ConstView& values) {
            const View vector = staging.scratch({room_});
            copy(run, values, slice(vector, 0, {0, channels_}));
            return vector;
        };
        PostOps post_ops{.activation = spec.activation};
        if (spec.bias) {
            post_ops.bias = as_vector(inputs[1]);
        }
        if (spec.activation.kind == Activation::Kind::prelu) {
            post_ops.slopes = as_vector(inputs.back());
        }
        run.for_each(pieces_.count(), true, [&](int64_t index) {
            const Box box = pieces_.at(index);
            Dims shape = shape_of(box, channels_);
            shape.insert(0, points_of(spec.tile));
            const Scratch memory(run, {tiles_elements(shape)});
            const View tiles = tiles_at(memory.view(), shape);
            if (spec.stage == WinogradStage::input) {
                transform_input(run, as_image(spec, inputs[0]), box, tiles);
                copy(run, tiles, part_of(outputs[0], box));
            } else {
                copy(run, part_of(inputs[0], box), tiles);
                transform_output(run, tiles, box, as_image(spec, outputs[0]), post_ops);
            }
        });
    }

private:
    void copy(Run& run, const ConstView& source, const View& target) const {
        copy_tensor(run, setup_.row, source, target);
    }

    /// A box of the tiles of V or M, as [points, N, z, y, x, C].
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> part_of(const BasicView<Pointer>& all, const Box& box) const {
        BasicView<Pointer> tiles =
            with_axis(split_axis(split_axis(move_axis(all, 1, 2), 1, grid_[0]), 2, grid_[1]), 2, 1, 0);
        for (int axis = 0; axis < 4; ++axis) {
            tiles = slice(tiles, 1 + axis, box[axis]);
        }
        return tiles;
    }

    /// Room for an image that a kernel cannot take as it is, or that has less than a vector of channels.
    [[nodiscard]] std::optional<View> room_for(Staging& staging, const ConstView& image) const {
        if (staging.ready(image) && channels_ >= transforms_.least_channels()) {
            return std::nullopt;
        }
        return slice(staging.scratch({image.shape[0], 1, image.shape[2], image.shape[3], room_}), 4,
                     {0, channels_});
    }

    void transform_input(Run& run, ConstView image, const Box& box, const View& tiles) const {
        const int tile = setup_.spec.tile;
        image = slice(image, 0, box[0]);
        Sampling from;
        for (const int axis : {1, 2}) {
            const Range pixels = AxisMapping(setup_.spec.axes[axis], AxisMapping::Kind::gather)
                                     .inner_window({box[1 + axis].begin * tile, box[1 + axis].count * tile});
            image = slice(image, 1 + axis, pixels);
            from[axis].begin = box[1 + axis].begin * tile - setup_.spec.axes[axis].pad - pixels.begin;
        }
        Staging staging(run, setup_.row);
        if (const std::optional<View> room = room_for(staging, image)) {
            copy(run, image, *room);
            image = *room;
        }
        transforms_.input(run, image, from, tile, tiles);
    }

    void transform_output(Run& run, const ConstView& tiles, const Box& box, View image,
                          const PostOps& post_ops) const {
        const int tile = setup_.spec.tile;
        image = slice(image, 0, box[0]);
        for (const int axis : {2, 3}) {
            const int64_t begin = box[axis].begin * tile;
            image = slice(image, axis, {begin, std::min(box[axis].count * tile, image.shape[axis] - begin)});
        }
        Staging staging(run, setup_.row);
        const std::optional<View> room = room_for(staging, image);
        transforms_.output(run, tiles, {}, room.value_or(image), std::nullopt, post_ops);
        if (room) {
            copy(run, *room, image);
        }
    }

    Setup<Variant> setup_;
    Transforms transforms_;
    int64_t channels_;
    int64_t room_;  // The channels of a pixel in scratch.
    Dims grid_;
    Pieces pieces_;
};

/// The kernel sees the filters as the channels of a few images of 3x3, which threads can share.
class FilterLauncher final : public Launcher {
public:
    explicit FilterLauncher(const Setup<Variant>& setup)
        : setup_(setup),
          transforms_(setup, tile_shape(setup.spec.tile)),
          filters_(setup.spec.out_channels() * setup.spec.in_channels()),
          stretch_(round_up(even_part(filters_, 1024), 16)),
          room_(round_up(filters_, stretch_)) {}

    [[nodiscard]] size_t scratch_bytes() const override {
        return (9 + points_of(setup_.spec.tile)) * room_ * sizeof(float) +
               setup_.threads * task_scratch_bytes;
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        const View& u = outputs[0];
        const auto as_filters = [&](const View& flat) {
            const int last = flat.shape.rank() - 1;
            return split_axis(slice(flat, last, {0, filters_}), last, u.shape[1]);
        };
        const Scratch taps(run, {3, 3, room_});
        copy_tensor(run, setup_.row, move_axis(move_axis(inputs[0], 3, 0), 3, 0), as_filters(taps.view()));
        Staging staging(run, setup_.row);
        const bool in_place = u.type == DataType::f32 && dense(u) && room_ == filters_;
        const View points =
            in_place ? reshaped(u, {u.shape[0], room_}) : staging.scratch({u.shape[0], room_});
        const int64_t images = room_ / stretch_;
        transforms_.filter(run, with_rank(move_axis(split_axis(taps.view(), 2, images), 2, 0), 5, 1), {},
                           with_rank(split_axis(points, 1, images), 6, 2));
        if (!in_place) {
            copy_tensor(run, setup_.row, as_filters(points), u);
        }
    }

private:
    Setup<Variant> setup_;
    Transforms transforms_;
    int64_t filters_;
    int64_t stretch_;  // The filters of one such image.
    int64_t room_;
};

/// A sweep whose pixels are U's rows, and whose weights are a range of V's tiles.
class ProductLauncher final : public Launcher {
public:
    ProductLauncher(const Setup<Variant>& setup, const Spec& spec)
        : setup_({as_grouped_product(spec), setup.variant, setup.row, setup.target, setup.threads,
                  setup.multiprocessors}),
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
                             {u, panels.view(), m}, {}, u.shape[2]);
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
