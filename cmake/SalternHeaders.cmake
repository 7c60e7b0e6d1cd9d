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

add_library(saltern_cli11 INTERFACE IMPORTED)
target_include_directories(saltern_cli11 INTERFACE ${SALTERN_CLI11_HEADERS})
