#pragma once

// What a stretch would gain over ONNX Runtime's own kernels. docs/onnxruntime.md says how it was measured.

#include "apps/onnxruntime/resources.h"
#include "apps/onnxruntime/translation.h"

namespace saltern::onnx {

/// The tensor's elements, with a typical value for each extent that is not known.
double typical_elements(const Tensor& tensor);

/// Savings and costs are in one thread's microseconds.
struct Estimate {
    double saved = 0;  ///< It may be negative.
    /// Whether ONNX Runtime runs the layer in its blocked layout, and so has borders of its own to convert.
    bool is_blocked = false;
    std::string_view why_it_would_lose = {};
    std::string method = {};
};

/// Takes a layer with its own program. Throws if Saltern has no plan for it.
Estimate estimate_layer(const Node& layer, const Program& program, Resources& resources);
Estimate estimate_other(const Node& node, int threads);

double cost_of_border(const Tensor& tensor, bool is_blocked);
double cost_of_stretch(int threads);

}  // namespace saltern::onnx
