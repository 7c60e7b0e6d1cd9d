#pragma once

namespace saltern {

/// A function applied to each forward result before it is stored.
struct Activation {
    enum class Kind { none, relu, relux, leaky_relu, prelu, tanh, sigmoid, silu, gelu, hard_swish };

    Kind kind = Kind::none;
    float slope = 0;  ///< The slope of leaky_relu. prelu takes a slope per channel as the last input.
    float relux_max_limit = 0;  ///< The upper limit of relux, which must be above zero.
};

}  // namespace saltern
