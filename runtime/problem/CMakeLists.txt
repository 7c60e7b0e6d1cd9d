# Problems and recipes, which generators read too. Apart from the rest, so that editing a launcher
# recompiles no kernel.
add_library(saltern_problems STATIC
    activation.cpp
    common_keys.cpp
    dims.cpp
    key_reader.cpp
    problem.cpp
    targets.cpp
    view.cpp
    ../convolution/keys.cpp
    ../convolution/recipe.cpp
    ../convolution/spec.cpp
    ../correlation/blocking.cpp
    ../correlation/conventions.cpp
    ../correlation/pieces.cpp
    ../correlation/recipe.cpp
    ../lrn/recipe.cpp
    ../lrn/spec.cpp
    ../vol2col/recipe.cpp
    ../vol2col/spec.cpp
    ../winograd/recipe.cpp
    ../winograd/spec.cpp)
target_include_directories(saltern_problems PUBLIC ../include PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(saltern_problems PUBLIC cxx_std_20)
