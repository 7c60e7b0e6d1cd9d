find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(saltern_cli
    cli/bench.cpp
    cli/check.cpp
    cli/list.cpp
    cli/main.cpp
    cli/measure.cpp
    cli/npy.cpp
    cli/request.cpp
    cli/run.cpp
    cli/text_table.cpp)
set_target_properties(saltern_cli PROPERTIES OUTPUT_NAME saltern)
target_compile_definitions(saltern_cli PRIVATE SALTERN_VERSION="${PROJECT_VERSION}")
target_link_libraries(saltern_cli PRIVATE saltern::saltern saltern_reference CLI11::CLI11 fmt::fmt-header-only
                                          nlohmann_json::nlohmann_json)

find_package(PNG REQUIRED)
add_executable(saltern_stereo stereo/main.cpp stereo/picture.cpp stereo/scene.cpp)
set_target_properties(saltern_stereo PROPERTIES OUTPUT_NAME saltern-stereo)
target_include_directories(saltern_stereo PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(saltern_stereo PRIVATE saltern::saltern CLI11::CLI11 fmt::fmt-header-only PNG::PNG)
