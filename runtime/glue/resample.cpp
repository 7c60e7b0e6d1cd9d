#include <bit>

#include "runtime/core/kernel_call.h"
#include "runtime/core/staging.h"
#include "runtime/glue/glue.h"
#include "runtime/glue/pieces.h"
#include "runtime/problem/text.h"
#include "saltern/buffer.h"

namespace saltern::glue {
namespace {

using namespace detail;

constexpr size_t most_resampled_axes = 3;

Taps identity_taps(int64_t extent) {
    Taps taps(extent, 1);
    for (int64_t position = 0; position < extent; ++position) {
        taps.add(position, position, 1);
    }
    return taps;
}

/// Which of the tensors' axes is the kernel's n, z, y, x and c, or -1 for none. The channels are the axis
/// with no taps along which the image is densest. Returns nothing if the kernel has too few axes.
std::optional<std::array<int, 5>> kernel_axes(const Resampling& resampling, const ConstView& image) {
    std::vector<int> resampled;
    std::vector<int> kept;
    for (int axis = 0; axis < image.shape.rank(); ++axis) {
        if (resampling.axes[axis] || image.shape[axis] != 1) {
            (resampling.axes[axis] ? resampled : kept).push_back(axis);
        }
    }
    std::ranges::sort(kept, std::greater(), [&](int axis) { return std::abs(image.strides[axis]); });
    std::array<int, 5> axes = {-1, -1, -1, -1, -1};
    for (const int place : {4, 0}) {
        if (!kept.empty()) {
            axes.at(place) = kept.back();
            kept.pop_back();
        }
    }
    resampled.insert(resampled.begin(), kept.begin(), kept.end());
    if (resampled.size() > most_resampled_axes) {
        return std::nullopt;
    }
    std::ranges::copy_backward(resampled, axes.begin() + 4);
    return axes;
}

template <typename Pointer>
BasicView<Pointer> on_axes(const BasicView<Pointer>& view, const std::array<int, 5>& axes) {
    BasicView<Pointer> moved = reshaped(view, {1, 1, 1, 1, 1});
    for (int place = 0; place < moved.shape.rank(); ++place) {
        if (const int axis = axes.at(place); axis >= 0) {
            moved.shape[place] = view.shape[axis];
            moved.strides[place] = view.strides[axis];
        }
    }
    return moved;
}

/// For more axes than the kernel has. Each call is spared one: an axis that stays is taken index by index,
/// and otherwise the first is resampled by itself.
void resample_in_parts(const Glue& glue, const Context& context, Resampling resampling,
                       const ConstView& image, const View& result) {
    const auto resampled =
        static_cast<size_t>(std::ranges::count_if(resampling.axes, &std::optional<Taps>::has_value));
    for (int axis = 0; axis < image.shape.rank(); ++axis) {
        if (resampled > most_resampled_axes && resampling.axes[axis]) {
            Resampling first{resampling.reduction, std::vector<std::optional<Taps>>(resampling.axes.size())};
            std::swap(first.axes[axis], resampling.axes[axis]);
            Dims shape = image.shape;
            shape[axis] = result.shape[axis];
            const Buffer between(context, DataType::f32, shape);
            glue.resample(first, image, between.view());
            glue.resample(resampling, between.view(), result);
            return;
        }
        if (resampled <= most_resampled_axes && !resampling.axes[axis] && image.shape[axis] > 1) {
            for (int64_t index = 0; index < image.shape[axis]; ++index) {
                glue.resample(resampling, slice(image, axis, {index, 1}), slice(result, axis, {index, 1}));
            }
            return;
        }
    }
}

}  // namespace

Taps::Taps(int64_t positions, int64_t most_taps) : width_(1 + 2 * std::max<int64_t>(most_taps, 1)) {
    if (positions > max_extent / width_) {
        fail(ErrorKind::unsupported, "cannot index ", most_taps, " taps for each of ", positions,
             " positions");
    }
    table_.resize(positions * width_);
}

void Taps::add(int64_t position, int64_t source, float weight) {
    float* row = &table_[position * width_];
    const auto count = std::bit_cast<int32_t>(row[0]);
    row[0] = std::bit_cast<float>(count + 1);
    row[1 + 2 * count] = std::bit_cast<float>(static_cast<int32_t>(source));
    row[2 + 2 * count] = weight;
}

void Glue::resample(const Resampling& resampling, const ConstView& image, const View& result) const {
    if (result.shape.elements() == 0) {
        return;
    }
    const std::optional<std::array<int, 5>> found = kernel_axes(resampling, image);
    if (!found) {
        resample_in_parts(*this, context_, resampling, image, result);
        return;
    }
    const std::array<int, 5>& axes = *found;
    const ConstView source = on_axes(image, axes);
    const View target = on_axes(result, axes);
    if (slice(source, 0, {0, 1}).shape.elements() > max_extent) {
        fail(ErrorKind::unsupported, "an image of shape=", image.shape, " has more than ", max_extent,
             " elements");
    }

    std::array<std::optional<Taps>, 3> identities;
    std::array<ConstView, 3> tables;
    int64_t budget = 4 * task_elements;  // Most taps are of pixels that a neighbour has just read.
    for (int place = 0; place < 3; ++place) {
        const int axis = axes.at(1 + place);
        const std::optional<Taps>& given = axis >= 0 ? resampling.axes[axis] : identities.at(place);
        const Taps& taps =
            given ? *given : identities.at(place).emplace(identity_taps(source.shape[1 + place]));
        tables.at(place) = taps.table();
        budget /= taps.most_taps();
    }
    constexpr int64_t least_budget = 64;  // The kernel's widest tile.
    Dims limits = target.shape;
    limits[0] = 1;
    const Pieces pieces(target.shape, limits, std::clamp(budget, least_budget, task_elements));

    Run run(context_.engine(), nullptr);
    Staging whole(run, row_);
    const ConstView ready = whole.ready(slice(source, 0, {0, 1})) ? source : whole.copy_of(source);
    run.for_each(pieces.count(), true, [&](int64_t index) {
        const auto box = pieces.at(index);
        View piece = target;
        for (int axis = 0; axis < target.shape.rank(); ++axis) {
            piece = slice(piece, axis, box.at(axis));
        }
        Staging staging(run, row_);
        call_kernel(run, row_,
                    resampling.reduction == Resampling::Reduction::sum ? sum_kernel : maximum_kernel,
                    {.tables = {slice(tables[2], 0, box[3]), slice(tables[1], 0, box[2]),
                                slice(tables[0], 0, box[1])},
                     .image = slice(slice(ready, 0, box[0]), 4, box[4]),
                     .result = staging.write(piece)});
        staging.write_back();
    });
}

}  // namespace saltern::glue
