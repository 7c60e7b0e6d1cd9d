#pragma once

// What a schedule of an operator's definition is written with. `saltern show PROBLEM --starter` prints one.

#include <Halide.h>

#include <map>
#include <string>

namespace saltern {

struct Stages {
    std::map<std::string, Halide::Func> by_name;
    std::string target;  ///< What the kernel is for, such as "x86-avx2", "arm" or "cuda".
    int lanes;           ///< The f32 values in one of its vectors, or the threads in a warp.

    /// Throws if the definition has no such stage. An input tensor is `in_` and its name.
    Halide::Func operator[](const std::string& name) const;
};

/// The schedule's file defines this.
void schedule(const Stages& stages);

}  // namespace saltern
