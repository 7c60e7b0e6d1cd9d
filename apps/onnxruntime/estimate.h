#pragma once

// What a stretch would gain over ONNX Runtime's own kernels. docs/onnxruntime.md says how it was measured.

#include "apps/onnxruntime/resources.h"
#include "apps/onnxruntime/translation.h"

namespace saltern::onnx {

/// The tensor's elements, with a typical value for each extent that is not known.
double typical_elements(const Tensor& tensor);

struct LayerEstimate {
    double saved = 0;  ///< In one thread's microseconds. It may be negative.
    std::string_view why_it_would_lose = {};
};

/// Takes a layer with its own program. Throws if Saltern has no plan for it.
LayerEstimate estimate_layer(const Node& layer, const Program& program, Resources& resources);

/// The microseconds that any other node saves, and that a tensor takes to cross a stretch's border.
double saved_by_other(const Node& node);
double cost_of_border(const Tensor& tensor);

/// The microseconds that it takes to enter a stretch.
inline constexpr double cost_of_stretch = 3;

}  // namespace saltern::onnx
