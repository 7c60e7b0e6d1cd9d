#pragma once

#include <Halide.h>

namespace saltern::probe {

struct Stages {
    Halide::Var x{"x"};
    Halide::RDom rounds;
    Halide::Func chain{"chain"};
    Halide::Func output{"probed"};
};

}  // namespace saltern::probe
