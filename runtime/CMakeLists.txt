# Halide's runtime under names of our own, so that it shares nothing with another Halide library.
set(halide_runtime ${CMAKE_CURRENT_BINARY_DIR}/halide_runtime)
_saltern_generator(runtime_generator runtime)
add_custom_command(
    OUTPUT ${halide_runtime}.o ${halide_runtime}.cpu.map ${halide_runtime}.cuda.map ${halide_runtime}.opencl.map
    COMMAND ${runtime_generator} ${halide_runtime}.o ${halide_system}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJECT=${halide_runtime}.o -DMAPS=${halide_runtime}
            -P ${PROJECT_SOURCE_DIR}/cmake/PrefixSymbols.cmake
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${halide_runtime}.cpu.map ${halide_runtime}.o
    DEPENDS ${runtime_generator} ${PROJECT_SOURCE_DIR}/cmake/PrefixSymbols.cmake
    COMMENT "Compiling Halide's runtime"
    VERBATIM)
add_custom_target(saltern_halide_runtime DEPENDS ${halide_runtime}.o)

# Everything but kernels.
add_library(saltern_core STATIC
    core/arena.cpp
    core/buffer.cpp
    core/context.cpp
    core/copy.cpp
    core/definition_launcher.cpp
    core/dry_run.cpp
    core/event.cpp
    core/gpu_hooks.cpp
    core/kernel_call.cpp
    core/overlap.cpp
    core/plan.cpp
    core/process.cpp
    core/run.cpp
    core/staging.cpp
    core/table.cpp
    core/thread_pool.cpp
    core/view_checks.cpp
    core/workspace.cpp
    device/cuda_device.cpp
    device/cuda_kernels.cpp
    device/device_workspace.cpp
    device/launch.cpp
    device/opencl_device.cpp
    device/opencl_kernels.cpp
    glue/combine.cpp
    glue/glue.cpp
    glue/resample.cpp
    probe/operator.cpp
    ${launcher_sources}
    ${halide_runtime}.o)
add_library(saltern::core ALIAS saltern_core)
add_dependencies(saltern_core saltern_halide_runtime)
_saltern_compile_by_folder(saltern_core)
target_include_directories(saltern_core PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(saltern_core SYSTEM PRIVATE ${SALTERN_OPENCL_HEADERS})
target_link_libraries(saltern_core PUBLIC saltern_problems Threads::Threads ${CMAKE_DL_LIBS}
                                   PRIVATE $<BUILD_LOCAL_INTERFACE:$<COMPILE_ONLY:Halide::Runtime>>)

# The ready-made library. Each table and each list of operators is an object of its own, so that a program
# links only those that it names.
_saltern_add_kernel_library(saltern "${SALTERN_TARGETS}")
add_library(saltern::saltern ALIAS saltern)
target_sources(saltern PRIVATE c_api/c_api.cpp c_api/dlpack_views.cpp c_api/handles.cpp operators.cpp)
target_include_directories(saltern PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(saltern SYSTEM PUBLIC $<BUILD_INTERFACE:${SALTERN_DLPACK_HEADERS}>)

# Defines saltern_<name>_operators().
function(_saltern_add_operator_list name)
    _saltern_for_each_operator(includes "#include \"saltern/<header>.h\"" ${ARGN})
    _saltern_for_each_operator(entries "    {&<operator>_operator, <pass>_implementations}," ${ARGN})
    configure_file(${PROJECT_SOURCE_DIR}/cmake/templates/operators.cpp.in ${name}_operators.cpp @ONLY)
    target_sources(saltern PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}_operators.cpp)
endfunction()

# Defines <pass>_implementations() for each pass of the header's operators.
function(_saltern_add_tables header targets)
    _saltern_passes_of(passes ${${header}_OPERATORS})
    foreach(pass IN LISTS passes)
        set(units "")
        _saltern_add_pass(saltern units ${pass} "${targets}")
        _saltern_add_table(saltern saltern::${pass}_implementations saltern/${header}.h "${units}")
    endforeach()
endfunction()

foreach(header IN LISTS SALTERN_FAMILIES)
    if(NOT header IN_LIST headers)
        message(FATAL_ERROR "SALTERN_FAMILIES holds '${header}', and the choices are ${headers}")
    endif()
endforeach()
foreach(header IN LISTS headers)
    if(NOT SALTERN_FAMILIES OR header IN_LIST SALTERN_FAMILIES)
        _saltern_add_tables(${header} "${SALTERN_TARGETS}")
    else()
        _saltern_add_tables(${header} "")
    endif()
    _saltern_add_operator_list(${header} ${${header}_OPERATORS})
endforeach()

set(units "")
foreach(target IN LISTS SALTERN_TARGETS)
    _saltern_add_kernels(saltern units probe probe ${target} --pass probe)
endforeach()
_saltern_add_table(saltern saltern::probe_implementations saltern/probe.h "${units}")
_saltern_add_operator_list(all ${operators})

# Only the ONNX Runtime library has a use for these.
if(SALTERN_ONNXRUNTIME OR SALTERN_TESTS)
    set(units "")
    foreach(target IN LISTS SALTERN_TARGETS)
        if(target IN_LIST cpu_targets)
            _saltern_add_kernels(saltern units glue glue ${target} --pass glue)
        endif()
    endforeach()
    _saltern_add_table(saltern saltern::glue::implementations runtime/glue/glue.h "${units}")
endif()
