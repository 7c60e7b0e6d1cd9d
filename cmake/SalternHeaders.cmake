# The header-only libraries. pip cannot install a system's packages, so whichever are missing are downloaded.

include(FetchContent)

# Sets `variable` to the folder that holds `header`, which in its makers' repository is `folder`.
function(_saltern_provide_header variable header repository commit folder)
    find_path(${variable} ${header})
    if(NOT ${variable})
        # No such SOURCE_SUBDIR exists, which keeps the library's own CMake project out of the build.
        FetchContent_Declare(${variable} GIT_REPOSITORY https://github.com/${repository} GIT_TAG ${commit}
                             GIT_SUBMODULES "" SOURCE_SUBDIR no-project)
        FetchContent_MakeAvailable(${variable})
        FetchContent_GetProperties(${variable} SOURCE_DIR source)
        set(${variable} ${source}/${folder} CACHE PATH "Holds ${header}" FORCE)
    endif()
endfunction()

_saltern_provide_header(SALTERN_CLI11_HEADERS CLI/CLI.hpp
                        CLIUtils/CLI11 70f8072f9dd2292fd0b9f9e5f58e279f60483ed3 include)  # 2.1.2
_saltern_provide_header(SALTERN_DLPACK_HEADERS dlpack/dlpack.h
                        dmlc/dlpack 277508879878e0a5b5b43599b1bea11f66eb3c6c include)  # 0.6
_saltern_provide_header(SALTERN_OPENCL_HEADERS CL/cl.h
                        KhronosGroup/OpenCL-Headers 4c82e9cfaaad18c340f48af3cf5d09ff33e8c1b7 .)  # 2023.02.06
if(SALTERN_PYTHON)
    _saltern_provide_header(SALTERN_XXHASH_HEADERS xxhash.h
                            Cyan4973/xxHash bbb27a5efb85b92a0486cf361a8635715a53f6ba .)  # 0.8.2
endif()

# ONNX Runtime's repository is a gigabyte, so these come from conda-forge's package of 1.24. They suit any processor.
if(SALTERN_ONNXRUNTIME)
    find_path(SALTERN_ONNXRUNTIME_HEADERS onnxruntime_env_config_keys.h PATH_SUFFIXES onnxruntime onnxruntime/core/session)
    if(NOT SALTERN_ONNXRUNTIME_HEADERS)
        set(package onnxruntime-cpp-1.24.2-hc421db2_0_cpu)
        FetchContent_Declare(onnxruntime URL https://conda.anaconda.org/conda-forge/linux-64/${package}.conda
                             URL_HASH SHA256=b7bfb985994f2fd5efec3e513e07f4ee54b5b452db93f9e3c377fbffc4a1561c
                             DOWNLOAD_NAME ${package}.zip)
        FetchContent_MakeAvailable(onnxruntime)
        file(ARCHIVE_EXTRACT INPUT ${onnxruntime_SOURCE_DIR}/pkg-${package}.tar.zst DESTINATION ${onnxruntime_SOURCE_DIR}
             PATTERNS include/onnxruntime/core/session)
        set(SALTERN_ONNXRUNTIME_HEADERS ${onnxruntime_SOURCE_DIR}/include/onnxruntime/core/session
            CACHE PATH "Holds ONNX Runtime's headers, of 1.24 or later" FORCE)
    endif()
endif()

add_library(saltern_cli11 INTERFACE IMPORTED)
target_include_directories(saltern_cli11 INTERFACE ${SALTERN_CLI11_HEADERS})
