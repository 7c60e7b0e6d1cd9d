#include "runtime/c_api/dlpack_views.h"

#include <cstring>

#include "runtime/problem/arithmetic.h"
#include "runtime/problem/text.h"

namespace saltern::detail {
namespace {

DataType type_of(const DLDataType& given) {
    for (const DataType type : {DataType::f32, DataType::f16, DataType::bf16, DataType::f64}) {
        if (const DLDataType known = dlpack_type(type);
            given.code == known.code && given.bits == known.bits && given.lanes == known.lanes) {
            return type;
        }
    }
    fail(ErrorKind::unsupported, "a tensor has DLPack's type code=", int{given.code},
         " bits=", int{given.bits}, " lanes=", given.lanes, "; the types are f32, f16, bf16 and f64");
}

}  // namespace

Dims dims_of(const int64_t* values, int count) {
    Dims dims;
    for (int axis = 0; axis < count; ++axis) {
        dims.push_back(values[axis]);
    }
    return dims;
}

DLDataType dlpack_type(DataType type) {
    return {static_cast<uint8_t>(type == DataType::bf16 ? kDLBfloat : kDLFloat),
            static_cast<uint8_t>(8 * size_of(type)), 1};
}

Backend backend_of(const DLDevice& device) {
    int type = 0;  // A caller's newer DLPack may have values that this one's enum cannot hold.
    std::memcpy(&type, &device.device_type, sizeof(type));
    switch (type) {
    case 0:
    case kDLCPU:
    case kDLCUDAHost:
        return Backend::cpu;
    case kDLCUDA:
    case kDLCUDAManaged:
        return Backend::cuda;
    case kDLOpenCL:
        return Backend::opencl;
    default:
        fail(ErrorKind::unsupported, "DLPack's device_type=", type, " is not kDLCPU, kDLCUDA or kDLOpenCL");
    }
}

View view_of(const DLTensor& tensor) {
    if (tensor.ndim < 1 || tensor.ndim > Dims::max_rank) {
        refuse("a tensor has ndim=", tensor.ndim, ", which must be from 1 to ", Dims::max_rank);
    }
    if (tensor.shape == nullptr) {
        refuse("a tensor's shape is a null pointer");
    }
    if (tensor.byte_offset > uint64_t{max_elements}) {
        refuse("a tensor's byte_offset=", tensor.byte_offset, " is past the limit of 2^48");
    }
    const Dims shape = dims_of(tensor.shape, tensor.ndim);
    return {
        .data = tensor.data,
        .type = type_of(tensor.dtype),
        .shape = shape,
        .strides = tensor.strides != nullptr ? dims_of(tensor.strides, tensor.ndim) : dense_strides(shape),
        .backend = backend_of(tensor.device),
        .byte_offset = static_cast<int64_t>(tensor.byte_offset)};
}

}  // namespace saltern::detail
