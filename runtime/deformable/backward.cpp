// All the gradients, piece by piece. Pieces add to the same sums, so they take turns, and the threads work on
// each one together.

#include "runtime/core/copy.h"
#include "runtime/core/pieces.h"
#include "runtime/deformable/columns.h"

namespace saltern::deformable {
namespace {

using namespace detail;

/// Each piece reads and writes the whole of the weights' gradient, which takes this many pixels to pay for.
constexpr int64_t pixels_for_the_sums = 256;

class BackwardLauncher final : public ColumnsLauncher {
public:
    explicit BackwardLauncher(const Setup<Variant>& setup)
        : ColumnsLauncher(setup, int64_t{setup.variant.piece_kb} * 256 * (setup.on_cpu() ? setup.threads : 1),
                          pixels_for_the_sums) {
        // The weights are too few to fill a GPU, so it sums parts of a piece's pixels side by side.
        constexpr int64_t least_part = 32;
        if (!setup.on_cpu() && objection().empty()) {
            parts_ = std::min(ceil_div(setup.multiprocessors * sums_for_a_multiprocessor, sum_count()),
                              ceil_div(pieces_.rows.count * pieces_.columns.count, least_part));
        }
    }

    [[nodiscard]] size_t scratch_bytes() const override {
        return (2 * bordered_elements(pieces_.images.count) + piece_elements() + (parts_ + 2) * sum_count()) *
               sizeof(float);
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        Staging staging(run, row_);
        const ConstView weights = move_axis(move_axis(spec_.as_weights(inputs[3]), 1, 4), 1, 4);
        const Layer layer = {
            .grad = spec_.as_image(inputs[0]),
            .deformations = deformations(inputs[2], inputs.back()),
            .weights = joined(staging.copy_of(weights), 2),
            .grad_offset = spec_.by_taps(outputs[1]),
            .grad_mask = spec_.mask ? std::optional(spec_.by_taps(outputs.back())) : std::nullopt,
            .sums = staging.scratch({parts_, sum_count()}),
            .one = staging.scratch({1, 1, 1, 1, 1, 1})};
        windows_.fill(run, layer.sums, 0);
        windows_.fill(run, layer.one, 1);
        for_each_range(pieces_.images, [&](const Range& images) {
            const Bordered x(*this, run, images.count);
            const Bordered grad_x(*this, run, images.count);
            const auto its_part = [&](const auto& view) {
                return slice(in_offset_groups(spec_.as_image(view)), 0, images);
            };
            copy_tensor(run, row_, its_part(inputs[1]), windows_.interior(x.view()));
            for_each_piece(
                std::array{pieces_.rows, pieces_.columns}, [&](const std::array<Range, 2>& ranges) {
                    differentiate(run, layer, {images, ranges[0], ranges[1]}, x.view(), grad_x.view());
                });
            copy_tensor(run, row_, windows_.interior(grad_x.view()), its_part(outputs[0]));
        });

        const View totals = parts_ == 1 ? layer.sums : staging.scratch({1, sum_count()});
        if (parts_ > 1) {
            multiplier_.multiply(run,
                                 {layer.one, with_rank(layer.sums, 6), std::nullopt, with_rank(totals, 5)});
        }
        copy_tensor(run, row_, split_axis(at_index(weight_sums(totals), 0, 0), 1, spec_.down.count),
                    move_axis(move_axis(spec_.as_weights(outputs[2]), 2, 4), 1, 4));
        if (spec_.bias) {
            copy_tensor(run, row_, at_index(bias_sums(totals), 0, 0), outputs[3]);
        }
    }

private:
    struct Layer {
        ConstView grad;
        Deformations deformations;
        ConstView weights;  // [g, tap, o, c]
        View grad_offset;
        std::optional<View> grad_mask;
        View sums;  // [part, the weights' and then the bias's]
        View one;
    };

    [[nodiscard]] int64_t weight_count() const {
        return spec_.taps() * spec_.in_channels * (spec_.out_channels / spec_.groups);
    }
    [[nodiscard]] int64_t sum_count() const { return weight_count() + spec_.out_channels; }

