#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <vector>

#include "saltern/view.h"

namespace saltern::python {

/// Python's tensors as views. It keeps their memory alive.
class Tensors {
public:
    /// Throws for anything but DLPack tensors of Saltern's types on one device.
    Tensors(const nanobind::tuple& objects, bool writable);

    [[nodiscard]] const std::vector<View>& views() const { return views_; }

    /// Their shapes, the first one's type, and the CUDA device or None: all that a plan depends on.
    [[nodiscard]] nanobind::tuple description() const;

    [[nodiscard]] bool on_device_of(const Tensors& other) const { return cuda_device_ == other.cuda_device_; }

private:
    std::vector<nanobind::ndarray<nanobind::ro>> arrays_;
    std::vector<View> views_;
    int cuda_device_ = -1;
};

nanobind::tuple tuple_of(const Dims& dims);
Dims dims_of(const std::vector<int64_t>& values);

}  // namespace saltern::python
