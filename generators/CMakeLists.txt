# Each family has a generator program for each back end, as in saltern_correlation_x86_generator.
set(back_ends arm cuda opencl x86)

# Generators spend their time in libHalide, so optimising them would only slow the build.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
set(schedules ${PROJECT_SOURCE_DIR}/schedules)

add_library(saltern_generators STATIC
    common/driver.cpp
    common/epilogue.cpp
    common/gpu_lowering.cpp
    common/prefetch.cpp
    common/schedule_reader.cpp
    common/schedule_writer.cpp
    common/storage.cpp
    common/unit.cpp
    common/whole_vectors.cpp)
_saltern_compile_by_folder(saltern_generators)
target_include_directories(saltern_generators PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(saltern_generators PUBLIC Halide::Halide saltern_problems CLI11::CLI11 ${CMAKE_DL_LIBS})
target_precompile_headers(saltern_generators PRIVATE <Halide.h>)

# The precompiled header only fits code that is compiled with the same flags, -fPIC among them.
function(_saltern_add_generator_part name)
    add_library(saltern_${name}_part OBJECT ${ARGN})
    _saltern_compile_by_folder(saltern_${name}_part)
    target_link_libraries(saltern_${name}_part PUBLIC saltern_generators)
    target_precompile_headers(saltern_${name}_part REUSE_FROM saltern_generators)
endfunction()

add_custom_target(saltern_all_generators)
function(_saltern_add_generator name)
    list(TRANSFORM ARGN REPLACE ".+" "saltern_\\0_part")
    add_executable(saltern_${name}_generator)
    target_link_libraries(saltern_${name}_generator PRIVATE ${ARGN})
    set_target_properties(saltern_${name}_generator PROPERTIES INSTALL_RPATH $ORIGIN)
    add_dependencies(saltern_all_generators saltern_${name}_generator)
    set_property(GLOBAL APPEND PROPERTY SALTERN_GENERATOR_TARGETS saltern_${name}_generator)
endfunction()

_saltern_add_generator_part(runtime common/halide_runtime.cpp)
_saltern_add_generator(runtime runtime)

# A program is a family's main file and algorithms, the loop nests for a CPU or a GPU, and the back end's own file
# if it has one.
foreach(family probe repack ${families})
    file(GLOB sources CONFIGURE_DEPENDS ${family}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/generator.cpp$")
    _saltern_add_generator_part(${family}_main ${family}/generator.cpp)
    if(sources)
        _saltern_add_generator_part(${family} ${sources})
    endif()
    foreach(kind cpu gpu)
        file(GLOB sources CONFIGURE_DEPENDS ${schedules}/common/${kind}_${family}*.cpp)
        _saltern_add_generator_part(${family}_${kind} ${sources})
    endforeach()
    foreach(back_end IN LISTS back_ends)
        if(EXISTS ${schedules}/${back_end}/${family}.cpp)
            _saltern_add_generator_part(${family}_${back_end} ${schedules}/${back_end}/${family}.cpp)
        endif()
        set(kind gpu)
        if(back_end MATCHES "arm|x86")
            set(kind cpu)
        endif()
        set(parts ${family}_main)
        foreach(each ${family} ${${family}_USES})
            foreach(part ${each} ${each}_${kind} ${each}_${back_end})
                if(TARGET saltern_${part}_part)
                    list(APPEND parts ${part})
                endif()
            endforeach()
        endforeach()
        _saltern_add_generator(${family}_${back_end} ${parts})
    endforeach()
endforeach()
