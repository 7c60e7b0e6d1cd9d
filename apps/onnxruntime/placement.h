#pragma once

#include "apps/onnxruntime/program.h"

namespace saltern::onnx {

/// Where a value lies: in the memory of which value, and at which offset and strides there.
struct Place {
    Value owner;
    View view;
};

/// Gives each value a place. Layers write channels last, and straight into a concatenation or an output where
/// they can. An owner's memory is as large as its own tensor.
std::vector<Place> place_values(const Program& program, const std::vector<Action>& actions, Forms forms);

/// Where each of a concatenation's operands belongs. Empty ones are left out.
std::vector<std::pair<Value, Place>> slots_of(const Action& concatenation, const Place& whole, Forms forms);

bool is_same_place(const Place& one, const Place& other);

}  // namespace saltern::onnx
