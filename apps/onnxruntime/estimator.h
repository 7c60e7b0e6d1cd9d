#pragma once

#include "apps/onnxruntime/resources.h"
#include "apps/onnxruntime/typical_forms.h"

namespace saltern::onnx {

struct Estimate {
    double saved = 0;  ///< It may be negative.
    /// Whether ONNX Runtime runs the layer in its blocked layout, and so has borders of its own to convert.
    bool is_blocked = false;
    std::string_view why_it_would_lose = {};
    std::string method = {};
};

/// Says what a stretch would gain over ONNX Runtime's own kernels, in one thread's microseconds.
/// docs/onnxruntime.md says how the constants were measured.
class Estimator {
public:
    explicit Estimator(Resources& resources) : resources_(resources) {}

    /// Takes the nodes in their order, each with a program of its own. Throws if Saltern has no plan for a
    /// layer.
    Estimate of_node(const Node& node, const Translation& alone);

    [[nodiscard]] double cost_of_border(const Tensor& tensor, bool is_blocked) const;
    [[nodiscard]] double cost_of_stretch() const;

private:
    Estimate of_convolution(const Node& node, const Convolving& layer);
    [[nodiscard]] double saved_by_other(const Node& node) const;

    Resources& resources_;
    TypicalForms typical_;
};

}  // namespace saltern::onnx
