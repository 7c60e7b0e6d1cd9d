#include "runtime/core/copy.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/core/kernel_call.h"
#include "runtime/core/pieces.h"
#include "runtime/repack/contract.h"

namespace saltern::detail {
namespace {

using Copy = ZippedViews<1>;

/// The kernel transposes its two inner axes, so the source's finest axis should be one of them.
void arrange(Copy& copy) {
    copy.simplify();
    const Dims& strides = copy.inputs[0].strides;
    const auto* finest =
        std::ranges::min_element(strides, {}, [](int64_t stride) { return std::abs(stride); });
    if (const auto axis = static_cast<int>(finest - strides.begin()); axis < copy.rank() - 2) {
        copy.move(axis, copy.rank() - 2);
    }
    // On a CPU, rows that are shorter than a vector cost far more than long rows with a stride.
    constexpr int64_t vector = 8;
    if (const int last = copy.rank() - 1;
        last > 0 && copy.output.backend == Backend::cpu && copy.shape()[last] < vector) {
        int longer = last;
        while (longer >= 0 && copy.shape()[longer] < vector) {
            --longer;
        }
        copy.move(longer < 0 ? last : longer, last);
    }
    // Each step along an axis that the kernel lacks is another call, so those should be the shortest.
    for (int axis = 0; axis < copy.rank() - repack::rank; ++axis) {
        const Dims& shape = copy.shape();
        copy.move(static_cast<int>(std::min_element(shape.begin() + axis, shape.end() - 2) - shape.begin()),
                  axis);
    }
    copy.raise_rank_to(repack::rank);
}

void copy_with(Run& run, const Implementation& row, KernelSlot<repack::Arguments> kernel, Copy copy) {
    if (copy.rank() == repack::rank && copy.all_of(indexable)) {
        call_kernel(run, row, kernel, {.source = copy.inputs[0], .target = copy.output});
        return;
    }
    // There are too many axes, or their elements are too far apart.
    if (copy.rank() > repack::rank && copy.shape()[0] == 1) {
        copy.drop(0);
        copy_with(run, row, kernel, copy);
        return;
    }
    const int axis = outermost_long_axis(copy.shape());
    for_each_half(copy.shape()[axis],
                  [&](const Range& half) { copy_with(run, row, kernel, copy.sliced(axis, half)); });
}

}  // namespace

void copy_tensor(Run& run, const Implementation& row, const ConstView& source, const View& target) {
    if (target.shape.elements() == 0) {
        return;
    }
    const auto* conversion = std::ranges::find_if(repack::conversions, [&](const repack::Conversion& known) {
        const bool same_bits = known.from == known.to && source.type == target.type &&
                               size_of(known.from) == size_of(source.type);
        return same_bits || (known.from == source.type && known.to == target.type);
    });
    Copy copy{{source}, target};
    arrange(copy);
    copy_with(run, *row.repack, conversion->kernel, copy);
}

}  // namespace saltern::detail
