cmake_minimum_required(VERSION 3.28)
project(saltern VERSION 0.1.0 DESCRIPTION "Correlation, deconvolution, Winograd, LRN and vol2col kernels" LANGUAGES CXX)

set(families correlation convolution lrn vol2col)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(halide_system arm-64-linux)
    set(cpu_targets arm)
else()
    set(halide_system x86-64-linux)
    set(cpu_targets x86-avx512 x86-avx2 x86-baseline)
endif()

set(SALTERN_TARGETS ${cpu_targets} opencl cuda CACHE STRING "The ready-made library's targets, in order of preference")
set(SALTERN_SCHEDULES manual auto CACHE STRING "Its kinds of schedule, in order of preference")
set(SALTERN_FAMILIES "" CACHE STRING "The headers whose operators it has kernels for, such as lrn; empty for all")
set(SALTERN_HOST_BUILD "" CACHE PATH "A native build of Saltern: a cross build runs its generators, another takes its kernels")
set(SALTERN_GOOGLETEST_SOURCE /usr/src/googletest CACHE PATH "When cross-compiling the tests: GoogleTest's source")
option(SALTERN_APPS "Build the command line and the examples" ${PROJECT_IS_TOP_LEVEL})
option(SALTERN_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SALTERN_INSTALL "Make the rules for cmake --install and CPack" ${PROJECT_IS_TOP_LEVEL})
option(SALTERN_PYTHON "Build the Python module; needs nanobind" OFF)
option(SALTERN_FUZZERS "Instrument for libFuzzer, and build its targets; needs Clang" OFF)
option(SALTERN_LISTINGS "Write each kernel's lowered code and assembly beside its object" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wpedantic)

if(SKBUILD)
    # The CMake files that Halide's wheel puts on the search path look outside pip's isolated environment.
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import halide; print(halide.install_dir(), end='')"
                    OUTPUT_VARIABLE halide_wheel COMMAND_ERROR_IS_FATAL ANY)
    file(GLOB Halide_ROOT ${halide_wheel}/lib*/cmake)
endif()
set(CMAKE_DISABLE_FIND_PACKAGE_Halide_Python ON)  # It would look for Python's headers, and warn.
find_package(Halide 21 REQUIRED)
find_package(Threads REQUIRED)
include(cmake/SalternHeaders.cmake)

if(CMAKE_CROSSCOMPILING AND NOT SALTERN_HOST_BUILD)
    message(FATAL_ERROR "Set SALTERN_HOST_BUILD to a native build in which saltern_all_generators is built")
endif()

include(cmake/SalternFamilies.cmake)
set(operators "")
set(headers "")
set(problem_sources "")
set(launcher_sources "")
foreach(family IN LISTS families)
    include(runtime/${family}/family.cmake)
endforeach()

include(cmake/SalternKernels.cmake)
include(cmake/SalternAddLibrary.cmake)
_saltern_set_up_kernels(
    SYSTEM ${halide_system}
    OPERATORS ${operators}
    SYMBOL_MAPS ${PROJECT_BINARY_DIR}/runtime/halide_runtime
    SAVED_SCHEDULES ${PROJECT_SOURCE_DIR}/schedules/auto)

add_subdirectory(runtime/problem)
if(SALTERN_HOST_BUILD)
    _saltern_borrow_from(${SALTERN_HOST_BUILD})
else()
    add_subdirectory(generators EXCLUDE_FROM_ALL)
endif()
add_subdirectory(runtime)

if(SALTERN_APPS OR SALTERN_TESTS)
    add_subdirectory(reference)
    add_subdirectory(autoscheduler)
    add_subdirectory(apps)
endif()
if(SALTERN_PYTHON)
    add_subdirectory(apps/python)
endif()
if(SALTERN_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(SALTERN_INSTALL)
    include(cmake/SalternInstall.cmake)
endif()
