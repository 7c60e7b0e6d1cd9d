#pragma once

#include "apps/onnxruntime/work.h"

namespace saltern::onnx {

/// Each axis of the shape, whole and in its place.
Viewing whole(const Dims& shape);

Resolved viewed(Viewing viewing);

/// The forms are those of the tensor, and of Slice's starts, ends, axes and steps.
Viewing sliced(std::span<const Form> forms);

}  // namespace saltern::onnx
