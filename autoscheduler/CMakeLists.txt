find_package(nlohmann_json REQUIRED)

add_library(saltern_lab STATIC
    bench.cpp emit.cpp plugin.cpp process.cpp proposer.cpp record.cpp report.cpp search.cpp target.cpp workshop.cpp)
target_include_directories(saltern_lab PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(saltern_lab PUBLIC saltern::saltern nlohmann_json::nlohmann_json)
set_source_files_properties(emit.cpp search.cpp workshop.cpp PROPERTIES COMPILE_DEFINITIONS "SALTERN_CMAKE=\"${CMAKE_COMMAND}\";\
SALTERN_SOURCE=\"${PROJECT_SOURCE_DIR}\";SALTERN_VERSION=\"${PROJECT_VERSION}\";\
SALTERN_HALIDE_VERSION=\"${Halide_VERSION}\";\
SALTERN_HALIDE_HEADERS=\"$<TARGET_PROPERTY:Halide::Runtime,INTERFACE_INCLUDE_DIRECTORIES>\"")
