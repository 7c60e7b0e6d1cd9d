#pragma once

namespace saltern {

/// A function applied to each forward result before it is stored.
struct Activation {
    enum class Kind { none, relu, relux, leaky_relu, prelu, tanh, sigmoid };

    Kind kind = Kind::none;
    float slope = 0;            ///< For leaky_relu. prelu takes a slope per channel as the last input.
    float relux_max_limit = 0;  ///< For relux, which refuses a limit that is not above zero.
};

}  // namespace saltern
