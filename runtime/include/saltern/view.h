#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "saltern/dims.h"

namespace saltern {

enum class DataType { f32, f16, bf16, f64 };

/// Channels come first or last, at any rank. Only LRN takes oneDNN's blocked layouts, which are
/// [N, blocks, spatial..., lanes].
enum class Layout { nchw, nhwc, nchw8c, nchw16c };

/// Where kernels run and where a tensor's memory lives.
enum class Backend { cpu, opencl, cuda };

size_t size_of(DataType type);
std::string_view name_of(DataType type);
std::string_view name_of(Layout layout);
std::string_view name_of(Backend backend);

/// Returns the channels in a block, or zero for a plain layout.
constexpr int channel_block(Layout layout) {
    return layout == Layout::nchw8c ? 8 : layout == Layout::nchw16c ? 16 : 0;
}

/// What a plan is made for. The shape is logical (N, C, spatial...), whatever the layout.
struct TensorDesc {
    Dims shape;
    DataType type = DataType::f32;
    Layout layout = Layout::nchw;
};

/// These convert between a logical shape and the layout's physical one. A blocked shape converts back with
/// its channels rounded up to whole blocks.
Dims physical_shape(const Dims& logical, Layout layout);
Dims logical_shape(const Dims& physical, Layout layout);

/// A tensor that someone else owns. Strides count elements and may be zero or negative.
template <typename Pointer>
struct BasicView {
    Pointer data = nullptr;  ///< A host pointer, a CUDA device pointer or a cl_mem.
    DataType type = DataType::f32;
    Dims shape;  ///< Physical: N, H, W, C for channels last.
    Dims strides = dense_strides(shape);
    Backend backend = Backend::cpu;
    int64_t byte_offset = 0;  ///< From `data` to the element at index zero.

    [[nodiscard]] TensorDesc desc(Layout layout = Layout::nchw) const {
        return {logical_shape(shape, layout), type, layout};
    }

    // NOLINTNEXTLINE(google-explicit-constructor): as a pointer converts to a pointer to const.
    operator BasicView<const void*>() const
        requires std::same_as<Pointer, void*>
    {
        return {data, type, shape, strides, backend, byte_offset};
    }
};

using View = BasicView<void*>;
using ConstView = BasicView<const void*>;

/// A dense f32 tensor in host memory.
inline View view(float* data, const Dims& shape) {
    return {.data = data, .shape = shape};
}
inline ConstView view(const float* data, const Dims& shape) {
    return {.data = data, .shape = shape};
}

}  // namespace saltern
