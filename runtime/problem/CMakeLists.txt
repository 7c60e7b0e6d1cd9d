# Problems and variants, which generators read too. Apart from the rest, so that editing a launcher
# recompiles no kernel.
add_library(saltern_problems STATIC
    activation.cpp
    common_keys.cpp
    dims.cpp
    key_reader.cpp
    placement.cpp
    problem.cpp
    targets.cpp
    text.cpp
    view.cpp
    ${problem_sources})
_saltern_compile_by_folder(saltern_problems)
target_include_directories(saltern_problems PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>
                                            PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_features(saltern_problems PUBLIC cxx_std_20)
