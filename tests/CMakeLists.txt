find_package(GTest REQUIRED)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)

# What users would write to get kernels for their own problems.
saltern_add_library(fixed_kernels
    PROBLEMS "correlation shape=1x12x9x37 max_displacement=4 pad_size=4 activation=leaky_relu slope=0.1"
             "correlation_backward_data2 shape=2x5x11x19 kernel_size=3 max_displacement=2 pad_size=3 dtype=bf16"
             "CORRELATION convention=sampler shape=1x3x9x21 patch_size=3,5 stride=2 layout=nhwc")

# Someone else's Halide library, with Halide's own runtime.
add_executable(foreign_generator foreign/generator.cpp)
target_compile_options(foreign_generator PRIVATE -O0)
target_link_libraries(foreign_generator PRIVATE Halide::Halide)
add_custom_command(OUTPUT foreign.a foreign.h COMMAND foreign_generator foreign DEPENDS foreign_generator)

add_executable(saltern_tests
    context_test.cpp
    correlation/conventions_test.cpp
    correlation/implementations_test.cpp
    correlation/problems.cpp
    correlation/refusals_test.cpp
    fixed_library_test.cpp
    foreign/isolation_test.cpp
    plan_test.cpp
    problem_test.cpp
    storage_test.cpp
    support/forced.cpp
    support/strided.cpp
    support/support.cpp
    foreign.h)
target_compile_options(saltern_tests PRIVATE -O1)
target_include_directories(saltern_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(saltern_tests PRIVATE fixed_kernels saltern::saltern saltern_reference GTest::gmock_main
                                            Halide::Runtime ${CMAKE_CURRENT_BINARY_DIR}/foreign.a)
add_test(NAME library COMMAND saltern_tests --gtest_brief=1)

add_test(NAME programs COMMAND Python::Interpreter -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
set_tests_properties(programs PROPERTIES ENVIRONMENT SALTERN_BUILD=${PROJECT_BINARY_DIR})
