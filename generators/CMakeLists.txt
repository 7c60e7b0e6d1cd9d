# Generators spend their time in libHalide, so optimising them would only slow the build.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
set(schedules ${PROJECT_SOURCE_DIR}/schedules)

add_library(saltern_generators STATIC common/driver.cpp common/epilogue.cpp common/storage.cpp)
target_include_directories(saltern_generators PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(saltern_generators PUBLIC Halide::Halide saltern_problems CLI11::CLI11)
target_precompile_headers(saltern_generators PRIVATE <Halide.h>)

# The precompiled header only fits code that is compiled with the same flags, -fPIC among them.
function(add_generator_part name)
    add_library(${name} OBJECT ${ARGN})
    target_link_libraries(${name} PUBLIC saltern_generators)
    target_precompile_headers(${name} REUSE_FROM saltern_generators)
endfunction()

# A generator program is a family's algorithms plus one back end's schedules.
function(add_generator name)
    add_executable(saltern_${name}_generator)
    target_link_libraries(saltern_${name}_generator PRIVATE ${ARGN})
endfunction()

add_generator_part(saltern_runtime_main common/halide_runtime.cpp)
add_generator(runtime saltern_runtime_main)

add_generator_part(saltern_repack repack/generator.cpp)
add_generator_part(saltern_repack_cpu ${schedules}/common/cpu_repack.cpp)
add_generator(repack_x86 saltern_repack saltern_repack_cpu)

add_generator_part(saltern_probe probe/generator.cpp)
add_generator_part(saltern_probe_cpu ${schedules}/common/cpu_probe.cpp)
add_generator(probe_x86 saltern_probe saltern_probe_cpu)

add_generator_part(saltern_correlation correlation/backward.cpp correlation/forward.cpp correlation/generator.cpp)
add_generator_part(saltern_correlation_cpu
    ${schedules}/common/cpu_correlation_backward.cpp ${schedules}/common/cpu_correlation_forward.cpp)
add_generator_part(saltern_correlation_x86 ${schedules}/x86/correlation.cpp)
add_generator(correlation_x86 saltern_correlation saltern_correlation_cpu saltern_correlation_x86)
