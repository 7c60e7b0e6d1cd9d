#pragma once

#include "runtime/problem/key_reader.h"
#include "saltern/activation.h"

namespace saltern::detail {

/// The key of an activation's kind, and those that go with some kinds.
struct ActivationKeys {
    std::string_view kind;
    std::string_view slope;
    std::string_view limit;
};

inline constexpr ActivationKeys of_the_result = {"activation", "slope", "relux_max_limit"};
inline constexpr ActivationKeys of_the_input = {"input_activation", "input_slope", "input_relux_max_limit"};

Activation read_activation(KeyReader& keys, const ActivationKeys& names = of_the_result);

/// The reverse of `read_activation`.
void write_activation(Problem& problem, const Activation& activation,
                      const ActivationKeys& names = of_the_result);

}  // namespace saltern::detail
