#include "apps/stereo/picture.h"

#include <png.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "autoscheduler/output_files.h"

namespace stereo {
namespace {

constexpr int64_t max_pixels = int64_t{1} << 26;

/// libpng's reader, with its errors as exceptions. Its simplified one misreads interlaced 16-bit files, and
/// changes the samples of those that name a gamma.
struct Reader {
    Reader() = default;
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }

    png_structp png = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr,
        [](png_structp, const char* cause) { throw std::invalid_argument(cause); },
        [](png_structp, const char* /*warning*/) {});
    png_infop info = png_create_info_struct(png);
};

Picture decode(std::FILE* file) {
    const Reader reader;
    const auto& [png, info] = reader;
    png_init_io(png, file);
    png_read_info(png, info);
    const int64_t height = png_get_image_height(png, info);
    const int64_t width = png_get_image_width(png, info);
    if (height * width > max_pixels) {
        throw std::invalid_argument("it has more than 2^26 pixels");
    }

    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_strip_alpha(png);
    png_set_swap(png);  // To the little-endian order of every processor that Saltern runs on.
    std::vector<uint16_t> samples(3 * height * width);
    std::vector<png_bytep> rows(height);
    for (int64_t row = 0; row < height; ++row) {
        rows[row] = reinterpret_cast<png_bytep>(&samples[3 * row * width]);
    }
    png_read_image(png, rows.data());

    Picture picture(height, width);
    for (int64_t pixel = 0; pixel < height * width; ++pixel) {
        for (int channel = 0; channel < 3; ++channel) {
            picture.at(channel, pixel) = static_cast<float>(samples[3 * pixel + channel]) / (65535.0F / 255);
        }
    }
    return picture;
}

}  // namespace

Picture read_png(const std::string& path) try {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    if (!file) {
        throw std::invalid_argument(std::strerror(errno));
    }
    return decode(file.get());
} catch (const std::invalid_argument& error) {
    throw std::invalid_argument("cannot read " + path + ": " + error.what());
}

void write_png(const std::string& path, const Picture& picture) {
    std::vector<uint8_t> bytes;
    bytes.reserve(picture.values.size());
    for (int64_t pixel = 0; pixel < picture.height * picture.width; ++pixel) {
        for (int channel = 0; channel < 3; ++channel) {
            bytes.push_back(static_cast<uint8_t>(std::lround(picture.at(channel, pixel))));
        }
    }
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    image.width = static_cast<png_uint_32>(picture.width);
    image.height = static_cast<png_uint_32>(picture.height);
    image.format = PNG_FORMAT_RGB;
    std::vector<char> encoded(PNG_IMAGE_PNG_SIZE_MAX(image));
    png_alloc_size_t size = encoded.size();
    if (png_image_write_to_memory(&image, encoded.data(), &size, 0, bytes.data(), 0, nullptr) == 0) {
        throw std::runtime_error("cannot write " + path + ": " + image.message);
    }
    saltern::lab::write_file(path, {encoded.data(), size});
}

}  // namespace stereo
