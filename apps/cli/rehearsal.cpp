#include "apps/cli/rehearsal.h"

#include <algorithm>

#include "reference/trial.h"

namespace saltern::cli {
namespace {

// apps/peers gives the peers the same.
constexpr size_t beyond_any_cache = size_t{256} << 20;
constexpr size_t most_copies = 4096;

Buffer random_buffer(const Context& context, DataType type, const Dims& shape) {
    const Signature signature = {
        .problem = Problem("random"), .type = type, .inputs = {{"values", shape}}, .outputs = {}};
    Buffer buffer(context, type, shape);
    buffer.upload(reference::random_inputs(signature)[0].view().data);
    return buffer;
}

/// Calls `visit` with each tensor but the weights, and with its place.
template <typename Visit>
void for_each_image(const Signature& signature, const Visit& visit) {
    for (const bool is_output : {false, true}) {
        const std::vector<TensorSpec>& tensors = is_output ? signature.outputs : signature.inputs;
        for (size_t index = 0; index < tensors.size(); ++index) {
            if (is_output || index != signature.packable()) {
                visit(tensors[index].shape, std::tuple(is_output, index, signature.type));
            }
        }
    }
}

}  // namespace

Rehearsal::Rehearsal(std::span<const Plan> plans, bool cold) {
    std::map<Place, int64_t> sizes;
    for (const Plan& plan : plans) {
        for_each_image(plan.signature(), [&](const Dims& shape, const Place& place) {
            sizes[place] = std::max(sizes[place], shape.elements());
        });
    }
    for (const auto& [place, size] : sizes) {
        memory_.emplace(place, random_buffer(plans[0].context(), std::get<DataType>(place), {size}));
    }

    std::vector<std::optional<Buffer>> plain_weights;
    size_t packed_bytes = 0;
    for (const Plan& plan : plans) {
        const Signature& signature = plan.signature();
        Layer& layer = layers_.emplace_back(Layer{plan});
        for_each_image(signature, [&](const Dims& shape, const Place& place) {
            View view = memory_.at(place).view();
            view.shape = shape;
            view.strides = dense_strides(shape);
            std::get<bool>(place) ? layer.outputs.push_back(view) : layer.inputs.push_back(view);
        });
        std::optional<Buffer>& plain = plain_weights.emplace_back();
        if (const std::optional<size_t> index = signature.packable()) {
            plain = random_buffer(plan.context(), signature.type, signature.inputs[*index].shape);
            packed_bytes += layer.weights.emplace_back(plan.pack(plain->view())).bytes();
        }
    }
    const size_t copies =
        cold && packed_bytes > 0 ? std::min(beyond_any_cache / packed_bytes + 1, most_copies) : 1;
    for (size_t copy = 1; copy < copies; ++copy) {
        for (size_t index = 0; index < layers_.size(); ++index) {
            if (const std::optional<Buffer>& plain = plain_weights[index]) {
                layers_[index].weights.push_back(layers_[index].plan.pack(plain->view()));
            }
        }
    }
}

Rehearsal::Timings Rehearsal::time(double seconds) const {
    std::vector<Stopwatch> watches(layers_.size());
    size_t round = 0;
    const auto run_all = [&] {
        double device_ms = 0;
        for (size_t index = 0; index < layers_.size(); ++index) {
            const Layer& layer = layers_[index];
            device_ms += watches[index].time([&] {
                return finish(layer.weights.empty()
                                  ? layer.plan.run(layer.inputs, layer.outputs)
                                  : layer.plan.run(layer.inputs, layer.weights[round % layer.weights.size()],
                                                   layer.outputs));
            });
        }
        ++round;
        return device_ms;
    };
    Timings timings{.layers = {}, .whole = time_repeatedly(run_all, seconds)};
    std::ranges::transform(watches, std::back_inserter(timings.layers), &Stopwatch::timing);
    return timings;
}

}  // namespace saltern::cli
