#include "apps/onnxruntime/binding.h"

#include <memory>

#include "apps/onnxruntime/fusion.h"
#include "runtime/contract/view_algebra.h"
#include "runtime/problem/text.h"

namespace saltern::onnx {
namespace {

using namespace detail;

/// By ONNX's rule, which aligns the last axes.
View broadcast_to(View view, const Dims& shape) {
    view = with_rank(view, shape.rank());
    for (int axis = 0; axis < shape.rank(); ++axis) {
        view.strides[axis] = step_along(view, axis);
    }
    view.shape = shape;
    return view;
}

View physically_channels_last(const View& image) {
    return move_axis(image, 1, image.shape.rank() - 1);
}

View at(const Place& place, std::span<void* const> memory) {
    View view = place.view;
    view.data = memory[place.owner];
    return view;
}

}  // namespace

Binding::Binding(const Program& program, std::vector<Form> forms, std::span<void* const> memory,
                 Resources& resources)
    : forms_(std::move(forms)) {
    std::vector<Action> actions = program.resolve(forms_);
    fuse(actions, forms_);
    const std::vector<Place> places = place_values(program, actions, forms_);
    for (Action& action : actions) {
        if (forms_[action.result].shape.elements() != 0) {
            for_step(*action.step, [&] { add_launches(action, places, memory, resources); });
        }
    }
    std::vector<Launch*> last_users(forms_.size());
    for (Launch& launch : launches_) {
        last_users[launch.result.owner] = &launch;
        for (const Place& operand : launch.operands) {
            last_users[operand.owner] = &launch;
        }
    }
    for (Value owner = 0; owner < last_users.size(); ++owner) {
        if (last_users[owner] != nullptr) {
            last_users[owner]->last_uses.push_back(owner);
        }
    }
}

void Binding::add_launches(Action& action, const std::vector<Place>& places, std::span<void* const> memory,
                           Resources& resources) {
    Launch launch{action.step, {}, {}, places[action.result]};
    std::vector<Place>& operands = launch.operands;
    std::ranges::transform(action.operands, std::back_inserter(operands),
                           [&](Value operand) { return places[operand]; });
    View& result = launch.result.view;
    const glue::Glue& glue = resources.glue();

    if (const auto* layer = std::get_if<Convolving>(&action.work)) {
        const Plan plan = resources.plan(*layer, operands[0].view.shape);
        const PackedWeights weights = resources.packed(*layer, plan, at(operands[1], memory));
        operands.erase(operands.begin() + 1);
        if (layer->params.sum != 0) {
            View& addend = operands[layer->params.bias ? 2 : 1].view;
            addend = physically_channels_last(broadcast_to(addend, result.shape));
        }
        if (layer->params.activation.kind == Activation::Kind::prelu) {
            View& slopes = operands.back().view;
            const int64_t stride = broadcast_to(slopes, result.shape).strides[1];
            slopes.shape = {result.shape[1]};
            slopes.strides = {stride};
        }
        operands[0].view = physically_channels_last(operands[0].view);
        result = physically_channels_last(result);
        launch.kernel = [=](auto inputs, const View& output) { plan.run(inputs, weights, {&output, 1}); };
    } else if (auto* planned = std::get_if<Planned>(&action.work)) {
        if (planned->keeps_layout && operands[0].view.strides[1] == 1) {
            planned->problem.set("layout", "nhwc");
            operands[0].view = physically_channels_last(operands[0].view);
            result = physically_channels_last(result);
        }
        launch.kernel = [plan = resources.plan(*planned)](auto inputs, const View& output) {
            plan.run(inputs, {&output, 1});
        };
    } else if (const auto* formula = std::get_if<glue::Formula>(&action.work)) {
        for (Place& operand : operands) {
            operand.view = broadcast_to(operand.view, result.shape);
        }
        launch.kernel = [&glue, formula = *formula](auto inputs, const View& output) {
            glue.combine(formula, inputs, output);
        };
    } else if (auto* resampling = std::get_if<glue::Resampling>(&action.work)) {
        launch.kernel = [&glue, resampling = std::move(*resampling)](auto inputs, const View& output) {
            glue.resample(resampling, inputs[0], output);
        };
    } else if (std::holds_alternative<Concatenation>(action.work)) {
        for (const auto& [part, slot] : slots_of(action, launch.result, forms_)) {
            if (!is_same_place(places[part], slot)) {
                launches_.push_back(
                    {action.step,
                     [&glue](auto inputs, const View& output) { glue.copy(inputs[0], output); },
                     {places[part]},
                     slot});
            }
        }
    }
    if (launch.kernel) {
        launches_.push_back(std::move(launch));
    }
}

void Binding::run(std::vector<void*> memory, OrtAllocator& allocator) const {
    struct Release {
        OrtAllocator* allocator;
        void operator()(void* block) const { allocator->Free(allocator, block); }
    };
    std::vector<std::unique_ptr<void, Release>> borrowed(memory.size());
    std::vector<ConstView> operands;
    for (const Launch& launch : launches_) {
        for_step(*launch.step, [&] {
            if (const Value owner = launch.result.owner; memory[owner] == nullptr) {
                const size_t bytes = forms_[owner].shape.elements() * sizeof(float);
                borrowed[owner] = {memory[owner] = allocator.Alloc(&allocator, bytes), {&allocator}};
                if (memory[owner] == nullptr) {
                    fail(ErrorKind::out_of_memory, "cannot allocate ", bytes, " bytes");
                }
            }
            operands.resize(launch.operands.size());
            std::ranges::transform(launch.operands, operands.begin(),
                                   [&](const Place& place) { return at(place, memory); });
            launch.kernel(operands, at(launch.result, memory));
        });
        for (const Value owner : launch.last_uses) {
            borrowed[owner].reset();
        }
    }
}

}  // namespace saltern::onnx
