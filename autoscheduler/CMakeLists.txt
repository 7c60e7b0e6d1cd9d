find_package(nlohmann_json REQUIRED)

# Apart from the rest, since the stereo example writes its picture this way too.
add_library(saltern_output_files STATIC drafts.cpp output_files.cpp)
_saltern_compile_by_folder(saltern_output_files)
target_include_directories(saltern_output_files PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(saltern_output_files PUBLIC saltern_problems Threads::Threads)

add_library(saltern_lab STATIC
    bench.cpp call_trace.cpp compiler.cpp emit.cpp emitted_folder.cpp emitted_runtime.cpp error_lines.cpp
    install_paths.cpp plugin.cpp process.cpp proposer.cpp record.cpp report.cpp schedule_file.cpp search.cpp target.cpp)
_saltern_compile_by_folder(saltern_lab)
target_compile_options(saltern_lab PRIVATE -O0)  # It waits for other programs, and JSON takes long to optimise.
target_include_directories(saltern_lab PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(saltern_lab PUBLIC saltern::saltern saltern_output_files nlohmann_json::nlohmann_json
                                  PRIVATE $<COMPILE_ONLY:Halide::Runtime>)
file(RELATIVE_PATH top_build ${PROJECT_BINARY_DIR} ${CMAKE_BINARY_DIR})
target_compile_definitions(saltern_lab PRIVATE
    SALTERN_CMAKE="${CMAKE_COMMAND}"
    SALTERN_HALIDE_HEADERS="$<TARGET_PROPERTY:Halide::Runtime,INTERFACE_INCLUDE_DIRECTORIES>"
    SALTERN_HALIDE_LIBRARY="$<TARGET_FILE:Halide::Halide>"
    SALTERN_HALIDE_VERSION="${Halide_VERSION}"
    SALTERN_SOURCE="${PROJECT_SOURCE_DIR}"
    SALTERN_TOP_BUILD="${top_build}"
    SALTERN_VERSION="${PROJECT_VERSION}")
