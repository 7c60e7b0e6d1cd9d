if(CMAKE_CROSSCOMPILING)
    block()
        set(CMAKE_POLICY_VERSION_MINIMUM 3.10)
        set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
        add_compile_options(-O0)
        add_subdirectory(${SALTERN_GOOGLETEST_SOURCE} googletest EXCLUDE_FROM_ALL SYSTEM)
    endblock()
else()
    find_package(GTest REQUIRED)
endif()

if(SALTERN_HOST_BUILD)
    set(foreign_generator ${SALTERN_HOST_BUILD}/libexec/foreign_generator)
else()
    add_executable(foreign_generator foreign/generator.cpp)
    set_target_properties(foreign_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
    target_compile_options(foreign_generator PRIVATE -O0)
    target_link_libraries(foreign_generator PRIVATE Halide::Halide)
    add_dependencies(saltern_all_generators foreign_generator)
    set(foreign_generator foreign_generator)
endif()

# Someone else's Halide library, with Halide's own runtime.
add_custom_command(OUTPUT foreign.a foreign.h COMMAND ${foreign_generator} foreign ${halide_system}
                   DEPENDS ${foreign_generator})

# What users would write to get kernels for their own problems. AVX-512's take the same path as AVX2's.
set(fixed_targets ${SALTERN_TARGETS})
list(REMOVE_ITEM fixed_targets x86-avx512)
saltern_add_library(fixed_kernels
    TARGETS ${fixed_targets}
    PROBLEMS "correlation shape=1x12x9x37 max_displacement=4 pad_size=4 activation=leaky_relu slope=0.1"
             "correlation_backward_data2 shape=2x5x11x19 kernel_size=3 max_displacement=2 pad_size=3 dtype=bf16"
             "CORRELATION convention=sampler shape=1x3x9x21 patch_size=3,5 stride=2 layout=nhwc"
             "correlation shape=1x2x5x6 convention=sampler kernel_size=901 padding=900 stride=300"
             "deconvolution shape=1x40x9x11 out_channels=2 kernel=4 stride=2 padding=1 bias=true activation=tanh"
             "winograd_convolution shape=1x20x9x11 out_channels=18 padding=same tile=2 activation=relu"
             "lrn_backward shape=1x9x5x7 size=4 alpha=2 beta=0.6"
             "col2vol shape=1x2x5x7 kernel=2 stride=2,1 average=true")

list(TRANSFORM headers APPEND /definitions.txt OUTPUT_VARIABLE definition_lists)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${definition_lists})
set(defined_problems "")
foreach(list IN LISTS definition_lists)
    file(STRINGS ${list} problems REGEX "^[^#]")
    list(APPEND defined_problems ${problems})
endforeach()
list(GET cpu_targets -1 plainest_target)
saltern_add_library(definition_kernels PROBLEMS ${defined_problems} TARGETS ${plainest_target} SCHEDULE Mullapudi2016)

set(units "")
if(cuda IN_LIST SALTERN_TARGETS)
    _saltern_add_kernel_library(cuda_schedules cuda-on-opencl)
    _saltern_passes_of(passes ${operators})
    foreach(pass IN LISTS passes)
        _saltern_add_pass(cuda_schedules units ${pass} cuda-on-opencl)
    endforeach()
else()
    _saltern_add_kernel_library(cuda_schedules "")
endif()
_saltern_add_table(cuda_schedules saltern::test::cuda_on_opencl tests/support/cuda_on_opencl.h "${units}")
target_include_directories(cuda_schedules PRIVATE ${PROJECT_SOURCE_DIR})

list(TRANSFORM headers APPEND /problems.cpp OUTPUT_VARIABLE problem_lists)
add_library(saltern_test_support STATIC
    support/forced.cpp
    support/strided.cpp
    support/support.cpp
    support/sweeping.cpp
    ${problem_lists})
_saltern_compile_by_folder(saltern_test_support)
_saltern_add_lookup(saltern_test_support tests/support/family_problems.h saltern::test ListProblems problem_lister
                    _problems)
