#include "runtime/core/kernel_call.h"

#include <utility>

#include "runtime/problem/text.h"

namespace saltern::detail {
namespace {

/// Kernels take 16-bit floats as their bits: Halide's own types for them do not work on every target.
halide_type_t element_type(DataType type) {
    const auto bits = static_cast<uint8_t>(8 * size_of(type));
    return {bits == 16 ? halide_type_uint : halide_type_float, bits};
}

/// Launchers cut problems into pieces that 32 bits can index. If one fails to, this throws rather than wrap.
int32_t as_index(int64_t value) {
    if (!std::in_range<int32_t>(value)) {
        fail(ErrorKind::unsupported, "the kernel would be given ", value,
             ", which is past its 32-bit indices");
    }
    return static_cast<int32_t>(value);
}

}  // namespace

void KernelCall::add_tensor(const ConstView& view) {
    auto& [buffer, dimensions, place] = tensors_.at(tensor_count_++);
    const int rank = view.shape.rank();
    for (int axis = 0; axis < rank; ++axis) {
        // The stride of a single element means nothing, and may be too large for Halide.
        const int64_t stride = view.shape[axis] == 1 ? 1 : view.strides[axis];
        dimensions[rank - 1 - axis] = {0, as_index(view.shape[axis]), as_index(stride)};
    }
    buffer = {};
    buffer.type = element_type(view.type);
    buffer.dimensions = rank;
    buffer.dim = dimensions.data();
    void* memory = const_cast<void*>(view.data);
    if (const Queue* queue = run_.queue()) {
        place = {memory, view.byte_offset, queue->checked_bytes(memory)};
        buffer.device = reinterpret_cast<uintptr_t>(&place);
    } else {
        buffer.host = static_cast<uint8_t*>(memory) + view.byte_offset;
    }
    arguments_.at(count_++) = &buffer;
}

void KernelCall::add_tensor(const View& output) {
    add_tensor(ConstView(output));
    tensors_.at(tensor_count_ - 1).place.is_output = true;
}

void KernelCall::query_bounds(Kernel kernel) {
    const auto given = tensors_;
    run_.call(kernel, arguments_.data());
    for (int tensor = 0; tensor < tensor_count_; ++tensor) {
        for (int axis = 0; axis < given[tensor].buffer.dimensions; ++axis) {
            const halide_dimension_t& needed = tensors_[tensor].dimensions[axis];
            const int extent = given[tensor].dimensions[axis].extent;
            if (needed.min < 0 || needed.min + needed.extent > extent) {
                fail(ErrorKind::unsupported, "they need ", needed.extent, " elements along an axis of ",
                     extent);
            }
        }
    }
}

void KernelCall::add_integer(int64_t value) {
    scalars_.at(count_).u.i32 = as_index(value);
    arguments_[count_] = &scalars_[count_];
    ++count_;
}

void KernelCall::add_real(float value) {
    scalars_.at(count_).u.f32 = value;
    arguments_[count_] = &scalars_[count_];
    ++count_;
}

}  // namespace saltern::detail
