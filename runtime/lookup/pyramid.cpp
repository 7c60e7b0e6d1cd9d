#include "runtime/lookup/pyramid.h"

#include "runtime/core/copy.h"
#include "runtime/core/kernel_call.h"
#include "runtime/core/pieces.h"

namespace saltern::lookup {

using namespace detail;

namespace {

template <typename Pointer>
BasicView<Pointer> as_a_level(const BasicView<Pointer>& image) {
    return with_rank(sampling::Arrangement::channels_last(image), 5, 1);
}

}  // namespace

Pyramid::Pyramid(const Spec& spec, const Implementation& row, const sampling::Windows& windows,
                 int64_t images)
    : spec_(spec), row_(row), windows_(windows), arrangement_(row.backend), images_(images) {
    for (int64_t index = 0; index < spec.levels; ++index) {
        starts_.at(index + 1) = starts_.at(index) + arrangement_.room_for(shape_of(index)).elements();
    }
}

Dims Pyramid::shape_of(int64_t index) const {
    const auto [height, width] = spec_.b_on(index);
    return windows_.bordered({images_, 1, height, width, spec_.channels});
}

void Pyramid::for_each_pair(const View& memory, int64_t index, const auto& visit) const {
    const View fine = windows_.interior(level(memory, index - 1));
    const View coarse = windows_.interior(level(memory, index));
    if (coarse.shape.elements() > 0) {
        for_each_range({images_, std::max<int64_t>(sampling::most_indexed / fine.strides[0], 1)},
                       [&](const Range& images) { visit(slice(fine, 0, images), slice(coarse, 0, images)); });
    }
}

void Pyramid::build(Run& run, const ConstView& b, const View& memory) const {
    windows_.fill(run, memory, 0);
    copy_tensor(run, row_, as_a_level(b), windows_.interior(level(memory, 0)));
    for (int64_t index = 1; index < spec_.levels; ++index) {
        for_each_pair(memory, index, [&](const View& fine, const View& coarse) {
            call_kernel(run, row_, pool_kernel, {.rows = spec_.axes, .fine = fine, .coarse = coarse});
        });
    }
}

void Pyramid::collapse(Run& run, const View& memory, const View& grad_b) const {
    for (int64_t index = spec_.levels - 1; index > 0; --index) {
        for_each_pair(memory, index, [&](const View& fine, const View& coarse) {
            const View pooled =
                slice(slice(fine, 2, {0, spec_.axes * coarse.shape[2]}), 3, {0, 2 * coarse.shape[3]});
            call_kernel(run, row_, unpool_kernel,
                        {.rows = spec_.axes, .coarse = coarse, .earlier = pooled, .fine = pooled});
        });
    }
    copy_tensor(run, row_, windows_.interior(level(memory, 0)), as_a_level(grad_b));
}

}  // namespace saltern::lookup
