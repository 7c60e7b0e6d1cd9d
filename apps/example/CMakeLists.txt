# cmake -B build -DCMAKE_PREFIX_PATH=<where Saltern is installed> && cmake --build build && build/example
cmake_minimum_required(VERSION 3.25)
project(example CXX)

find_package(saltern REQUIRED)
add_executable(example main.cpp)
target_link_libraries(example PRIVATE saltern::saltern)
