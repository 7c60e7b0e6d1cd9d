// usage: saltern_runtime_generator OBJECT HALIDE_TARGET

#include <Halide.h>

#include <iostream>

int main(int argc, char** argv) try {
    const std::vector<std::string> arguments(argv, argv + argc);
    Halide::compile_standalone_runtime(arguments.at(1), Halide::Target(arguments.at(2)));
    return 0;
} catch (const Halide::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
