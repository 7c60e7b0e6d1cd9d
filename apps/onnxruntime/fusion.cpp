#include "apps/onnxruntime/fusion.h"

#include "apps/adapter/fusion.h"

namespace saltern::onnx {
namespace {

using adapter::Follower;
using glue::Formula;
using glue::Pairing;

bool has_activation(const Activation& activation) {
    return activation.kind != Activation::Kind::none;
}

/// The action's formula, if that is one step alone.
const Formula* single_step(const Action& action) {
    const auto* formula = std::get_if<Formula>(&action.work);
    return formula != nullptr && !formula->adds &&
                   has_activation(formula->activation) == (formula->pairing == Pairing::first)
               ? formula
               : nullptr;
}

bool has_one_for_each_channel(const Dims& slopes, const Dims& image) {
    const int axis = 1 - (image.rank() - slopes.rank());
    return axis >= 0 && slopes[axis] == image[1] && slopes.elements() == image[1];
}

// These take on the next action, whose operand at `side` is the first's result, or return false.

bool extend(Convolving& layer, Values& operands, const Action& next, size_t side, Forms forms) {
    ConvolutionParams& params = layer.params;
    std::vector<Follower> fused;
    if (params.sum != 0) {
        fused.push_back(Follower::residual);
    }
    if (has_activation(params.activation)) {
        fused.push_back(Follower::activation);
    }
    const int64_t terms = forms[operands[1]].shape.elements() / params.out_channels;
    const Formula& formula = *single_step(next);
    if (formula.pairing == Pairing::add && adapter::can_fuse(fused, Follower::residual, terms)) {
        params.sum = 1;
        params.sum_after_activation = has_activation(params.activation);
        operands.insert(operands.begin() + (params.bias ? 3 : 2), next.operands[1 - side]);
        return true;
    }
    const bool is_prelu = formula.pairing == Pairing::leak && side == 0 &&
                          has_one_for_each_channel(forms[next.operands[1]].shape, forms[next.result].shape);
    if ((is_prelu || formula.pairing == Pairing::first) &&
        adapter::can_fuse(fused, Follower::activation, terms)) {
        params.activation = is_prelu ? Activation{Activation::Kind::prelu} : formula.activation;
        operands.insert(operands.end(), next.operands.begin() + 1, next.operands.end());
        return true;
    }
    return false;
}

bool extend(Formula& first, Values& operands, const Action& next, size_t side) {
    const Formula& formula = *single_step(next);
    if (has_activation(first.activation)) {
        return false;
    }
    if (formula.pairing == Pairing::add && !first.adds) {
        first.adds = true;
        operands.push_back(next.operands[1 - side]);
        return true;
    }
    if (formula.pairing == Pairing::first) {
        first.activation = formula.activation;
        return true;
    }
    return false;
}

/// Makes `next` do the work of both, if it can.
bool merge(Action& first, Action& next, size_t side, Forms forms) {
    if (auto* layer = std::get_if<Convolving>(&next.work)) {
        const Formula* before = single_step(first);
        if (side != 0 || before == nullptr || before->pairing != Pairing::first) {
            return false;
        }
        layer->params.input_activation = before->activation;
        next.operands[0] = first.operands[0];
        return true;
    }
    if (single_step(next) == nullptr || forms[first.result].shape != forms[next.result].shape) {
        return false;
    }
    auto* layer = std::get_if<Convolving>(&first.work);
    auto* formula = std::get_if<Formula>(&first.work);
    if (layer != nullptr ? extend(*layer, first.operands, next, side, forms)
                         : formula != nullptr && extend(*formula, first.operands, next, side)) {
        next = {first.step, first.work, first.operands, next.result};
        return true;
    }
    return false;
}

}  // namespace

std::vector<int> count_readers(const std::vector<Action>& actions, size_t values) {
    std::vector<int> readers(values);
    for (const Action& action : actions) {
        for (const Value operand : action.operands) {
            ++readers[operand];
        }
    }
    return readers;
}

void fuse(std::vector<Action>& actions, Forms forms) {
    const std::vector<int> readers = count_readers(actions, forms.size());
    std::vector<Action*> writers(forms.size());
    for (Action& action : actions) {
        // Of a sum's two operands, the later one is tried first, so that the other layer stays where it is.
        const bool second_is_later = single_step(action) != nullptr && action.operands.size() == 2 &&
                                     action.operands[1] > action.operands[0];
        for (const size_t side : {second_is_later ? 1 : 0, second_is_later ? 0 : 1}) {
            Action* writer = side < action.operands.size() && readers[action.operands[side]] == 1
                                 ? writers[action.operands[side]]
                                 : nullptr;
            if (writer != nullptr && merge(*writer, action, side, forms)) {
                writer->work = std::monostate();
                break;
            }
        }
        writers[action.result] = &action;
    }
    std::erase_if(actions,
                  [](const Action& action) { return std::holds_alternative<std::monostate>(action.work); });
}

}  // namespace saltern::onnx
