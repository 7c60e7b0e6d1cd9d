#include "runtime/convolution/grid/cost.h"

#include "runtime/problem/gpu_time.h"

namespace saltern::convolution::grid {
namespace {

using namespace detail;

/// The parts of all sums together may take this many elements of scratch.
constexpr int64_t most_partial_sums = 1 << 25;
/// Rounding errors grow with a sum's length, so a longer one is split wherever there is room.
constexpr int64_t longest_sum = 1 << 13;

/// What one thread does, in instructions, and how long it waits if it has its multiprocessor to itself.
struct ThreadCosts {
    double to_start;
    double per_slice;
    double wait_to_start;
    double wait_per_slice;
    double resident_groups;
};

ThreadCosts costs_of(const Variant& variant) {
    const double rows = variant.pixels;
    const double columns = variant.vectors;
    if (variant.method == Method::direct) {
        return {100 + 50 * rows, direct_slice * (30 + 12 * rows), 1500, 600, 2};
    }
    return {300 + 14 * rows * columns,
            40 + side * (1.2 * rows * columns + 0.5 * (rows + columns)) + 12 * rows + 5 * columns, 3000, 700,
            rows * columns > 16 ? 2.0 : 3.0};
}

double product_cycles(const Variant& variant, const Matrices& matrices, int64_t parts, int multiprocessors) {
    const Block block(variant);
    const ThreadCosts costs = costs_of(variant);
    const double tasks = real(ceil_div(matrices.rows(), block.rows)) *
                         real(ceil_div(matrices.columns(), block.columns)) * real(matrices.phases()) *
                         real(matrices.groups) * real(parts);
    const double slices = std::ceil(matrices.mean_terms() / real(block.slice * parts));
    return GridWork{.groups = std::ceil(tasks / (variant.method == Method::direct ? group_threads : 1)),
                    .threads = group_threads,
                    .instructions = costs.to_start + slices * costs.per_slice,
                    .waits = costs.wait_to_start + slices * costs.wait_per_slice,
                    .resident = costs.resident_groups}
        .cycles(multiprocessors);
}

double join_cycles(double elements, int64_t parts, int multiprocessors) {
    constexpr double per_element = 0.8;
    constexpr double per_part = 0.2;
    return cycles_per_launch + elements * (per_element + per_part * real(parts)) / multiprocessors;
}

double results_of(const Matrices& matrices) {
    return real(matrices.rows()) * real(matrices.columns()) * real(matrices.phases()) * real(matrices.groups);
}

Split cheapest_split(const Variant& variant, const Matrices& matrices, int multiprocessors,
                     bool always_joins) {
    const double results = std::max(results_of(matrices), 1.0);
    const int64_t most =
        std::clamp<int64_t>(static_cast<int64_t>(most_partial_sums / results), 1,
                            ceil_div(std::max<int64_t>(matrices.terms(), 1), Block(variant).slice));
    const auto split_into = [&](int64_t parts) {
        const double cycles = product_cycles(variant, matrices, parts, multiprocessors) +
                              (always_joins || parts > 1 ? join_cycles(results, parts, multiprocessors) : 0);
        return Split{.parts = parts, .microseconds = cycles / cycles_per_microsecond};
    };
    if (variant.parts != 0) {
        return split_into(std::min<int64_t>(variant.parts, most));
    }
    Split best = split_into(std::clamp<int64_t>(ceil_div(matrices.terms(), longest_sum), 1, most));
    for (int64_t parts = best.parts + 1; parts <= most; parts += 1 + parts / 32) {
        best = std::ranges::min(best, split_into(parts), {}, &Split::microseconds);
    }
    return best;
}

}  // namespace

Block::Block(const Variant& variant)
    : rows(int64_t{variant.pixels} * (variant.method == Method::direct ? 1 : side)),
      columns(int64_t{variant.vectors} * (variant.method == Method::direct ? 1 : side)),
      slice(variant.method == Method::direct ? direct_slice : side) {}

Split cheapest_split(const Variant& variant, const Matrices& matrices, int multiprocessors) {
    return cheapest_split(variant, matrices, multiprocessors, false);
}

Split cheapest_split(const Variant& variant, const Spec& spec, int multiprocessors) {
    if (variant.winograd_tile > no_tile) {
        const double cycles =
            product_cycles(variant, Matrices::of_points(spec, variant.winograd_tile), 1, multiprocessors);
        return {.microseconds = (cycles + 2 * cycles_per_launch) / cycles_per_microsecond};
    }
    const int most =
        variant.form == Form::phases || variant.method == Method::direct ? 0 : foldable_axes(spec);
    Split best = {.microseconds = INFINITY};
    // Folded phases store adjacent pixels together, so they win a tie.
    for (int folded = most; folded >= (variant.form == Form::folded ? most : 0); --folded) {
        Split split = cheapest_split(variant, Matrices(spec, folded), multiprocessors, needs_join(spec));
        split.folded_axes = folded;
        best = std::ranges::min(best, split, {}, &Split::microseconds);
    }
    return best;
}

bool needs_join(const Spec& spec) {
    using enum Activation::Kind;
    const Activation::Kind kind = spec.activation.kind;
    const bool is_piecewise_linear = kind == none || kind == relu || kind == relux || kind == leaky_relu;
    return spec.type != DataType::f32 || spec.sum != 0 || !is_piecewise_linear;
}

}  // namespace saltern::convolution::grid
