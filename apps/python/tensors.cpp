#include "apps/python/tensors.h"

#include <nanobind/stl/string_view.h>

#include <bit>

#include "runtime/c_api/dlpack_views.h"
#include "runtime/problem/text.h"

namespace saltern::python {
namespace {

namespace nb = nanobind;

nb::ndarray<nb::ro> imported(nb::handle object, bool writable) {
    if (nb::ndarray<> array; writable && nb::try_cast(object, array, false)) {
        return nb::ndarray<nb::ro>(array);
    }
    if (nb::ndarray<nb::ro> array; !writable && nb::try_cast(object, array, false)) {
        return array;
    }
    throw nb::type_error(
        detail::concat(writable ? "an output" : "an input", " of type ", nb::inst_name(object).c_str(),
                       " gives no ", writable ? "writable " : "",
                       "DLPack tensor of floating-point numbers in this machine's byte order")
            .c_str());
}

View view_of(const nb::ndarray<nb::ro>& array) {
    // DLPack's struct has no const.
    return detail::view_of({.data = const_cast<void*>(array.data()),
                            .device = {static_cast<DLDeviceType>(array.device_type()), array.device_id()},
                            .ndim = static_cast<int>(array.ndim()),
                            .dtype = std::bit_cast<DLDataType>(array.dtype()),
                            .shape = const_cast<int64_t*>(array.shape_ptr()),
                            .strides = const_cast<int64_t*>(array.stride_ptr()),
                            .byte_offset = 0});
}

}  // namespace

Tensors::Tensors(const nb::tuple& objects, bool writable) {
    if (objects.empty()) {
        detail::refuse("no ", writable ? "outputs" : "inputs", " were given");
    }
    arrays_.reserve(objects.size());
    views_.reserve(objects.size());
    for (const nb::handle object : objects) {
        const auto& array = arrays_.emplace_back(imported(object, writable));
        const View& view = views_.emplace_back(view_of(array));
        if (view.backend == Backend::opencl) {
            detail::fail(ErrorKind::unsupported, "OpenCL tensors need their context: use the C or C++ API");
        }
        const int device = view.backend == Backend::cuda ? array.device_id() : -1;
        if (views_.size() > 1 && device != cuda_device_) {
            detail::refuse("tensor ", views_.size(), " is not on the same device as the first");
        }
        cuda_device_ = device;
    }
}

nb::tuple Tensors::description() const {
    nb::list shapes;
    for (const View& view : views_) {
        shapes.append(tuple_of(view.shape));
    }
    return nb::make_tuple(nb::tuple(shapes), name_of(views_.front().type),
                          cuda_device_ < 0 ? nb::none() : nb::cast(cuda_device_));
}

nb::tuple tuple_of(const Dims& dims) {
    nb::list extents;
    for (const int64_t extent : dims) {
        extents.append(extent);
    }
    return nb::tuple(extents);
}

Dims dims_of(const std::vector<int64_t>& values) {
    return detail::dims_of(values.data(), static_cast<int>(values.size()));
}

}  // namespace saltern::python
