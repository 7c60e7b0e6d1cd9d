#include "apps/stereo/picture.h"

#include <png.h>

#include <cmath>
#include <stdexcept>

#include "autoscheduler/output_file.h"

namespace stereo {
namespace {

constexpr int64_t max_pixels = int64_t{1} << 26;

png_image blank_image() {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    return image;
}

}  // namespace

Picture read_png(const std::string& path) {
    png_image image = blank_image();
    const auto require = [&](bool done, const char* cause) {
        if (!done) {
            png_image_free(&image);
            throw std::invalid_argument("cannot read " + path + ": " + cause);
        }
    };
    require(png_image_begin_read_from_file(&image, path.c_str()) != 0, image.message);
    const int64_t pixels = int64_t{image.width} * image.height;
    require(pixels <= max_pixels, "it has more than 2^26 pixels");

    image.format = PNG_FORMAT_RGBA;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    std::vector<uint8_t> bytes(4 * pixels);
    require(png_image_finish_read(&image, nullptr, bytes.data(), 0, nullptr) != 0, image.message);

    Picture picture(image.height, image.width);
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
        for (int channel = 0; channel < 3; ++channel) {
            picture.at(channel, pixel) = bytes[4 * pixel + channel];
        }
    }
    return picture;
}

void write_png(const std::string& path, const Picture& picture) {
    std::vector<uint8_t> bytes;
    bytes.reserve(picture.values.size());
    for (int64_t pixel = 0; pixel < picture.height * picture.width; ++pixel) {
        for (int channel = 0; channel < 3; ++channel) {
            bytes.push_back(static_cast<uint8_t>(std::lround(picture.at(channel, pixel))));
        }
    }
    png_image image = blank_image();
    image.width = static_cast<png_uint_32>(picture.width);
    image.height = static_cast<png_uint_32>(picture.height);
    image.format = PNG_FORMAT_RGB;
    std::vector<char> encoded(PNG_IMAGE_PNG_SIZE_MAX(image));
    png_alloc_size_t size = encoded.size();
    if (png_image_write_to_memory(&image, encoded.data(), &size, 0, bytes.data(), 0, nullptr) == 0) {
        throw std::runtime_error("cannot write " + path + ": " + image.message);
    }
    saltern::lab::OutputFile file(path);
    file.stream().write(encoded.data(), static_cast<std::streamsize>(size));
    file.close();
    file.commit();
}

}  // namespace stereo
