#pragma once

// What the forward pass and the gradients both do: find a piece's samples, and take them from the image.

#include "runtime/core/kernel_call.h"
#include "runtime/core/scratch.h"
#include "runtime/deformable/multiplier.h"
#include "runtime/sampling/arrangement.h"
#include "runtime/sampling/pieces.h"
#include "runtime/sampling/windows.h"

namespace saltern::deformable {

using sampling::Piece;
using sampling::Pieces;

/// A product with fewer sums than this for each of a GPU's multiprocessors leaves them waiting for memory.
inline constexpr int64_t sums_for_a_multiprocessor = 1 << 14;

/// A problem's offsets and masks, on the axes of `Spec::by_taps`.
struct Deformations {
    ConstView offset;
    std::optional<ConstView> mask;
};

class ColumnsLauncher : public detail::Launcher {
public:
    [[nodiscard]] std::string objection() const override;

protected:
    /// A piece has about `elements` in its columns, but if its images allow, at least that many pixels.
    ColumnsLauncher(const detail::Setup<Variant>& setup, int64_t elements, int64_t least_pixels);

    /// One piece's samples, in scratch.
    class Samples {
    public:
        Samples(const ColumnsLauncher& launcher, detail::Run& run, const Piece& piece,
                const Deformations& all);

        [[nodiscard]] const Deformation<detail::OnHost>& deformation() const { return deformation_; }
        [[nodiscard]] ConstView origins() const;
        [[nodiscard]] ConstView cells() const;

    private:
        detail::Staging staging_;
        Deformation<detail::OnHost> deformation_;
        View places_;
    };

    /// Room for a piece's columns, or for their gradient.
    class Columns {
    public:
        Columns(const ColumnsLauncher& launcher, detail::Run& run, const Piece& piece);

        /// [n, group, tap, pixel, c], with the channels in that many groups.
        [[nodiscard]] View in_groups(int64_t groups) const {
            return detail::move_axis(detail::split_axis(view_, 3, groups), 3, 1);
        }

    private:
        detail::Scratch room_;
        View view_;  // [n, tap, pixel, c]
    };

    /// Room for some images with their borders, as [n, f, Y, X, c]. It starts as zeros.
    class Bordered {
    public:
        Bordered(const ColumnsLauncher& launcher, detail::Run& run, int64_t images);

        [[nodiscard]] const View& view() const { return view_; }

    private:
        detail::Scratch room_;
        View view_;
    };

    /// An image [n, c, y, x] on the axes of a bordered one.
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> in_offset_groups(const BasicView<Pointer>& image) const {
        return detail::move_axis(detail::split_axis(image, 1, spec_.offset_groups), 2, 4);
    }

    /// A piece's [n, y, x, o] as [n, g, 1, pixel, o].
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> by_groups(const BasicView<Pointer>& outputs) const {
        using namespace detail;
        return with_axis(move_axis(split_axis(joined(outputs, 2), 2, spec_.groups), 2, 1), 2, 1, 0);
    }

    /// The mask is ignored if the problem has none.
    [[nodiscard]] Deformations deformations(const ConstView& offset, const ConstView& mask) const {
        return {spec_.by_taps(offset), spec_.mask ? std::optional(spec_.by_taps(mask)) : std::nullopt};
    }

    /// What `by_groups` needs of a staged piece.
    [[nodiscard]] detail::KernelNeeds with_pixels_joined() const;

    [[nodiscard]] Dims bordered_shape(int64_t images) const;
    [[nodiscard]] int64_t bordered_elements(int64_t images) const;
    /// A bound on the elements of a piece's samples, its columns and its staged outputs.
    [[nodiscard]] int64_t piece_elements() const;

    Spec spec_;
    Implementation row_;
    sampling::Arrangement arrangement_;
    sampling::Windows windows_;
    Multiplier multiplier_;
    Pieces pieces_;
};

std::unique_ptr<const detail::Launcher> forward_launcher(const detail::Setup<Variant>& setup);
/// Returns null unless it beats packing the weights for one run.
std::unique_ptr<const detail::Launcher> plain_weights_launcher(const detail::Setup<Variant>& setup);
std::unique_ptr<const detail::Launcher> backward_launcher(const detail::Setup<Variant>& setup);

}  // namespace saltern::deformable
