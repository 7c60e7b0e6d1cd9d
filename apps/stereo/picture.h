#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stereo {

/// Red, green and blue planes, from 0 to 255.
struct Picture {
    Picture(int64_t rows, int64_t columns) : height(rows), width(columns), values(3 * rows * columns) {}

    float& at(int channel, int64_t pixel) { return values[channel * height * width + pixel]; }
    [[nodiscard]] float at(int channel, int64_t pixel) const {
        return values[channel * height * width + pixel];
    }

    int64_t height;
    int64_t width;
    std::vector<float> values;
};

/// Any kind of PNG at its full depth, up to 2^26 pixels. Transparency is ignored.
Picture read_png(const std::string& path);

void write_png(const std::string& path, const Picture& picture);

}  // namespace stereo
