// The forward pass. Its packed input is b's pyramid, and no product outlasts its piece.

#include <cmath>

#include "runtime/core/scratch.h"
#include "runtime/lookup/launcher.h"

namespace saltern::lookup {
namespace {

using namespace detail;

constexpr int64_t in_a_cache = 1 << 17;
constexpr int64_t on_a_device = 1 << 25;

/// A square piece would read the least of b, and long rows of a and the result stream best.
constexpr Size<int64_t> piece_of_tiles = {8, 32};

/// A box with more pixels than this many windows takes longer than its tile's windows do one by one.
constexpr int64_t windows_in_a_box = 5;

class ForwardLauncher final : public WindowsLauncher {
public:
    explicit ForwardLauncher(const Setup<Variant>& setup)
        : WindowsLauncher(setup, setup.on_cpu() ? in_a_cache : on_a_device),
          threads_(setup.on_cpu() ? setup.threads : 1),
          tile_{setup.variant.tile_height, setup.variant.tile_width} {
        const Size<int64_t> window = spec_.window();
        most_in_a_box_ = windows_in_a_box * window.height * window.width;
        // Small windows share too little, even where the flow is constant.
        uses_boxes_ =
            setup.on_cpu() &&
            (window.height + tile_.height) * (window.width + tile_.width) < most_in_a_box_ &&
            pieces_.most_pixels() >= std::min(tile_.height * tile_.width, spec_.a.height * spec_.a.width);
        if (uses_boxes_) {
            const auto cut = [](int64_t extent, int64_t most, int64_t tile) {
                return Cut{extent, std::min(round_up(even_part(extent, most), tile), extent)};
            };
            pieces_ = {{spec_.batch, 1},
                       cut(spec_.a.height, piece_of_tiles.height, tile_.height),
                       cut(spec_.a.width, piece_of_tiles.width, tile_.width)};
        }
    }

    [[nodiscard]] Packing packing() const override {
        return {{pyramid_of(spec_.batch).elements()},
                concat("a pyramid of ", spec_.levels, " levels of ",
                       Dims{spec_.batch, spec_.channels, spec_.b.height, spec_.b.width}, " for windows of ",
                       Dims{spec_.window().height, spec_.window().width})};
    }

    void pack(Run& run, const ConstView& b, const View& packed) const override {
        pyramid_of(spec_.batch).build(run, spec_.as_image(b), packed);
    }

    [[nodiscard]] size_t scratch_bytes() const override {
        constexpr int64_t largest_register_tile = 16;
        const int64_t for_a_box =
            tile_.height * tile_.width * (most_in_a_box_ + largest_register_tile + spec_.channels);
        return (threads_ + 1) * (piece_elements() + for_a_box) * sizeof(float);
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        const Pyramid pyramid = pyramid_of(spec_.batch);
        run.for_each(pieces_.count(), true, [&](int64_t index) {
            const Piece piece = pieces_.at(index);
            const Sight sight(*this, run, piece, spec_.as_image(inputs[2]));
            Staging staging(run, row_);
            const ConstView a = piece.of(spec_.as_image(inputs[0]));
            const ConstView staged =
                uses_boxes_ ? staging.read(a) : with_rank(arrangement_.read(staging, a), 5, 1);
            for (int64_t level = 0; level < spec_.levels; ++level) {
                const Aim<OnHost> aim = sight.aim_at(level);
                const ConstView b = slice(pyramid.level(inputs[1], level), 0, piece.images);
                uses_boxes_ ? compare_by_tiles(run, sight, staged, b)
                            : windows_.compare(run, sight.origins(), staged, b, sight.cells());

                Staging result(run, row_);
                const View samples = result.write(at_index(piece.of(spec_.by_samples(outputs[0])), 1, level));
                call_kernel(run, row_, to_samples_kernel,
                            {.gain = spec_.gain(), .aim = aim, .source = sight.cells(), .result = samples});
                result.write_back();
            }
        });
    }

private:
    /// The pixels of a bordered level that a tile's windows cover.
    struct Box {
        Range rows;
        Range columns;
    };

    /// a is one piece's [1, c, y, x], and b a bordered level.
    void compare_by_tiles(Run& run, const Sight& sight, const ConstView& a, const ConstView& b) const {
        const Scratch bounds(run, sampling::Windows::bounds_shape(sight.origins().shape, tile_));
        windows_.bound(run, sight.origins(), tile_, bounds.view());
        const Pieces tiles = {{1, 1}, {a.shape[2], tile_.height}, {a.shape[3], tile_.width}};
        for (int64_t index = 0; index < tiles.count(); ++index) {
            const auto of_tile = [tile = tiles.at(index)](const auto& view) {
                return slice(slice(view, view.shape.rank() - 2, tile.rows), view.shape.rank() - 1,
                             tile.columns);
            };
            compare_tile(run, box_of(bounds.view(), index, b.shape), of_tile(sight.origins()), of_tile(a), b,
                         of_tile(sight.cells()));
        }
    }

    void compare_tile(Run& run, const Box& box, const ConstView& origins, const ConstView& a,
                      const ConstView& b, const View& cells) const {
        if (box.rows.count * box.columns.count > most_in_a_box_) {
            Staging staging(run, row_);
            windows_.compare(run, origins, with_rank(arrangement_.read(staging, a), 5, 1), b, cells);
            return;
        }
        const auto without_image_and_group = [](const auto& view, int image_axis) {
            return without_axis(without_axis(view, image_axis), image_axis);
        };
        call_kernel(run, row_, box_kernel,
                    {.left = box.columns.begin,
                     .top = box.rows.begin,
                     .row_of_the_box = divisor_of(box.columns.count),
                     .origins = without_image_and_group(origins, 1),
                     .tile = without_axis(a, 0),
                     .box = slice(slice(without_image_and_group(b, 0), 0, box.rows), 1, box.columns),
                     .cells = without_image_and_group(cells, 2)});
    }

    [[nodiscard]] Box box_of(const ConstView& bounds, int64_t tile, const Dims& level) const {
        const auto* least_left = static_cast<const float*>(bounds.data) + tile;
        const float* least_top = least_left + bounds.strides[1];
        const int64_t to_greatest = bounds.strides[0];
        return {.rows = reach(*least_top, least_top[to_greatest], windows_.size().height, level[2]),
                .columns = reach(*least_left, least_left[to_greatest], windows_.size().width, level[3])};
    }

    /// The pixels that windows with these origins cover along an axis, less the border's, and at least one.
    /// It takes any bounds, since a trace of the launcher runs no kernel to fill them in.
    static Range reach(float least, float greatest, int64_t window, int64_t bordered) {
        const auto clamped = [](float place, int64_t low, int64_t high) {
            return static_cast<int64_t>(
                std::fmax(std::fmin(place, static_cast<float>(high)), static_cast<float>(low)));
        };
        const int64_t first = clamped(least, window, bordered - window - 1);
        return {first, clamped(greatest + static_cast<float>(window), first + 1, bordered - window) - first};
    }

    int64_t threads_;
    Size<int64_t> tile_;
    int64_t most_in_a_box_;
    bool uses_boxes_;
};

}  // namespace

std::unique_ptr<const Launcher> forward_launcher(const Setup<Variant>& setup) {
    return std::make_unique<ForwardLauncher>(setup);
}

}  // namespace saltern::lookup
