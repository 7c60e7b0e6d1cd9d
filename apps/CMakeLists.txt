# Only headers are used, so the host's copy serves a cross build too.
find_path(SALTERN_FMT_HEADERS fmt/format.h REQUIRED)
add_library(saltern_fmt INTERFACE)
target_include_directories(saltern_fmt SYSTEM INTERFACE ${SALTERN_FMT_HEADERS})
target_compile_definitions(saltern_fmt INTERFACE FMT_HEADER_ONLY=1)

add_library(saltern_commands STATIC
    cli/bench.cpp
    cli/check.cpp
    cli/emit.cpp
    cli/lab_request.cpp
    cli/list.cpp
    cli/measure.cpp
    cli/measure_plugins.cpp
    cli/npy.cpp
    cli/rehearsal.cpp
    cli/request.cpp
    cli/run.cpp
    cli/show.cpp
    cli/text_table.cpp
    cli/try.cpp
    cli/tune.cpp)
_saltern_compile_by_folder(saltern_commands)
# Only reading large files gains from optimising, which a cross build is not for.
target_compile_options(saltern_commands PRIVATE $<$<BOOL:${CMAKE_CROSSCOMPILING}>:-O0>)
target_link_libraries(saltern_commands PUBLIC saltern_lab saltern_reference saltern_fmt)

add_executable(saltern_cli cli/main.cpp)
# Plug-ins call the hooks and Halide's runtime here.
set_target_properties(saltern_cli PROPERTIES OUTPUT_NAME saltern ENABLE_EXPORTS ON)
target_compile_options(saltern_cli PRIVATE -O0)  # It only reads options, and CLI11 takes long to optimise.
target_compile_definitions(saltern_cli PRIVATE SALTERN_VERSION="${PROJECT_VERSION}")
target_link_libraries(saltern_cli PRIVATE saltern_commands saltern_cli11)

if(CMAKE_CROSSCOMPILING)
    return()  # The stereo example needs the target's libpng.
endif()
find_package(PNG REQUIRED)
add_executable(saltern_stereo stereo/main.cpp stereo/picture.cpp stereo/scene.cpp)
set_target_properties(saltern_stereo PROPERTIES OUTPUT_NAME saltern-stereo)
_saltern_compile_by_folder(saltern_stereo)
target_include_directories(saltern_stereo PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(saltern_stereo PRIVATE saltern::saltern saltern_output_files saltern_cli11 saltern_fmt PNG::PNG)

# The examples are projects of their own, which tests/package builds. These targets tell the linter how they compile.
if(SALTERN_TESTS)
    saltern_add_library(flow_kernels PROBLEMS "correlation shape=1x1x3x3")
    set_target_properties(flow_kernels PROPERTIES EXCLUDE_FROM_ALL ON)
    add_library(saltern_examples OBJECT EXCLUDE_FROM_ALL example/main.cpp example-tuned/main.cpp)
    target_link_libraries(saltern_examples PRIVATE saltern::saltern flow_kernels)
endif()
