#pragma once

// Cuts a batch of images into rectangles, which threads can take in any order.

#include "runtime/contract/view_algebra.h"

namespace saltern::sampling {

struct Piece {
    detail::Range images;
    detail::Range rows;
    detail::Range columns;

    [[nodiscard]] int64_t pixels_in_an_image() const { return rows.count * columns.count; }

    /// Its part of a tensor whose axes are [n, ..., y, x].
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> of(const BasicView<Pointer>& view) const {
        const int x = view.shape.rank() - 1;
        return detail::slice(detail::slice(detail::slice(view, 0, images), x - 1, rows), x, columns);
    }
};

struct Pieces {
    detail::Cut images;
    detail::Cut rows;
    detail::Cut columns;

    /// Pieces of whole images, whole rows or parts of one row, with at most that many pixels.
    static Pieces of_at_most(int64_t pixels, int64_t batch, int64_t height, int64_t width) {
        using detail::even_part;
        return {{batch, even_part(std::max<int64_t>(batch, 1), pixels / width / height)},
                {height, even_part(height, pixels / width)},
                {width, even_part(width, pixels)}};
    }

    /// A piece needs all of each of its images in scratch, however few of their pixels it has.
    void take_at_most_images(double most) {
        images.count = std::clamp<int64_t>(static_cast<int64_t>(most), 1, images.count);
    }

    /// The same cuts in a batch of another size.
    [[nodiscard]] Pieces of_batch(int64_t batch) const { return {{batch, images.count}, rows, columns}; }

    [[nodiscard]] int64_t most_pixels() const { return images.count * rows.count * columns.count; }
    [[nodiscard]] int64_t count() const { return parts(images) * parts(rows) * parts(columns); }

    [[nodiscard]] Piece at(int64_t index) const {
        const auto next = [&](const detail::Cut& cut) {
            const int64_t begin = std::exchange(index, index / parts(cut)) % parts(cut) * cut.count;
            return detail::Range{begin, std::min(cut.count, cut.total - begin)};
        };
        const detail::Range along_x = next(columns);
        const detail::Range along_y = next(rows);
        return {next(images), along_y, along_x};
    }

private:
    static int64_t parts(const detail::Cut& cut) { return detail::ceil_div(cut.total, cut.count); }
};

}  // namespace saltern::sampling
