#pragma once

// On a GPU, a whole pass is one grid of work-groups. Like a sweep it is a matrix product whose operands are
// never gathered, but it tests for the image's edges itself and takes any strides, so nothing is copied.
//
//     GEMM          For an image                  For the weights' gradient
//     rows          the target's pixels           taps and the large tensor's channels
//     columns       the target's channels         the small tensor's channels
//     terms         source channels and taps      the small tensor's pixels
//     left, right   the source, the weights       the large tensor, the small one
//
// A scatter's phases are separate products, or else are folded into the columns. A long sum is split, and a
// second kernel joins the parts in order.

#include <array>

#include "runtime/contract/division.h"

namespace saltern::convolution::grid {

/// A work-group's threads form a square of this side, and stage this many terms at a time.
inline constexpr int side = 16;
inline constexpr int group_threads = side * side;

/// The direct kernel takes this many terms at a time.
inline constexpr int direct_slice = 2;

/// No position is this far from an image, so a term that is past the last can be put there.
inline constexpr int nowhere = 1 << 30;

/// The rows, the columns or the terms. An index counts through some of its channels or images, then through
/// x, y and z, and then through the remaining channels or images.
template <typename Number>
struct Index {
    Divisor<Number> inner;
    std::array<Divisor<Number>, 3> axes;
    Number count;

    void for_each_field(auto visit) {
        visit("inner", inner);
        visit("axis", axes);
        visit("count", count);
    }
};

/// A distance in each tensor, in elements.
template <typename Number>
struct Steps {
    Number left = 0;
    Number right = 0;
    Number target = 0;

    void for_each_field(auto visit) {
        visit("left", left);
        visit("right", right);
        visit("target", target);
    }
};

/// Along x, y or z, a row r, a column c and a term t of phase p are at these positions:
///
///     left    left_first + r * left_by_row + t * left_by_term - carry
///     right   p + c + t * right_by_term
///     target  target_first + r * target_by_row + c + rest
///
/// where `carry` and `rest` are the quotient and the remainder of `p * phase_step + lead` by `phases`.
template <typename Number>
struct Placement {
    Number left_extent = 1;
    Number left_first = 0;
    Number left_by_row = 0;
    Number left_by_term = 0;
    Number right_by_term = 1;
    Number target_extent = 1;
    Number target_first = 0;
    Number target_by_row = 1;

    Divisor<Number> phases = {};
    Number phase_step = 0;
    Number lead = 0;
    Number long_phases = 1;  ///< The later phases have one term fewer.
    Reciprocal<Number> fewer_terms = {};

    Steps<Number> step = {};  ///< From one position to the next.

    void for_each_field(auto visit) {
        visit("left_extent", left_extent);
        visit("left_first", left_first);
        visit("left_by_row", left_by_row);
        visit("left_by_term", left_by_term);
        visit("right_by_term", right_by_term);
        visit("target_extent", target_extent);
        visit("target_first", target_first);
        visit("target_by_row", target_by_row);
        visit("phases", phases);
        visit("phase_step", phase_step);
        visit("lead", lead);
        visit("long_phases", long_phases);
        visit("fewer_terms", fewer_terms);
        visit("step", step);
    }
};

/// A task is a work-group's block, or in the direct kernel, a thread's. They are numbered through the inner
/// groups and parts, the phases along x, the blocks of columns and of rows, the other phases, the remaining
/// groups, and the remaining parts. So a warp's threads can follow whichever axis is dense.
template <typename Number>
struct Tasks {
    Divisor<Number> inner_groups;
    Divisor<Number> inner_parts;
    Divisor<Number> column_blocks;
    Divisor<Number> row_blocks;
    Divisor<Number> outer_groups;
    Divisor<Number> parts;  ///< Part p of a sum has every `parts`-th slice of its terms, from the p-th.
    Number count;

    void for_each_field(auto visit) {
        visit("inner_groups", inner_groups);
        visit("inner_parts", inner_parts);
        visit("column_blocks", column_blocks);
        visit("row_blocks", row_blocks);
        visit("outer_groups", outer_groups);
        visit("parts", parts);
        visit("count", count);
    }
};

template <typename Number>
struct BasicProduct {
    Index<Number> rows;
    Index<Number> columns;
    Index<Number> terms;  ///< Those of the longest phase.
    std::array<Placement<Number>, 3> axes;
    Tasks<Number> tasks;

    Number term_channels;   ///< The channels or images that the terms count through.
    Number group_channels;  ///< The same for the columns.
    Number most_slices;     ///< In any one part.

    // From one channel or image to the next, and from one group or part to the next.
    Steps<Number> row_step;
    Steps<Number> column_step;
    Steps<Number> term_step;
    Steps<Number> group_step;
    Number part_step;
    Steps<Number> origin;

    void for_each_field(auto visit) {
        visit("rows", rows);
        visit("columns", columns);
        visit("terms", terms);
        visit("axis", axes);
        visit("tasks", tasks);
        visit("term_channels", term_channels);
        visit("group_channels", group_channels);
        visit("most_slices", most_slices);
        visit("row_step", row_step);
        visit("column_step", column_step);
        visit("term_step", term_step);
        visit("group_step", group_step);
        visit("part_step", part_step);
        visit("origin", origin);
    }
};

using Product = BasicProduct<int64_t>;

/// The join sees a result on this many axes.
inline constexpr int join_rank = 6;

template <typename Number>
struct BasicJoin {
    std::array<Divisor<Number>, join_rank> extents;  ///< In the view's order. Each part is dense.
    std::array<Number, join_rank> channel_steps;     ///< How each axis moves through the bias and the slopes.
    Number elements;
    Number parts;
    Number sharers_log2;  ///< So many threads share the parts of one element.

    void for_each_field(auto visit) {
        visit("extent", extents);
        visit("channel_step", channel_steps);
        visit("elements", elements);
        visit("parts", parts);
        visit("sharers_log2", sharers_log2);
    }
};

/// Each thread of a Winograd transform takes one tile of one channel. They are numbered through the inner
/// channels, the tiles along x and y, the images, and the remaining channels.
template <typename Number>
struct BasicTiles {
    Divisor<Number> inner_channels;
    Divisor<Number> along_x;
    Divisor<Number> along_y;
    Divisor<Number> images;
    Number count;

    Number left;  ///< The first patch starts at this pixel of an image of this size.
    Number top;
    Number width;
    Number height;

    void for_each_field(auto visit) {
        visit("inner_channels", inner_channels);
        visit("along_x", along_x);
        visit("along_y", along_y);
        visit("images", images);
        visit("count", count);
        visit("left", left);
        visit("top", top);
        visit("width", width);
        visit("height", height);
    }
};

}  // namespace saltern::convolution::grid
