add_library(saltern_reference STATIC
    binding.cpp convolution.cpp correlation.cpp host_tensor.cpp lrn.cpp reference.cpp trial.cpp vol2col.cpp winograd.cpp)
target_include_directories(saltern_reference PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(saltern_reference PUBLIC saltern::core)
