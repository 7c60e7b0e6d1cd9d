#include "runtime/sampling/windows.h"

#include "runtime/core/kernel_call.h"
#include "runtime/core/pieces.h"
#include "runtime/core/scratch.h"

namespace saltern::sampling {

using namespace detail;

Dims Windows::bordered(Dims image) const {
    image[2] += 2 * size_.height;
    image[3] += 2 * size_.width;
    return image;
}

Dims Windows::origins_shape(const Dims& windows) {
    return {2, windows[0], windows[1], windows[2], windows[3]};
}

Dims Windows::cells_shape(const Dims& windows) const {
    return {size_.height, size_.width, windows[0], windows[1], windows[2], windows[3]};
}

Dims Windows::bounds_shape(const Dims& origins, const Size<int64_t>& block) {
    return {
        2, 2, origins[1], origins[2], ceil_div(origins[3], block.height), ceil_div(origins[4], block.width)};
}

void Windows::fill(Run& run, const View& dense, float value) const {
    const View all = reshaped(dense, {dense.shape.elements()});
    for_each_range({all.shape[0], most_indexed}, [&](const Range& part) {
        call_kernel(run, row_, slots_.fill(), {.value = value, .filled = slice(all, 0, part)});
    });
}

void Windows::blend(Run& run, const ConstView& origins, const ConstView& cells, const ConstView& image,
                    const View& values, bool adds) const {
    call_kernel(run, row_, slots_.blend(),
                {.adds = adds,
                 .origins = origins,
                 .cells = cells,
                 .image = image,
                 .earlier = values,
                 .values = values});
}

void Windows::compare(Run& run, const ConstView& origins, const ConstView& values, const ConstView& image,
                      const View& cells) const {
    call_kernel(run, row_, slots_.compare(),
                {.window = size_, .origins = origins, .values = values, .image = image, .cells = cells});
}

void Windows::bound(Run& run, const ConstView& origins, const Size<int64_t>& block,
                    const View& bounds) const {
    call_kernel(run, row_, slots_.bounds(), {.block = block, .origins = origins, .bounds = bounds});
}

void Windows::spread(Run& run, const ConstView& origins, const ConstView& cells, const ConstView& values,
                     const View& image) const {
    if (row_.backend == Backend::cpu) {
        call_kernel(run, row_, slots_.scatter(),
                    {.extents = Size{image.shape[2], image.shape[3]},
                     .origins = origins,
                     .cells = cells,
                     .values = values,
                     .image = image});
        return;
    }
    constexpr Size<int64_t> one_run = {1, run_length};
    constexpr Size<int64_t> one_band = {1, int64_t{run_length} * run_length};
    const Scratch runs(run, bounds_shape(origins.shape, one_run));
    const Scratch bands(run, bounds_shape(origins.shape, one_band));
    bound(run, origins, one_run, runs.view());
    bound(run, origins, one_band, bands.view());
    call_kernel(run, row_, slots_.gather(),
                {.bands = bands.view(),
                 .runs = runs.view(),
                 .origins = origins,
                 .cells = cells,
                 .values = values,
                 .earlier = interior(image),
                 .image = interior(image)});
}

}  // namespace saltern::sampling
