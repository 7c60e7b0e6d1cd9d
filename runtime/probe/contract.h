#pragma once

// The kernel that measures a machine's roofline. See saltern/probe.h.

#include "runtime/contract/arguments.h"

namespace saltern::probe {

/// Each round multiplies by `factor` and adds `term`. Both are arguments, so no compiler can fold the rounds.
template <typename Side>
struct Arguments {
    Integer<Side> rounds;
    Real<Side> factor;
    Real<Side> term;
    Input<Side, 1> in;
    Output<Side, 1> out;

    void for_each_field(auto visit) {
        visit("rounds", rounds);
        visit("factor", factor);
        visit("term", term);
        visit("in", in);
        visit("out", out);
    }
};

inline constexpr KernelSlot<Arguments> kernel{0};

}  // namespace saltern::probe