    /// [part, g, tap, c, o]
    [[nodiscard]] View weight_sums(const View& sums) const {
        const View by_groups = split_axis(slice(sums, 1, {0, weight_count()}), 1, spec_.groups);
        return split_axis(split_axis(by_groups, 2, spec_.taps()), 3, spec_.in_channels / spec_.groups);
    }

    /// [part, o]
    [[nodiscard]] View bias_sums(const View& sums) const {
        return slice(sums, 1, {weight_count(), spec_.out_channels});
    }

    void differentiate(Run& run, const Layer& layer, const Piece& piece, const ConstView& x,
                       const View& grad_x) const {
        const Samples samples(*this, run, piece, layer.deformations);
        const Columns columns(*this, run, piece);
        const View values = columns.in_groups(spec_.offset_groups);
        Staging last(run, row_, {.joined = KernelNeeds::Joined::all});
        const ConstView grad_last = last.read(sampling::Arrangement::channels_last(piece.of(layer.grad)));

        windows_.blend(run, samples.origins(), samples.cells(), x, values);
        add_to_sums(run, layer, columns.in_groups(spec_.groups), grad_last);

        // The columns now give way to their gradient.
        Staging arranged(run, row_, with_pixels_joined());
        const ConstView grad =
            row_.backend == Backend::cpu ? grad_last : arrangement_.read(arranged, piece.of(layer.grad));
        multiplier_.multiply(run, {.left = with_axis(swap_axes(by_groups(grad), 3, 4), 3, 1, 0),
                                   .right = with_rank(with_axis(layer.weights, 2, 1, 0), 6),
                                   .addend = std::nullopt,
                                   .result = columns.in_groups(spec_.groups)});
        windows_.spread(run, samples.origins(), samples.cells(), values, grad_x);

        const Scratch grad_cells(run, samples.cells().shape);
        windows_.compare(run, samples.origins(), values, x, grad_cells.view());
        store_deformation_gradients(run, layer, piece, samples, grad_cells.view());
    }

    /// The columns are [n, g, tap, pixel, c], and grad is [n, y, x, o].
    void add_to_sums(Run& run, const Layer& layer, const ConstView& columns, const ConstView& grad) const {
        const int64_t pixels = columns.shape[3];
        const int64_t length = ceil_div(pixels, parts_);
        const auto add = [&](const Range& parts, const Range& their_pixels) {
            // From [n, g, tap, pixel, c] to [part, g, tap, n, pixel, c].
            const auto in_parts = [&](const ConstView& view) {
                return swap_axes(split_axis(slice(view, 3, their_pixels), 3, parts.count), 0, 3);
            };
            const View sums = slice(layer.sums, 0, parts);
            multiplier_.multiply(
                run, {in_parts(columns), in_parts(by_groups(grad)), weight_sums(sums), weight_sums(sums)});
            if (spec_.bias) {
                const View of_bias = with_rank(bias_sums(sums), 5, 1);
                multiplier_.multiply(
                    run, {layer.one, in_parts(with_rank(joined(grad, 2), 5, 1)), of_bias, of_bias});
            }
        };
        const int64_t full = pixels / length;
        add({0, full}, {0, full * length});
        if (pixels % length != 0) {
            add({full, 1}, {full * length, pixels % length});
        }
    }

    void store_deformation_gradients(Run& run, const Layer& layer, const Piece& piece, const Samples& samples,
                                     const ConstView& grad_cells) const {
        Dims shape = samples.origins().shape;
        shape[0] = gradient_fields;
        const Scratch gradients(run, shape);
        call_kernel(
            run, row_, deformation_gradient_kernel,
            {.deformation = samples.deformation(), .grad_cells = grad_cells, .gradients = gradients.view()});
        const View by_taps = move_axis(split_axis(gradients.view(), 4, piece.rows.count), 0, 3);
        copy_tensor(run, row_, slice(by_taps, 3, {0, 2}), piece.of(layer.grad_offset));
        if (layer.grad_mask) {
            copy_tensor(run, row_, slice(by_taps, 3, {2, 1}), piece.of(*layer.grad_mask));
        }
    }

    int64_t parts_ = 1;
};

}  // namespace

std::unique_ptr<const Launcher> backward_launcher(const Setup<Variant>& setup) {
    return std::make_unique<BackwardLauncher>(setup);
}

}  // namespace saltern::deformable
