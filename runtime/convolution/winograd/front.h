#pragma once

// Winograd's operators are a front for convolution: they have keys of their own, and become its `Spec`.

#include <span>

#include "runtime/convolution/spec.h"

namespace saltern::convolution::winograd {

inline constexpr auto stage_names =
    std::to_array<detail::Named<WinogradStage>>({{"winograd_input", WinogradStage::input},
                                                 {"winograd_filter", WinogradStage::filter},
                                                 {"winograd_product", WinogradStage::product},
                                                 {"winograd_output", WinogradStage::output},
                                                 {"winograd_convolution", WinogradStage::whole}});

/// Validates the problem.
Spec read_front(const Problem& problem);

/// That stage of the same layer, in canonical form.
Problem stage_problem(std::string_view name, const Spec& spec);

/// The stage's tensors and cost, given those of the plain convolution.
detail::Description<Spec> front_description(const Spec& spec, detail::Description<Spec> convolution);

/// Implements `Operator::complete` for Winograd's operators.
void complete(Problem& problem, std::span<const Dims> inputs, size_t outputs);

}  // namespace saltern::convolution::winograd
