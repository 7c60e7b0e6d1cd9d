# Each family has a generator program for each back end, as in saltern_correlation_x86_generator.
set(back_ends arm cuda opencl x86)
set(kinds cpu gpu gpu cpu)

# Generators spend their time in libHalide, so optimising them would only slow the build.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(schedules ${PROJECT_SOURCE_DIR}/schedules)

add_library(saltern_generators STATIC
    common/definition.cpp
    common/driver.cpp
    common/epilogue.cpp
    common/indexing.cpp
    common/kernel_generator.cpp
    common/object_file.cpp
    common/starter.cpp
    common/storage.cpp
    common/user_schedule.cpp
    lowering/barriers.cpp
    lowering/dispatch.cpp
    lowering/expressions.cpp
    lowering/fetch_ahead.cpp
    lowering/gpu_stage_checks.cpp
    lowering/loops.cpp
    lowering/module.cpp
    lowering/opencl_views.cpp
    lowering/prefetch.cpp
    lowering/repeatable.cpp
    lowering/schedule_reader.cpp
    lowering/schedule_writer.cpp
    lowering/shared_memory.cpp
    lowering/short_names.cpp
    lowering/stage_names.cpp
    lowering/tall_grids.cpp
    lowering/thread_registers.cpp
    lowering/turned_lanes.cpp
    lowering/whole_vectors.cpp)
_saltern_compile_by_folder(saltern_generators)
target_include_directories(saltern_generators PUBLIC ${PROJECT_SOURCE_DIR} include)
target_link_libraries(saltern_generators PUBLIC Halide::Halide saltern_problems saltern_cli11 ${CMAKE_DL_LIBS})
target_precompile_headers(saltern_generators PRIVATE <Halide.h>)

# The precompiled header only fits code that is compiled with the same flags, -fPIC among them.
function(_saltern_add_generator_part name)
    add_library(saltern_${name}_part OBJECT ${ARGN})
    _saltern_compile_by_folder(saltern_${name}_part)
    target_link_libraries(saltern_${name}_part PUBLIC saltern_generators)
    target_precompile_headers(saltern_${name}_part REUSE_FROM saltern_generators)
endfunction()

# All of a program is in a shared library, so that a user's schedule can be linked in its empty file's place.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(saltern_empty_part OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
add_custom_target(saltern_all_generators)
function(_saltern_add_generator name)
    set(program saltern_${name}_generator)
    list(TRANSFORM ARGN REPLACE ".+" "saltern_\\0_part")
    add_library(${program}_library SHARED)
    target_link_libraries(${program}_library PRIVATE ${ARGN})
    set_target_properties(${program}_library PROPERTIES OUTPUT_NAME ${program})
    add_executable(${program})
    target_link_libraries(${program} PRIVATE saltern_empty_part ${program}_library)
    set_target_properties(${program} ${program}_library PROPERTIES INSTALL_RPATH $ORIGIN)
    add_dependencies(saltern_all_generators ${program})
    set_property(GLOBAL APPEND PROPERTY SALTERN_GENERATOR_TARGETS ${program} ${program}_library)
endfunction()

_saltern_add_generator_part(runtime common/halide_runtime.cpp)
_saltern_add_generator(runtime runtime)

foreach(family probe repack ${shared_parts} ${families})
    file(GLOB sources CONFIGURE_DEPENDS ${family}/*.cpp)
    _saltern_add_generator_part(${family} ${sources})
    foreach(kind cpu gpu)
        file(GLOB sources CONFIGURE_DEPENDS ${schedules}/${kind}/${family}.cpp ${schedules}/${kind}/${family}_*.cpp)
        _saltern_add_generator_part(${family}_${kind} ${sources})
    endforeach()
endforeach()

# A program is a family's folder here, its loop nests for a CPU or a GPU, and its file for the back end.
foreach(family probe repack ${families})
    foreach(back_end kind IN ZIP_LISTS back_ends kinds)
        set(parts ${family} ${${family}_USES})
        list(TRANSFORM parts REPLACE ".+" "\\0;\\0_${kind}")
        if(family IN_LIST families)  # The other two have no knobs, and so no variants.
            _saltern_add_generator_part(${family}_${back_end} ${schedules}/${back_end}/${family}.cpp)
            list(APPEND parts ${family}_${back_end})
        endif()
        _saltern_add_generator(${family}_${back_end} ${parts})
    endforeach()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS glue/*.cpp)
_saltern_add_generator_part(glue ${sources} ${schedules}/cpu/glue.cpp)
_saltern_add_generator(glue_arm glue)
_saltern_add_generator(glue_x86 glue)
