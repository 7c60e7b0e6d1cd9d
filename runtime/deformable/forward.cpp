// The forward pass: each piece's columns are multiplied by the weights while they are in the cache.

#include "runtime/core/copy.h"
#include "runtime/core/pieces.h"
#include "runtime/deformable/columns.h"

namespace saltern::deformable {
namespace {

using namespace detail;

/// With fewer pixels than this, a piece would wait for the weights to come from memory.
constexpr int64_t pixels_for_the_weights = 96;

class ForwardLauncher final : public ColumnsLauncher {
public:
    explicit ForwardLauncher(const Setup<Variant>& setup)
        : ColumnsLauncher(setup, int64_t{setup.variant.piece_kb} * 256, pixels_for_the_weights),
          with_plain_weights_(plain_weights_launcher(setup)),
          threads_(setup.on_cpu() ? setup.threads : 1),
          group_outputs_(spec_.out_channels / spec_.groups),
          panel_width_(setup.on_cpu() ? std::min(group_outputs_, multiplier_.tile_width()) : group_outputs_) {
        const int64_t sums = pieces_.most_pixels() * spec_.out_channels;
        const bool leaves_gpu_idle =
            !setup.on_cpu() && sums < setup.multiprocessors * sums_for_a_multiprocessor;
        splits_taps_ = leaves_gpu_idle && spec_.taps() > 1 && sums <= sampling::most_indexed / spec_.taps();
        // Several small images are bordered at once, so that each thread has pieces of its own.
        const int64_t rounds = ceil_div(pieces_for_a_thread * threads_, pieces_.of_batch(1).count());
        images_at_once_ = std::min(threads_ > 1 ? rounds * pieces_.images.count : pieces_.images.count,
                                   std::max<int64_t>(spec_.batch, 1));
    }

    /// [g, panel, j, i, c, o]
    [[nodiscard]] Packing packing() const override {
        const Dims shape = {spec_.groups,       ceil_div(group_outputs_, panel_width_), spec_.down.count,
                            spec_.across.count, spec_.in_channels / spec_.groups,       panel_width_};
        return {shape,
                concat("deformable weights for ", spec_.out_channels, " channels in panels of ", shape)};
    }

    void pack(Run& run, const ConstView& weights, const View& packed) const override {
        const ConstView by_taps = move_axis(spec_.as_weights(weights), 2, 4);
        for_each_run_of_panels([&](const Range& panels, const Range& outputs) {
            copy_tensor(run, row_, move_axis(split_axis(slice(by_taps, 1, outputs), 1, panels.count), 2, 5),
                        slice(slice(packed, 1, panels), 5, {0, outputs.count / panels.count}));
        });
    }

    [[nodiscard]] const Launcher& for_plain_weights() const override {
        return with_plain_weights_ ? *with_plain_weights_ : *this;
    }

    [[nodiscard]] size_t scratch_bytes() const override {
        const int64_t elements =
            bordered_elements(images_at_once_) + (threads_ + 1) * piece_elements() + spec_.out_channels;
        return std::max(elements * sizeof(float),
                        with_plain_weights_ ? with_plain_weights_->scratch_bytes() : 0);
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        Staging staging(run, row_);
        const Layer layer = {
            .x = in_offset_groups(spec_.as_image(inputs[0])),
            .deformations = deformations(inputs[1], inputs.back()),
            .packed = joined(inputs[2], 3),
            .bias = spec_.bias ? std::optional(as_one_pixel(staging.read(inputs[3]))) : std::nullopt,
            .y = spec_.as_image(outputs[0])};
        for_each_range({spec_.batch, images_at_once_},
                       [&](const Range& images) { convolve_images(run, layer, images); });
    }

private:
    static constexpr int64_t pieces_for_a_thread = 4;

    struct Layer {
        ConstView x;
        Deformations deformations;
        ConstView packed;               // [g, panel, tap, c, o]
        std::optional<ConstView> bias;  // [1, g, 1, 1, o]
        View y;
    };

    [[nodiscard]] ConstView as_one_pixel(const ConstView& bias) const {
        return by_groups(with_rank(bias, 4));
    }

