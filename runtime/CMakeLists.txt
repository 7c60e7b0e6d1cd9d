# Halide's runtime under names of our own, so that it shares nothing with another Halide library.
set(halide_runtime ${CMAKE_CURRENT_BINARY_DIR}/halide_runtime)
add_custom_command(
    OUTPUT ${halide_runtime}.o ${halide_runtime}.cpu.map ${halide_runtime}.cuda.map ${halide_runtime}.opencl.map
    COMMAND saltern_runtime_generator ${halide_runtime}.o ${halide_system}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DOBJECT=${halide_runtime}.o -DMAPS=${halide_runtime}
            -P ${PROJECT_SOURCE_DIR}/cmake/PrefixSymbols.cmake
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${halide_runtime}.cpu.map ${halide_runtime}.o
    DEPENDS saltern_runtime_generator ${PROJECT_SOURCE_DIR}/cmake/PrefixSymbols.cmake
    COMMENT "Compiling Halide's runtime"
    VERBATIM)
add_custom_target(saltern_halide_runtime DEPENDS ${halide_runtime}.o)

# Everything but kernels.
add_library(saltern_core STATIC
    core/arena.cpp
    core/buffer.cpp
    core/context.cpp
    core/event.cpp
    core/kernel_call.cpp
    core/plan.cpp
    core/rehearsal.cpp
    core/run.cpp
    core/table.cpp
    core/thread_pool.cpp
    core/view_checks.cpp
    core/workspace.cpp
    device/cuda_device.cpp
    device/device_workspace.cpp
    device/halide_hooks.cpp
    device/opencl_device.cpp
    device/opencl_kernels.cpp
    probe/operator.cpp
    repack/repack.cpp
    repack/staging.cpp
    convolution/channel_sums.cpp
    convolution/completion.cpp
    convolution/image_launcher.cpp
    convolution/images.cpp
    convolution/operator.cpp
    convolution/packing.cpp
    convolution/params.cpp
    convolution/phases.cpp
    convolution/pieces.cpp
    convolution/toolbox.cpp
    convolution/weights_launcher.cpp
    correlation/launcher.cpp
    correlation/operator.cpp
    correlation/params.cpp
    lrn/launcher.cpp
    lrn/operator.cpp
    vol2col/lattice.cpp
    vol2col/launcher.cpp
    vol2col/operator.cpp
    winograd/blocks.cpp
    winograd/completion.cpp
    winograd/fused_launcher.cpp
    winograd/operator.cpp
    winograd/params.cpp
    winograd/stage_launchers.cpp
    winograd/transforms.cpp
    ${halide_runtime}.o)
add_library(saltern::core ALIAS saltern_core)
add_dependencies(saltern_core saltern_halide_runtime)
set_target_properties(saltern_core PROPERTIES SALTERN_SYMBOL_MAPS ${halide_runtime} SALTERN_SYSTEM ${halide_system})
target_include_directories(saltern_core PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(saltern_core SYSTEM PRIVATE ${SALTERN_OPENCL_HEADERS})
target_link_libraries(saltern_core PUBLIC saltern_problems Threads::Threads ${CMAKE_DL_LIBS}
                                   PRIVATE $<COMPILE_ONLY:Halide::Runtime>)

# The ready-made library.
_saltern_add_kernel_library(saltern "${SALTERN_TARGETS}")
add_library(saltern::saltern ALIAS saltern)
target_sources(saltern PRIVATE operators.cpp)
target_include_directories(saltern PRIVATE ${PROJECT_SOURCE_DIR})
_saltern_add_stock(probe probe)
_saltern_add_stock(correlation correlation correlation_backward)
_saltern_add_stock(convolution convolution)
_saltern_add_stock(winograd winograd winograd_input winograd_filter winograd_output)
_saltern_add_stock(lrn lrn lrn_backward)
_saltern_add_stock(vol2col vol2col vol2col_backward)
