if(NOT SALTERN_FUZZERS)
    # Never built: this tells the linter how they are compiled.
    add_library(saltern_fuzz_targets OBJECT EXCLUDE_FROM_ALL npy.cpp plan.cpp problem.cpp record.cpp)
    target_link_libraries(saltern_fuzz_targets PRIVATE saltern_commands saltern_test_support)
    return()
endif()

foreach(library saltern_problems saltern_core saltern_lab saltern_commands)
    target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
# With instrumentation, JSON and CLI11 take a minute each to optimise.
target_compile_options(saltern_lab PRIVATE -O0)
target_compile_options(saltern_commands PRIVATE -O0)
foreach(name npy plan problem record)
    add_executable(saltern_fuzz_${name} ${name}.cpp)
    target_link_options(saltern_fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(saltern_fuzz_${name} PRIVATE saltern_commands)
endforeach()
target_link_libraries(saltern_fuzz_plan PRIVATE saltern_test_support)
