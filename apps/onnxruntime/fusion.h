#pragma once

#include "apps/onnxruntime/program.h"

namespace saltern::onnx {

/// Merges elementwise actions into the convolutions and the formulas beside them. That waits for the shapes,
/// since only they tell a residual from a sum that broadcasts.
void fuse(std::vector<Action>& actions, Forms forms);

/// For each value, how many times the actions read it.
std::vector<int> count_readers(const std::vector<Action>& actions, size_t values);

}  // namespace saltern::onnx
