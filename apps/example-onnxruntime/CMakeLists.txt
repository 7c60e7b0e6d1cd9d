# cmake -B build "-DCMAKE_PREFIX_PATH=<where Saltern is installed>;<where ONNX Runtime is>" && cmake --build build
# build/example-onnxruntime MODEL.onnx
cmake_minimum_required(VERSION 3.25)
project(example CXX)
set(CMAKE_CXX_STANDARD 20)

find_package(saltern REQUIRED)
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session REQUIRED)
find_library(ONNXRUNTIME_LIBRARY onnxruntime REQUIRED)

# The program links only ONNX Runtime, which loads Saltern's library by its path.
add_executable(example-onnxruntime main.cpp)
target_compile_definitions(example-onnxruntime PRIVATE SALTERN_LIBRARY="$<TARGET_FILE:saltern::onnxruntime>")
target_include_directories(example-onnxruntime SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
target_link_libraries(example-onnxruntime PRIVATE ${ONNXRUNTIME_LIBRARY})