# The work is in the libraries, so optimising the tests themselves would only slow the build.
target_compile_options(saltern_test_support PRIVATE -O1 INTERFACE -O0)
target_compile_definitions(saltern_test_support PRIVATE SALTERN_EMULATED=$<BOOL:${CMAKE_CROSSCOMPILING}>)
target_link_libraries(saltern_test_support PUBLIC cuda_schedules saltern::saltern saltern_reference GTest::gmock_main
                                                  Halide::Runtime)

list(TRANSFORM headers APPEND /*_test.cpp OUTPUT_VARIABLE family_tests)
file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp foreign/*_test.cpp ${family_tests})
add_executable(saltern_tests ${test_sources} foreign.h)
set_target_properties(saltern_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
target_include_directories(saltern_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${SALTERN_OPENCL_HEADERS})
target_link_libraries(saltern_tests PRIVATE definition_kernels fixed_kernels saltern_test_support
                                            ${CMAKE_CURRENT_BINARY_DIR}/foreign.a)

function(add_library_test name filter)
    add_test(NAME ${name} COMMAND saltern_tests --gtest_brief=1 --gtest_filter=${filter})
    if(NOT SALTERN_HOST_BUILD AND NOT name MATCHES "opencl")
        # The sweeps that run at full speed are never sampled.
        set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION SALTERN_SAMPLE=unset:)
    endif()
endfunction()

set(elsewhere *opencl*:Opencl.*:*cuda*)
if(CMAKE_CROSSCOMPILING)
    # qemu cannot start a thread after a fork, and keeps a record of each page that is mapped.
    string(APPEND elsewhere :*Fork*:*Fill32Bits*)
elseif(x86-avx2 IN_LIST SALTERN_TARGETS)
    # These have AVX2's host code, and only guard pages see what differs. So they get those in every build.
    set(other_x86 */x86_avx512*:*/x86_baseline*)
    add_library_test(other-x86 ${other_x86})
    set_tests_properties(other-x86 PROPERTIES ENVIRONMENT SALTERN_GUARD_SCRATCH=1 COST 5)
    string(APPEND elsewhere :${other_x86})
endif()
add_library_test(cpu-forward *-${elsewhere}:*backward*)
add_library_test(cpu-backward *backward*-${elsewhere})
set_tests_properties(cpu-backward PROPERTIES COST 10)  # The longest under AddressSanitizer.
if(CMAKE_CROSSCOMPILING)
    return()
endif()

# Apart from the rest, so that ThreadSanitizer's build is short. Running each kernel takes every method's threads.
add_executable(saltern_concurrency_tests EXCLUDE_FROM_ALL concurrency_test.cpp kernels_test.cpp)
target_link_libraries(saltern_concurrency_tests PRIVATE saltern_test_support)
add_subdirectory(fuzz)