    /// Calls `visit` with the full panels and their outputs in a group, and then with any last, narrower one.
    void for_each_run_of_panels(const auto& visit) const {
        const int64_t full = group_outputs_ / panel_width_;
        visit(Range{0, full}, Range{0, full * panel_width_});
        if (const int64_t rest = group_outputs_ % panel_width_; rest > 0) {
            visit(Range{full, 1}, Range{full * panel_width_, rest});
        }
    }

    void convolve_images(Run& run, const Layer& layer, const Range& images) const {
        const Bordered bordered(*this, run, images.count);
        copy_tensor(run, row_, slice(layer.x, 0, images), windows_.interior(bordered.view()));
        const Pieces pieces = pieces_.of_batch(images.count);
        // With too few pieces to share out, the threads work on each one together.
        const bool shares_out =
            pieces.count() >= pieces_for_a_thread * threads_ || pieces.count() % threads_ == 0;
        run.for_each(pieces.count(), shares_out, [&](int64_t index) {
            Piece piece = pieces.at(index);
            const ConstView its_images = slice(bordered.view(), 0, piece.images);
            piece.images.begin += images.begin;
            convolve_piece(run, layer, piece, its_images);
        });
    }

    void convolve_piece(Run& run, const Layer& layer, const Piece& piece, const ConstView& bordered) const {
        const Samples samples(*this, run, piece, layer.deformations);
        const Columns columns(*this, run, piece);
        windows_.blend(run, samples.origins(), samples.cells(), bordered,
                       columns.in_groups(spec_.offset_groups));

        Staging staging(run, row_, with_pixels_joined());
        const View y = by_groups(arrangement_.write(staging, piece.of(layer.y)));
        const ConstView by_channels = swap_axes(columns.in_groups(spec_.groups), 3, 4);
        splits_taps_ ? multiply_by_taps(run, layer, by_channels, y)
                     : multiply_by_panels(run, layer, by_channels, y);
        staging.write_back();
    }

    // These two take the columns as [n, g, tap, c, pixel], and y as [n, g, 1, pixel, o].

    void multiply_by_panels(Run& run, const Layer& layer, const ConstView& columns, const View& y) const {
        for_each_run_of_panels([&](const Range& panels, const Range& outputs) {
            const auto in_panels = [&](const auto& view) {
                return swap_axes(split_axis(without_axis(slice(view, 4, outputs), 2), 3, panels.count), 2, 3);
            };
            const ConstView weights =
                slice(slice(layer.packed, 1, panels), 4, {0, outputs.count / panels.count});
            multiplier_.multiply(run,
                                 {.left = with_axis(columns, 2, 1, 0),
                                  .right = with_rank(weights, 6),
                                  .addend = layer.bias ? std::optional(in_panels(*layer.bias)) : std::nullopt,
                                  .result = in_panels(y)});
        });
    }

    /// Each tap has sums of its own, which a product with ones then adds.
    void multiply_by_taps(Run& run, const Layer& layer, const ConstView& columns, const View& y) const {
        const Scratch sums(run, {y.shape[0], spec_.groups, spec_.taps(), group_outputs_, y.shape[3]});
        const Scratch one(run, {1, 1, 1, 1, 1, 1});
        windows_.fill(run, one.view(), 1);
        multiplier_.multiply(run, {.left = with_rank(swap_axes(layer.packed, 1, 2), 6),
                                   .right = with_axis(columns, 3, 1, 0),
                                   .addend = std::nullopt,
                                   .result = sums.view()});
        const auto by_outputs = [](const auto& view) { return move_axis(view, 4, 2); };
        multiplier_.multiply(run,
                             {.left = one.view(),
                              .right = with_axis(swap_axes(sums.view(), 2, 3), 3, 1, 0),
                              .addend = layer.bias ? std::optional(by_outputs(*layer.bias)) : std::nullopt,
                              .result = by_outputs(y)});
    }

    std::unique_ptr<const Launcher> with_plain_weights_;
    int64_t threads_;
    int64_t group_outputs_;
    int64_t panel_width_;
    int64_t images_at_once_;
    bool splits_taps_;
};

}  // namespace

std::unique_ptr<const Launcher> forward_launcher(const Setup<Variant>& setup) {
    return std::make_unique<ForwardLauncher>(setup);
}

}  // namespace saltern::deformable
