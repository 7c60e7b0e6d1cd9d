// The nodes that are Saltern's operators.

#include <algorithm>

#include "apps/onnxruntime/nodes/planned.h"
#include "apps/onnxruntime/nodes/views.h"
#include "apps/onnxruntime/nodes/window.h"
#include "saltern/convolution.h"
#include "saltern/correlation.h"
#include "saltern/lrn.h"
#include "saltern/vol2col.h"

namespace saltern::onnx {
namespace {

using namespace detail;

ConvolutionParams convolution_params(const Translation& node, const Window& window, const Dims& weights,
                                     bool transposed) {
    const std::vector<int64_t> stated = node->list("kernel_shape");
    Translation::require(stated.empty() || std::ranges::equal(stated, window.kernel),
                         "its kernel_shape is not its weights'");
    const auto groups = node->attribute<int64_t>("group", 1);
    Translation::require(groups >= 1 && weights[0] % groups == 0 && weights[0] > 0,
                         "its groups do not divide its weights");
    ConvolutionParams params{.out_channels = transposed ? weights[1] * groups : weights[0],
                             .kernel = window.kernel,
                             .stride = window.stride,
                             .dilation = window.dilation,
                             .auto_pad = window.auto_pad,
                             .output_padding = dims_of(node->list("output_padding")),
                             .output_shape = dims_of(node->list("output_shape")),
                             .groups = groups,
                             .bias = node->input(2) != nullptr};
    // ONNX Runtime also takes the batch and the channels there.
    while (params.output_shape.rank() > window.kernel.rank()) {
        params.output_shape.erase(0);
    }
    if (!window.is_same() && params.output_shape.rank() == 0) {
        params.pad_begin = window.pad_begin;
        params.pad_end = window.pad_end;
    }
    return params;
}

/// A signature has this too, but to ask one for each layer would double what a new shape costs.
Dims result_shape(const Convolving& layer, const Window& window, const Dims& x) {
    const ConvolutionParams& params = layer.params;
    Dims shape = {x[0], params.out_channels};
    for (int axis = 0; axis < window.kernel.rank(); ++axis) {
        const int64_t extent = std::min(x[2 + axis], max_extent), stride = window.stride[axis];
        const int64_t overhang = window.span(axis) - window.pad_begin[axis] - window.pad_end[axis];
        const int64_t extra = params.output_padding.rank() > axis ? params.output_padding[axis] : 0;
        shape.push_back(layer.op == &convolution_operator ? floor_div(extent - overhang, stride) + 1
                                                          : (extent - 1) * stride + overhang + extra);
        if (shape[2 + axis] < 1 || window.is_same() || params.output_shape.rank() != 0) {
            return signature_of(*layer.op, to_problem(*layer.op, params, {x})).outputs[0].shape;
        }
    }
    return shape;
}

Values convolution(Translation& node) {
    Values operands = {node.input(0), node.input(1)};
    const Tensor& weights = *node->input(1);
    const bool is_dequantised =
        weights.producer != nullptr && weights.producer->type.ends_with("DequantizeLinear");
    Translation::require(weights.is_constant,
                         is_dequantised ? "it is quantised" : "its weights are not constant");
    const Dims shape = weights.shape.value_or(Dims());
    Translation::require(shape.rank() >= 3, "its weights have too few axes");

    const bool transposed = node->type == "ConvTranspose";
    const Window window(node, dims_of({shape.begin() + 2, shape.end()}));
    const Operator& op = transposed ? deconvolution_operator : convolution_operator;
    const ConvolutionParams params = convolution_params(node, window, shape, transposed);
    const Convolving layer{&op, params, to_problem(op, params, {}).text(), weights.name};
    if (params.bias) {
        operands.push_back(node.input(2));
    }
    const int64_t channels = transposed ? shape[0] : shape[1] * params.groups;
    return {node.step(operands, [=](Forms forms) {
        const Dims& x = forms[0].shape;
        if (x.rank() != shape.rank() || x[1] != channels) {
            refuse("an input of shape ", x, " does not fit weights of shape ", shape,
                   " with group=", params.groups);
        }
        return Resolved{{result_shape(layer, window, x)}, layer};
    })};
}

Values lrn(Translation& node) {
    const LrnParams params{.size = node->attribute<int64_t>("size", 0),
                           .alpha = node->attribute("alpha", 1e-4F),
                           .beta = node->attribute("beta", 0.75F),
                           .k = node->attribute("bias", 1.0F)};
    return {node.step({node.input(0)}, [=](Forms forms) {
        if (forms[0].shape.elements() == 0) {
            return viewed(whole(forms[0].shape));
        }
        return resolve(
            {&lrn_operator, lrn_implementations, to_problem(lrn_operator, params, {forms[0].shape}), true});
    })};
}

Values correlation(Translation& node) {
    const Problem keys = exported_keys(node, correlation_operator, 2);
    // Keys that are refused even for a large image, as a later release's might be, leave the function to its
    // body.
    const std::string* groups = keys.find("groups");
    signature_of(correlation_operator,
                 Problem(keys).set("shape", concat("1x", groups != nullptr ? *groups : "1", "x4096x4096")));
    return {node.step(node.inputs(), [=](Forms forms) {
        return resolve({&correlation_operator, correlation_implementations,
                        Problem(keys).set("shape", concat(forms[0].shape))});
    })};
}

/// The forms are those of the columns, the image's extents and the kernel's.
Planned col2vol(const Window& window, Forms forms) {
    const Dims& columns = forms[0].shape;
    const Dims kernel = dims_of(forms[2].integers);
    if (columns.rank() != 3 || kernel.rank() != window.kernel.rank() || std::ranges::min(kernel) < 1) {
        refuse("columns of shape ", columns, " do not fit block_shape=", kernel);
    }
    Dims shape = dims_of(forms[1].integers);
    shape.insert(0, columns[1] / kernel.elements());
    shape.insert(0, columns[0]);
    const Vol2ColParams params{.kernel = kernel,
                               .stride = window.stride,
                               .dilation = window.dilation,
                               .pad_begin = window.pad_begin,
                               .pad_end = window.pad_end};
    return {&col2vol_operator, vol2col_backward_implementations,
            to_problem(col2vol_operator, params, {shape})};
}

/// ONNX's columns are [N, C * taps, patches], and Saltern's have an axis for each factor.
Resolved split_columns(const Dims& columns, const Dims& shape) {
    const int first_patch = shape.rank() / 2 + 1;
    Viewing viewing{std::vector<Viewing::Axis>(shape.rank())};
    Dims joined = {1, 1, 1};
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        const int source = axis == 0 ? 0 : axis < first_patch ? 1 : 2;
        viewing.axes[axis] = {source, {0, shape[axis], joined[source]}};
        joined[source] *= shape[axis];
    }
    if (joined != columns) {
        refuse("the columns have shape ", columns, ", and must have ", joined);
    }
    return {{shape}, viewing};
}

Values col2im(Translation& node) {
    const Values inputs = {node.input(0), node.integers(1), node.integers(2)};
    const Dims axes = node->input(2)->shape.value_or(Dims());
    Translation::require(axes.rank() == 1 && axes[0] >= 1 && axes[0] <= 3,
                         "it is not known to have one to three spatial axes");
    const Window window(node, dims_of(std::vector<int64_t>(axes[0], 1)));
    const Value split = node.step(inputs, [=](Forms forms) {
        return split_columns(forms[0].shape,
                             signature_of(col2vol_operator, col2vol(window, forms).problem).inputs[0].shape);
    });
    return {node.step({split, inputs[0], inputs[1], inputs[2]},
                      [=](Forms forms) { return resolve(col2vol(window, forms.subspan(1))); })};
}

Values quantised(Translation& /*node*/) {
    fail(ErrorKind::unsupported, "it is quantised");
}

Values already_optimised(Translation& /*node*/) {
    fail(ErrorKind::unsupported, "ONNX Runtime rewrote it before this file was saved");
}

}  // namespace

Translators layer_translators() {
    static constexpr auto all = std::to_array<Translator>({
        {"Col2Im", Role::layer, col2im},
        {"Conv", Role::layer, convolution},
        {"ConvInteger", Role::layer, quantised},
        {"ConvTranspose", Role::layer, convolution},
        {"LRN", Role::layer, lrn},
        {"QLinearConv", Role::layer, quantised},
        {"com.microsoft.FusedConv", Role::layer, already_optimised},
        {"com.microsoft.nchwc.Conv", Role::layer, already_optimised},
        {"saltern.Correlation", Role::layer, correlation},
    });
    return all;
}

}  // namespace saltern::onnx
