#pragma once

// Without AVX-512 a masked store is slow, even with every lane on: AMD's AVX2 takes many cycles for one, and
// SSE moves the lanes one by one. Most masks are full, so it pays to test for that first.

#include <Halide.h>

namespace saltern::generators {

void prefer_whole_vectors(Halide::Pipeline pipeline, const Halide::Target& target);

}  // namespace saltern::generators
