# cmake -DNM=... -DOBJECT=... -DMAPS=... -P PrefixSymbols.cmake
# Writes the objcopy maps MAPS.<back end>.map, which put "saltern_" before every symbol that Halide's runtime
# defines, and send a GPU kernel's calls to runtime/core/gpu_hooks.cpp.

execute_process(COMMAND ${NM} --defined-only --extern-only --format=posix ${OBJECT}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "([^ \n]+) [^\n]*" "\\1 saltern_\\1" map "${symbols}")
file(WRITE ${MAPS}.cpu.map "${map}")

foreach(hook copy_to_device device_malloc device_free device_free_as_destructor)
    string(REPLACE "saltern_halide_${hook}\n" "saltern_halide_gpu_${hook}\n" map "${map}")
endforeach()
foreach(api cuda opencl)
    file(WRITE ${MAPS}.${api}.map "${map}")
    foreach(hook device_interface initialize_kernels finalize_kernels run)
        file(APPEND ${MAPS}.${api}.map "halide_${api}_${hook} saltern_halide_gpu_${hook}\n")
    endforeach()
endforeach()
