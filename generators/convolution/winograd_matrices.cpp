#include "generators/convolution/winograd_matrices.h"

#include <cmath>
#include <map>

namespace saltern::convolution::winograd {
namespace {

/// The finite points, of a set whose last is infinity. They come in pairs of opposite sign, which lets rows
/// share their sums. The pairs are those with the least error, among numbers of a few bits.
std::vector<double> finite_points(int count) {
    const std::map<int, std::vector<double>> pairs = {{1, {}},
                                                      {4, {1}},
                                                      {6, {0.6875, 1.5}},
                                                      {7, {0.25, 0.875, 1.75}},
                                                      {8, {1, 2, 0.5}},
                                                      {10, {0.5, 0.75, 1.25, 2.5}},
                                                      {11, {0.25, 0.5, 1, 1.375, 2.5}},
                                                      {12, {0.375, 0.75, 1, 1.375, 2.5}}};
    std::vector<double> points(count % 2 == 0 ? 1 : 0, 0.0);
    for (const double point : pairs.at(count)) {
        points.insert(points.end(), {point, -point});
    }
    return points;
}

/// The coefficients, in rising order, of the monic polynomial with these roots.
std::vector<double> with_roots(const std::vector<double>& roots) {
    std::vector<double> coefficients = {1};
    for (const double root : roots) {
        coefficients.insert(coefficients.begin(), 0);
        for (size_t power = 0; power + 1 < coefficients.size(); ++power) {
            coefficients[power] -= root * coefficients[power + 1];
        }
    }
    return coefficients;
}

}  // namespace

Matrices matrices_of(const Filtering& filtering) {
    const std::vector<double> points = finite_points(filtering.points());
    const auto zeros = [](int rows, int columns) { return Matrix(rows, std::vector<double>(columns)); };
    Matrices matrices{.input = {},
                      .filter = zeros(filtering.points(), filtering.taps),
                      .output = zeros(filtering.outputs, filtering.points())};
    for (size_t index = 0; index < points.size(); ++index) {
        const double point = points[index];
        std::vector<double> others = points;
        std::erase(others, point);
        matrices.input.emplace_back(with_roots(others)).push_back(0);
        double lagrange_divisor = 1;
        for (const double other : others) {
            lagrange_divisor *= point - other;
        }
        for (int tap = 0; tap < filtering.taps; ++tap) {
            matrices.filter[index][tap] = std::pow(point, tap) / lagrange_divisor;
        }
        for (int output = 0; output < filtering.outputs; ++output) {
            matrices.output[output][index] = std::pow(point, output);
        }
    }
    // At infinity, a polynomial's value is its leading coefficient.
    matrices.input.push_back(with_roots(points));
    matrices.filter.back().back() = 1;
    matrices.output.back().back() = 1;
    return matrices;
}

Matrices mace_matrices(int tile) {
    if (tile == 2) {
        return {.input = {{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}},
                .filter = {{1, 0, 0}, {0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {0, 0, 1}},
                .output = {{1, 1, 1, 0}, {0, 1, -1, -1}}};
    }
    if (tile == 4) {
        return {
            .input = {{4, 0, -5, 0, 1, 0},
                      {0, -4, -4, 1, 1, 0},
                      {0, 4, -4, -1, 1, 0},
                      {0, -2, -1, 2, 1, 0},
                      {0, 2, -1, -2, 1, 0},
                      {0, 4, 0, -5, 0, 1}},
            .filter = {{1. / 4, 0, 0},
                       {-1. / 6, -1. / 6, -1. / 6},
                       {-1. / 6, 1. / 6, -1. / 6},
                       {1. / 24, 1. / 12, 1. / 6},
                       {1. / 24, -1. / 12, 1. / 6},
                       {0, 0, 1}},
            .output = {{1, 1, 1, 1, 1, 0}, {0, 1, -1, 2, -2, 0}, {0, 1, 1, 4, 4, 0}, {0, 1, -1, 8, -8, 1}}};
    }
    return {.input = {{1, 0, -5.25, 0, 5.25, 0, -1, 0},
                      {0, 1, 1, -4.25, -4.25, 1, 1, 0},
                      {0, -1, 1, 4.25, -4.25, -1, 1, 0},
                      {0, 0.5, 0.25, -2.5, -1.25, 2, 1, 0},
                      {0, -0.5, 0.25, 2.5, -1.25, -2, 1, 0},
                      {0, 2, 4, -2.5, -5, 0.5, 1, 0},
                      {0, -2, 4, 2.5, -5, -0.5, 1, 0},
                      {0, -1, 0, 5.25, 0, -5.25, 0, 1}},
            .filter = {{1, 0, 0},
                       {-2. / 9, -2. / 9, -2. / 9},
                       {-2. / 9, 2. / 9, -2. / 9},
                       {1. / 90, 1. / 45, 2. / 45},
                       {1. / 90, -1. / 45, 2. / 45},
                       {1. / 45, 1. / 90, 1. / 180},
                       {1. / 45, -1. / 90, 1. / 180},
                       {0, 0, 1}},
            .output = {{1, 1, 1, 1, 1, 32, 32, 0},
                       {0, 1, -1, 2, -2, 16, -16, 0},
                       {0, 1, 1, 4, 4, 8, 8, 0},
                       {0, 1, -1, 8, -8, 4, -4, 0},
                       {0, 1, 1, 16, 16, 2, 2, 0},
                       {0, 1, -1, 32, -32, 1, -1, 1}}};
}

}  // namespace saltern::convolution::winograd
