list(TRANSFORM headers APPEND .cpp OUTPUT_VARIABLE definitions)
add_library(saltern_reference STATIC binding.cpp guarded_memory.cpp host_tensor.cpp reference.cpp trial.cpp ${definitions})
_saltern_compile_by_folder(saltern_reference)
_saltern_add_lookup(saltern_reference reference/reference.h saltern::reference MakeOracle oracle_maker _oracle)
# The references do most of the tests' work, and are not what the sanitizers are there to check.
target_compile_options(saltern_reference PRIVATE -O2 -fno-sanitize=all)
target_include_directories(saltern_reference PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(saltern_reference PUBLIC saltern::core)
