// usage: foreign_generator NAME HALIDE_TARGET
// A pipeline that has nothing to do with Saltern, and uses Halide's threads, allocator and error handler.

#include <Halide.h>

// NOLINTNEXTLINE(bugprone-exception-escape): a failure should stop the build.
int main(int /*argc*/, char** argv) {
    const Halide::Var x("x");
    Halide::Func squares("squares");
    Halide::Func steps("steps");
    squares(x) = x * x;
    steps(x) = squares(x + 1) - squares(x);
    squares.compute_root().store_in(Halide::MemoryType::Heap).parallel(x);
    steps.compile_to_static_library(argv[1], {}, argv[1], Halide::Target(argv[2]));
}
