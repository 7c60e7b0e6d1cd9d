#pragma once

#include <span>

#include "runtime/core/engine.h"
#include "saltern/plan.h"

namespace saltern::detail {

/// Refuses views that do not match the signature, or that kernels could not safely read and write.
void check_views(const Engine& engine, const Signature& signature, std::span<const ConstView> inputs,
                 std::span<const View> outputs);

/// Checks one tensor alone, and so not whether it overlaps others.
void check_view(const Engine& engine, const Signature& signature, const TensorSpec& spec,
                const ConstView& view);

/// The tensors have passed their own checks.
void check_scratch(const Engine& engine, const Signature& signature,
                   const std::optional<DeviceScratch>& scratch, std::span<const ConstView> inputs,
                   std::span<const View> outputs);

}  // namespace saltern::detail
