#include "runtime/repack/repack.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/core/kernel_call.h"
#include "runtime/core/view_algebra.h"
#include "runtime/repack/conversions.h"

namespace saltern::detail {
namespace {

/// Two views whose axes are changed in step.
struct Copy {
    ConstView source;
    View target;

    [[nodiscard]] int rank() const { return target.shape.rank(); }

    template <typename Change>
    void apply(Change change) {
        source = change(source);
        target = change(target);
    }

    void move(int from, int to) {
        apply([&](const auto& view) { return move_axis(view, from, to); });
    }

    void drop(int axis) {
        apply([&](const auto& view) { return without_axis(view, axis); });
    }
};

/// Orders the axes as the target lies in memory, and joins those that run on from each other.
void simplify(Copy& copy) {
    for (int axis = copy.rank() - 1; axis >= 0; --axis) {
        if (copy.target.shape[axis] == 1) {
            copy.drop(axis);
        } else if (copy.target.strides[axis] < 0) {
            copy.apply([&](const auto& view) { return reverse_axis(view, axis); });
        }
    }
    for (int axis = 0; axis < copy.rank(); ++axis) {
        const Dims& strides = copy.target.strides;
        copy.move(static_cast<int>(std::max_element(strides.begin() + axis, strides.end()) - strides.begin()),
                  axis);
    }
    for (int inner = copy.rank() - 1; inner > 0; --inner) {
        if (runs_on(copy.source, inner) && runs_on(copy.target, inner)) {
            copy.apply([&](const auto& view) { return joined(view, inner); });
        }
    }
}

/// The kernel transposes its two inner axes, so the source's finest axis should be one of them.
void arrange(Copy& copy) {
    simplify(copy);
    const Dims& strides = copy.source.strides;
    const auto* finest =
        std::ranges::min_element(strides, {}, [](int64_t stride) { return std::abs(stride); });
    if (const auto axis = static_cast<int>(finest - strides.begin()); axis < copy.rank() - 2) {
        copy.move(axis, copy.rank() - 2);
    }
    // A CPU's rows that are shorter than a vector cost far more than long ones with a stride.
    constexpr int64_t vector = 8;
    if (const int last = copy.rank() - 1;
        last > 0 && copy.target.backend == Backend::cpu && copy.target.shape[last] < vector) {
        int longer = last;
        while (longer >= 0 && copy.target.shape[longer] < vector) {
            --longer;
        }
        copy.move(longer < 0 ? last : longer, last);
    }
    // Each step along an axis that the kernel lacks is another call, so those should be the shortest.
    for (int axis = 0; axis < copy.rank() - repack::rank; ++axis) {
        const Dims& shape = copy.target.shape;
        copy.move(static_cast<int>(std::min_element(shape.begin() + axis, shape.end() - 2) - shape.begin()),
                  axis);
    }
    while (copy.rank() < repack::rank) {
        copy.apply([](const auto& view) { return with_axis(view, 0, 1, 0); });
    }
}

void copy_with(Run& run, Kernel kernel, Copy copy) {
    if (copy.rank() == repack::rank && indexable(copy.source) && indexable(copy.target)) {
        KernelCall(run).tensor(copy.source).tensor(copy.target)(kernel);
        return;
    }
    // Too many axes, or too far apart: halve the outermost that has more than one element.
    if (copy.rank() > repack::rank && copy.target.shape[0] == 1) {
        copy.drop(0);
        copy_with(run, kernel, copy);
        return;
    }
    const Dims& shape = copy.target.shape;
    const auto axis =
        static_cast<int>(std::ranges::find_if(shape, [](int64_t n) { return n > 1; }) - shape.begin());
    for_each_range(shape[axis], ceil_div(shape[axis], 2), 1, [&](const Range& half) {
        copy_with(run, kernel, {slice(copy.source, axis, half), slice(copy.target, axis, half)});
    });
}

}  // namespace

void copy_tensor(Run& run, const Implementation& row, const ConstView& source, const View& target) {
    const auto* conversion = std::ranges::find_if(repack::conversions, [&](const repack::Conversion& known) {
        const bool same_bits = known.from == known.to && source.type == target.type &&
                               size_of(known.from) == size_of(source.type);
        return same_bits || (known.from == source.type && known.to == target.type);
    });
    Copy copy{source, target};
    arrange(copy);
    copy_with(run, row.kernels[conversion - repack::conversions.begin()], copy);
}

}  // namespace saltern::detail
