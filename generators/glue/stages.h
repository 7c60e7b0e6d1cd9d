#pragma once

#include <Halide.h>

#include <vector>

namespace saltern::glue {

struct CombineStages {
    std::vector<Halide::Var> vars = {Halide::Var("x"), Halide::Var("y"), Halide::Var("z")};
    /// The second operand, the addend and the result. Each has an update for every step that it may take.
    std::vector<Halide::Func> steps = {Halide::Func("paired"), Halide::Func("added"), Halide::Func("value")};
    Halide::Func output{"combined"};
};

struct ResampleStages {
    Halide::Var c{"c"}, x{"x"}, y{"y"}, z{"z"}, n{"n"};
    Halide::RDom along_row;
    Halide::RDom across_rows;
    Halide::Func row{"row"};  ///< One of the image's rows, reduced along x.
    Halide::Func rows{"rows"};
    Halide::Func output{"resampled"};
};

}  // namespace saltern::glue
