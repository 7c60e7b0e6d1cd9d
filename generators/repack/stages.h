#pragma once

#include <Halide.h>

namespace saltern::repack {

/// The copy is densest along x, and the source along x or y.
struct Stages {
    Halide::Var x{"x"};
    Halide::Var y{"y"};
    Halide::Var z{"z"};
    Halide::Var w{"w"};
    Halide::Func loaded{"loaded"};  ///< The source, as f32 if it is to be converted.
    Halide::Func output{"repacked"};
};

}  // namespace saltern::repack
