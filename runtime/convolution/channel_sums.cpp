#include "runtime/convolution/channel_sums.h"

#include "runtime/convolution/images.h"
#include "runtime/core/staging.h"

namespace saltern::convolution {
namespace {

using namespace detail;

int64_t budget_of(const SweepSetup& setup) {
    return std::min<int64_t>(setup.piece_budget(0), int64_t{1} << 25);
}

/// Sums dense rows, each as long as `total`, into `total`.
void reduce(const Kernels& kernels, const ConstView& rows, const View& total, float scale) {
    const int64_t channels = total.shape[0];
    const int64_t count = rows.shape.elements() / channels;
    const ConstView flat = reshaped(rows, {count * channels});
    if (count <= rows_per_sum) {
        kernels.add_rows(flat, reshaped(total, {1, channels}), scale);
        return;
    }
    // Short rows are taken several at a time, to fill vectors.
    constexpr int64_t long_row = 256;
    const int64_t joined = std::min(count / rows_per_sum, ceil_div(long_row, channels));
    const Scratch partial(kernels.run(), {ceil_div(count, joined * rows_per_sum), joined * channels});
    kernels.add_rows(flat, partial.view(), 1);
    reduce(kernels, partial.view(), total, scale);
}

}  // namespace

void sum_channels(const Kernels& kernels, const ConstView& image, const View& result) {
    const SweepSetup& setup = kernels.setup();
    const int64_t channels = image.shape[4];
    // The three rows hold the running total, one piece's sums, and the sum of those two.
    const Scratch totals(kernels.run(), {3, channels});
    const auto row = [&](int64_t index) { return at_index(totals.view(), 0, index); };
    kernels.zero(totals.view());
    whole_pixels(image.shape, budget_of(setup)).for_each([&](const Box& piece) {
        Staging staging(kernels.run(), setup.row, {.joined = KernelNeeds::Joined::all});
        reduce(kernels, staging.read(crop(image, piece)), row(1), setup.spec.scale);
        reduce(kernels, slice(totals.view(), 0, {0, 2}), row(2), 1);
        kernels.copy(row(2), row(0));
    });
    kernels.copy(row(0), result);
}

int64_t channel_sums_scratch(const SweepSetup& setup) {
    const Spec& spec = setup.spec;
    const int64_t grad = (spec.transposed ? spec.large_shape() : spec.small_shape()).elements();
    return std::min(grad, budget_of(setup)) * 17 / 16 + 12 * spec.out_channels();
}

}  // namespace saltern::convolution
