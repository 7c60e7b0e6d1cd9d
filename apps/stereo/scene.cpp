#include "apps/stereo/scene.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace stereo {
namespace {

constexpr int height = 480;
constexpr int width = 640;

struct Ball {
    double x;
    double y;
    double radius;
    double disparity;  // At its rim.
};

int disparity_at(int x, int y) {
    constexpr auto balls = std::to_array<Ball>({{190, 170, 95, 22}, {450, 200, 120, 32}, {300, 350, 80, 48}});
    double nearest = 6 + 18.0 * y / height;
    for (const Ball& ball : balls) {
        if (const double out = std::hypot(x - ball.x, y - ball.y) / ball.radius; out < 1) {
            nearest = std::max(nearest, ball.disparity + 8 * std::sqrt(1 - out * out));
        }
    }
    return static_cast<int>(std::lround(nearest));
}

}  // namespace

Scene synthetic_scene() {
    Scene scene{{height, width}, {height, width}, {}};
    std::minstd_rand random;
    for (Picture* picture : {&scene.left, &scene.right}) {
        std::ranges::generate(picture->values, [&] { return static_cast<float>(random() % 256); });
    }
    // From left to right, so that of two points that land on one pixel, the nearer comes last.
    for (int pixel = 0; pixel < height * width; ++pixel) {
        const int disparity = scene.disparities.emplace_back(disparity_at(pixel % width, pixel / width));
        for (int channel = 0; channel < 3 && disparity <= pixel % width; ++channel) {
            scene.right.at(channel, pixel - disparity) = scene.left.at(channel, pixel);
        }
    }
    return scene;
}

}  // namespace stereo
