#pragma once

#include <span>

#include "runtime/convolution/spec.h"

namespace saltern::winograd {

enum class Stage { input, filter, product, output, whole };

inline constexpr std::array tile_sizes = {2, 4, 6};

/// The side of a tile in the transformed domain.
constexpr int alpha_of(int tile) {
    return tile + 2;
}

constexpr int64_t points_of(int tile) {
    return int64_t{alpha_of(tile)} * alpha_of(tile);
}

struct Spec {
    Problem problem;  ///< Canonical.
    Stage stage = Stage::whole;
    int tile = 0;  ///< Zero leaves the choice to the whole convolution.

    /// The convolution that it is a stage of. What the stage does not know is 1, and the product's tiles are
    /// a batch.
    convolution::Spec layer;

    [[nodiscard]] int64_t in_channels() const { return layer.large_channels; }
    [[nodiscard]] int64_t out_channels() const { return layer.small_channels; }

    /// The tiles of that size along the batch, y and x.
    [[nodiscard]] Dims grid(int size) const;
};

/// Of an operator's name.
Stage stage_of(std::string_view name);

/// Validates the problem.
Spec read_spec(const Problem& problem);

/// That stage of the same layer, in canonical form.
Problem stage_problem(std::string_view name, const Spec& spec);

/// As `Operator::complete`.
void complete(Problem& problem, std::span<const Dims> inputs, size_t outputs);

}  // namespace saltern::winograd
