# cmake -B build -DCMAKE_PREFIX_PATH=<prefix> && cmake --build build && build/example-tuned
# For ARM, after `./dev install <prefix> --arm`, add: --toolchain <prefix>/share/saltern/cmake/aarch64.cmake
cmake_minimum_required(VERSION 3.25)
project(example_tuned CXX)

find_package(saltern REQUIRED)

# tuned.json is from `saltern tune`. Its ARM entry was timed under an emulator: tune again on your own board.
# Targets that it lacks get the default schedule of PROBLEMS.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    set(targets arm)
else()
    set(targets x86-avx2 x86-baseline)
endif()
saltern_add_library(flow_kernels
    RECORD tuned.json
    PROBLEMS "correlation shape=1x48x40x72 max_displacement=5 pad_size=5"
    TARGETS ${targets})

add_executable(example-tuned main.cpp)
target_link_libraries(example-tuned PRIVATE flow_kernels)
