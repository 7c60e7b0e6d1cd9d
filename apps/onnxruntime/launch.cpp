#include "apps/onnxruntime/launch.h"

#include "runtime/contract/view_algebra.h"

namespace saltern::onnx {
namespace {

using namespace detail;

/// By ONNX's rule, which aligns the last axes.
void broadcast_to(View& view, const Dims& shape) {
    view = with_rank(view, shape.rank());
    for (int axis = 0; axis < shape.rank(); ++axis) {
        view.strides[axis] = step_along(view, axis);
    }
    view.shape = shape;
}

void list_channels_last(View& image) {
    image = move_axis(image, 1, image.shape.rank() - 1);
}

/// A plan needs a pixel. So a convolution of nothing but padding gets a zero for it, and as much less
/// padding.
void pad_by_a_pixel(ConvolutionParams& params, View& x) {
    for (int axis = 0; axis < params.pad_begin.rank(); ++axis) {
        if (x.shape[2 + axis] == 0) {
            x.shape[2 + axis] = 1;
            --(params.pad_begin[axis] > 0 ? params.pad_begin : params.pad_end)[axis];
        }
    }
    std::ranges::fill(x.strides, 0);
    x.byte_offset = 0;
    params.input_activation = {};
}

/// Returns the kernel for each kind of work, and turns the launch's views into those that it takes.
struct KernelChooser {
    Launch::Kernel operator()(Convolving& layer) const {
        const bool is_all_padding =
            operands[0].view.shape.elements() == 0 && layer.op == &convolution_operator;
        if (is_all_padding) {
            pad_by_a_pixel(layer.params, operands[0].view);
            layer.geometry = to_problem(*layer.op, layer.params, {}).text();
        }
        const Plan plan = resources.plan(layer, operands[0].view.shape);
        const PackedWeights weights =
            resources.packed({layer.weights, layer.geometry}, plan, view_at(operands[1], memory));
        operands.erase(operands.begin() + 1);
        if (layer.params.sum != 0) {
            View& addend = operands[layer.params.bias ? 2 : 1].view;
            broadcast_to(addend, result.shape);
            list_channels_last(addend);
        }
        if (layer.params.activation.kind == Activation::Kind::prelu) {
            View& slopes = operands.back().view;
            broadcast_to(slopes, result.shape);
            slopes = {.shape = {result.shape[1]},
                      .strides = {slopes.strides[1]},
                      .byte_offset = slopes.byte_offset};
        }
        list_channels_last(operands[0].view);
        list_channels_last(result);
        return [=](std::span<ConstView> inputs, const View& output) {
            static constexpr float zero = 0;
            inputs[0].data = is_all_padding ? &zero : inputs[0].data;
            plan.run(inputs, weights, {&output, 1});
        };
    }

    Launch::Kernel operator()(Planned& layer) const {
        const bool channels_last =
            layer.keeps_layout && (operands[0].view.strides[1] == 1 || result.strides[1] == 1);
        layer.problem.set("layout", channels_last ? "nhwc" : "nchw");
        const Plan plan = resources.plan(layer);
        const std::optional<size_t> weights = plan.signature().packable();
        if (channels_last) {
            list_channels_last(result);
            for (size_t index = 0; index < operands.size(); ++index) {
                if (View& operand = operands[index].view; index != weights && operand.shape.rank() > 1) {
                    list_channels_last(operand);
                }
            }
        }
        if (!weights || layer.constant_weights.empty()) {
            return [plan](auto inputs, const View& output) { plan.run(inputs, {&output, 1}); };
        }
        const PackedWeights packed = resources.packed({layer.constant_weights, layer.problem.name()}, plan,
                                                      view_at(operands[*weights], memory));
        operands.erase(operands.begin() + static_cast<ptrdiff_t>(*weights));
        return [plan, packed](auto inputs, const View& output) { plan.run(inputs, packed, {&output, 1}); };
    }

    Launch::Kernel operator()(const glue::Formula& formula) const {
        for (Place& operand : operands) {
            broadcast_to(operand.view, result.shape);
        }
        return [&glue = resources.glue(), formula](auto inputs, const View& output) {
            glue.combine(formula, inputs, output);
        };
    }

    Launch::Kernel operator()(glue::Resampling& resampling) const {
        return [&glue = resources.glue(), kept = std::move(resampling)](auto inputs, const View& output) {
            glue.resample(kept, inputs[0], output);
        };
    }

    /// The launch has one of its parts.
    Launch::Kernel operator()(const Concatenation& /*concatenation*/) const {
        return [&glue = resources.glue()](auto inputs, const View& output) { glue.copy(inputs[0], output); };
    }

    Launch::Kernel operator()(const Viewing& /*viewing*/) const { return {}; }
    Launch::Kernel operator()(std::monostate /*nothing*/) const { return {}; }

    std::vector<Place>& operands;
    View& result;
    Memory memory;
    Resources& resources;
};

}  // namespace

std::vector<Launch> launches_of(Action action, std::span<const Place> places, Forms forms, Memory memory,
                                Resources& resources) {
    std::vector<Launch> launches;
    if (std::holds_alternative<Concatenation>(action.work)) {
        for (const auto& [part, slot] : slots_of(action, places[action.result], forms)) {
            if (!is_same_place(places[part], slot)) {
                launches.push_back({action.step, {places[part]}, slot});
            }
        }
    } else if (!std::holds_alternative<Viewing>(action.work) && forms[action.result].shape.elements() != 0) {
        Launch& launch = launches.emplace_back(Launch{action.step, {}, places[action.result]});
        for (const Value operand : action.operands) {
            launch.operands.push_back(places[operand]);
        }
    }
    for (Launch& launch : launches) {
        launch.kernel =
            std::visit(KernelChooser{launch.operands, launch.result.view, memory, resources}, action.work);
    }
    return launches;
}

}  // namespace saltern::onnx