if(opencl IN_LIST SALTERN_TARGETS AND cuda IN_LIST SALTERN_TARGETS)
    target_sources(saltern_tests PRIVATE device/device_test.cpp device/opencl_test.cpp)
    add_library(small_kernels_layer MODULE device/small_kernels_layer.cpp)
    target_include_directories(small_kernels_layer SYSTEM PRIVATE ${SALTERN_OPENCL_HEADERS})
    add_library_test(opencl *opencl*:Opencl.*-*cuda*:EachKernel*)  # Oclgrind runs each kernel.
    add_library_test(cuda-on-opencl *cuda_on_opencl*-EachKernel*)
    # The longest start first. These share many kernels, which PoCL compiles once if they take turns.
    set_tests_properties(opencl PROPERTIES COST 14 RESOURCE_LOCK pocl)
    set_tests_properties(cuda-on-opencl PROPERTIES COST 13 RESOURCE_LOCK pocl)
    add_library_test(cuda *cuda*-*opencl*)
    set_tests_properties(cuda PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests.\n[^F]*$")

    find_package(CUDAToolkit QUIET)
    if(CUDAToolkit_FOUND)
        add_library(stand_in_driver SHARED cuda/ptx_entry.cpp cuda/stand_in_driver.cpp)
        set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY stand_in)
        target_include_directories(stand_in_driver PUBLIC ${PROJECT_SOURCE_DIR})
        target_include_directories(stand_in_driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
        add_executable(saltern_driver_tests cuda/driver_test.cpp)
        target_link_libraries(saltern_driver_tests PRIVATE saltern_test_support stand_in_driver)
        add_executable(saltern_launches cuda/launches.cpp)
        target_link_libraries(saltern_launches PRIVATE saltern::saltern stand_in_driver)
    endif()
endif()

if(x86-avx2 IN_LIST SALTERN_TARGETS AND auto IN_LIST SALTERN_SCHEDULES)
    saltern_add_library(tuned_kernels RECORD lab/record-1.json)
    saltern_add_library(constant_kernels RECORD lab/record-1-with-calls.json)
    saltern_add_library(searched_kernels PROBLEMS "correlation shape=1x4x9x40 pad_size=1"
                        TARGETS x86-baseline SCHEDULE Li2018)
    saltern_add_library(saved_kernels PROBLEMS "correlation shape=2x96x30x70 max_displacement=4 pad_size=4"
                        TARGETS x86-baseline SCHEDULE auto)
    target_sources(saltern_tests PRIVATE lab/libraries_test.cpp)
    target_link_libraries(saltern_tests PRIVATE tuned_kernels constant_kernels searched_kernels saved_kernels)
endif()

if(NOT SALTERN_HOST_BUILD)
    add_executable(saltern_lowering_tests lowering/cpu_test.cpp lowering/gpu_test.cpp lowering/lowering.cpp)
    _saltern_compile_by_folder(saltern_lowering_tests)
    target_compile_options(saltern_lowering_tests PRIVATE -O0)
    target_link_libraries(saltern_lowering_tests PRIVATE saltern_generators GTest::gmock_main)
    add_test(NAME lowering COMMAND saltern_lowering_tests --gtest_brief=1)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
function(add_python_test suite)
    add_test(NAME ${suite} COMMAND Python::Interpreter -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/${suite})
    set_tests_properties(${suite} PROPERTIES ENVIRONMENT SALTERN_BUILD=${PROJECT_BINARY_DIR} ${ARGN})
endfunction()

add_python_test(programs)
if(SALTERN_FUZZERS)
    add_python_test(fuzz)
endif()
# PyTorch's idle threads would spin on the core that another suite is using.
set(with_package PYTHONPATH=set:${PROJECT_BINARY_DIR}/python OMP_WAIT_POLICY=set:passive)
if(SALTERN_PYTHON)
    add_python_test(python COST 6)
    set_property(TEST python PROPERTY ENVIRONMENT_MODIFICATION ${with_package})
endif()
if(SALTERN_PYTHON AND SALTERN_ONNXRUNTIME)
    add_python_test(ort COST 6)
    set_property(TEST ort PROPERTY ENVIRONMENT_MODIFICATION ${with_package})
endif()
if(NOT SALTERN_HOST_BUILD)
    add_python_test(structure)
    add_python_test(back_ends COST 7 DEPENDS opencl)  # The bundle has a time limit, and needs PoCL's cache warm.
    file(GENERATE OUTPUT halide_headers.txt CONTENT "$<TARGET_PROPERTY:Halide::Runtime,INTERFACE_INCLUDE_DIRECTORIES>")
    # These run this build's own `cmake --build`, so they take turns, and start early.
    add_python_test(lab RESOURCE_LOCK build COST 11)
endif()
if(SALTERN_INSTALL AND NOT SALTERN_HOST_BUILD)
    add_python_test(package RESOURCE_LOCK build COST 12)
endif()

# These spend their time in LLVM and the compilers, which run faster with the allocator that `./dev` installs.
find_library(SALTERN_TCMALLOC libtcmalloc_minimal.so.4)
foreach(suite opencl cuda-on-opencl back_ends lab package)
    if(SALTERN_TCMALLOC AND TEST ${suite} AND NOT SALTERN_HOST_BUILD)
        set_property(TEST ${suite} APPEND PROPERTY ENVIRONMENT LD_PRELOAD=${SALTERN_TCMALLOC})
    endif()
endforeach()
