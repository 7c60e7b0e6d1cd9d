#pragma once

#include <Halide.h>

#include "runtime/problem/targets.h"

namespace saltern::probe {

struct Stages {
    Halide::Var x{"x"};
    Halide::RDom rounds;
    Halide::Func chain{"chain"};
    Halide::Func output{"probed"};
};

void schedule(Stages& stages, const detail::TargetInfo& target);

}  // namespace saltern::probe
