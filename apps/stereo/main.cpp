// Depth from a rectified photo pair by block matching: a cost volume, and its arg-min at each pixel.

#include <fmt/format.h>
#include <saltern/saltern.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <iostream>

#include "apps/stereo/scene.h"
#include "autoscheduler/output_files.h"
#include "runtime/problem/text.h"

namespace stereo {
namespace {

constexpr int64_t max_costs = int64_t{1} << 31;

std::vector<int> match(const Scene& scene, const saltern::convention::Stereo& params) {
    const saltern::Dims shape = {1, 3, scene.left.height, scene.left.width};
    const saltern::Correlation plan(saltern::Context(), params, {shape});
    if (plan.output_shape().elements() > max_costs) {
        throw std::invalid_argument(
            "pixels times --disparities is past the limit of 2^31; use smaller pictures");
    }
    std::vector<float> costs(plan.output_shape().elements());

    const auto start = std::chrono::steady_clock::now();
    plan.run(saltern::view(scene.left.values.data(), shape), saltern::view(scene.right.values.data(), shape),
             saltern::view(costs.data(), plan.output_shape()));
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    fmt::print("Matched {}x{} pixels at {} disparities in {:.1f} ms with {}.\n", shape[3], shape[2],
               params.disparities, time.count(), plan.implementation().name);

    const int64_t pixels = shape[2] * shape[3];
    std::vector<int> best(pixels);
    for (int disparity = 1; disparity < params.disparities; ++disparity) {
        for (int64_t pixel = 0; pixel < pixels; ++pixel) {
            // The first plane keeps the lowest cost so far.
            if (const float cost = costs[disparity * pixels + pixel]; cost < costs[pixel]) {
                costs[pixel] = cost;
                best[pixel] = disparity;
            }
        }
    }
    return best;
}

/// From dark blue at 0, which is far, to red at 1.
float colour(float nearness, int channel) {
    constexpr auto stops = std::to_array<std::array<float, 3>>(
        {{25, 20, 80}, {40, 110, 230}, {40, 210, 180}, {170, 235, 60}, {255, 165, 30}, {200, 25, 25}});
    const float position = nearness * (stops.size() - 1);
    const size_t below = std::min(static_cast<size_t>(position), stops.size() - 2);
    return std::lerp(stops.at(below).at(channel), stops.at(below + 1).at(channel),
                     position - static_cast<float>(below));
}

Scene read_pair(const std::string& left, const std::string& right) {
    Scene scene{read_png(left), read_png(right), {}};
    if (scene.left.width != scene.right.width || scene.left.height != scene.right.height) {
        throw std::invalid_argument(fmt::format("{} is {}x{} but {} is {}x{}", left, scene.left.width,
                                                scene.left.height, right, scene.right.width,
                                                scene.right.height));
    }
    return scene;
}

int run(int argc, char** argv) {
    std::vector<std::string> pair;
    std::string output = "disparity.png";
    saltern::convention::Stereo params = {.disparities = 64, .kernel_size = 9, .is_multiply = false};
    bool grey = false;
    CLI::App app("Draws the disparities of a rectified photo pair. Red is near.", "saltern-stereo");
    app.option_defaults()->always_capture_default();
    app.add_option("pair", pair, "The left and right PNG files. Default: a built-in scene")
        ->expected(2)
        ->default_str("");
    app.add_option("-o,--output", output);
    app.add_option("--disparities", params.disparities)->check(CLI::Range(2, 256));
    app.add_option("--window", params.kernel_size, "The block's side, an odd number");
    app.add_flag("--grey", grey, "Write each disparity as its grey level");
    app.footer("Example:\n  saltern-stereo left.png right.png -o disparity.png");
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help) {
        return app.exit(help);
    }

    saltern::lab::check_outputs({output}, {pair.begin(), pair.end()});
    const Scene scene = pair.empty() ? synthetic_scene() : read_pair(pair[0], pair[1]);
    const std::vector<int> found = match(scene, params);
    Picture drawn(scene.left.height, scene.left.width);
    double right = 0;
    for (int64_t pixel = 0; pixel < std::ssize(found); ++pixel) {
        const auto disparity = static_cast<float>(found[pixel]);
        for (int channel = 0; channel < 3; ++channel) {
            drawn.at(channel, pixel) =
                grey ? disparity : colour(disparity / static_cast<float>(params.disparities - 1), channel);
        }
        right += pair.empty() && std::abs(found[pixel] - scene.disparities[pixel]) <= 2 ? 1 : 0;
    }
    write_png(output, drawn);
    if (pair.empty()) {
        fmt::print("{:.1f}% of the pixels are within 2 px of the truth.\n",
                   100 * right / static_cast<double>(found.size()));
    }
    fmt::print("Wrote {}.\n", output);
    return 0;
}

}  // namespace
}  // namespace stereo

int main(int argc, char** argv) try { return stereo::run(argc, argv); } catch (const std::exception& error) {
    std::cerr << "saltern-stereo: " << saltern::detail::short_line(error.what()) << '\n';
    return 2;
}
