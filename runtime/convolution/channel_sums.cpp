#include "runtime/convolution/channel_sums.h"

#include "runtime/convolution/images.h"

namespace saltern::convolution {
namespace {

using namespace detail;

int64_t budget_of(const Setting& setting) {
    return std::min<int64_t>(setting.piece_budget(0), int64_t{1} << 25);
}

/// Sums dense rows of as many elements as `total` has.
void reduce(const Toolbox& tools, const ConstView& rows, const View& total, float scale) {
    const int64_t channels = total.shape[0];
    const int64_t count = rows.shape.elements() / channels;
    const ConstView flat = reshaped(rows, {count * channels});
    if (count <= rows_per_sum) {
        tools.add_rows(flat, reshaped(total, {1, channels}), scale);
        return;
    }
    // Short rows are taken several at a time, to fill vectors.
    constexpr int64_t long_row = 256;
    const int64_t joined = std::min(count / rows_per_sum, ceil_div(long_row, channels));
    const Scratch partial(tools.run(), {ceil_div(count, joined * rows_per_sum), joined * channels});
    tools.add_rows(flat, partial.view(), 1);
    reduce(tools, partial.view(), total, scale);
}

}  // namespace

void sum_channels(const Toolbox& tools, const Setting& setting, const ConstView& image, const View& result) {
    const int64_t channels = image.shape[4];
    // The total so far, a piece's, and then the two together.
    const Scratch totals(tools.run(), {3, channels});
    const auto row = [&](int64_t index) { return without_axis(slice(totals.view(), 0, {index, 1}), 0); };
    tools.zero(totals.view());
    whole_pixels(image.shape, budget_of(setting)).for_each([&](const Box& piece) {
        const ConstView part = crop(image, piece);
        std::optional<Scratch> staged;
        if (part.type != DataType::f32 || !dense(part)) {
            tools.copy(part, staged.emplace(tools.run(), part.shape).view());
        }
        reduce(tools, staged ? staged->view() : part, row(1), setting.spec.scale);
        reduce(tools, slice(totals.view(), 0, {0, 2}), row(2), 1);
        tools.copy(row(2), row(0));
    });
    tools.copy(row(0), result);
}

int64_t channel_sums_scratch(const Setting& setting) {
    const Spec& spec = setting.spec;
    const int64_t grad = (spec.transposed ? spec.large_shape() : spec.small_shape()).elements();
    return std::min(grad, budget_of(setting)) * 17 / 16 + 12 * spec.out_channels();
}

}  // namespace saltern::convolution
