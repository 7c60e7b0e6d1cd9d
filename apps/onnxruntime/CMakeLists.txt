file(GLOB sources CONFIGURE_DEPENDS *.cpp nodes/*.cpp)
add_library(saltern_onnxruntime MODULE ${sources} ../adapter/rules.cpp)
_saltern_compile_by_folder(saltern_onnxruntime)
target_include_directories(saltern_onnxruntime PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(saltern_onnxruntime SYSTEM PRIVATE ${SALTERN_ONNXRUNTIME_HEADERS})
target_compile_definitions(saltern_onnxruntime PRIVATE SALTERN_VERSION="${PROJECT_VERSION}")
target_link_libraries(saltern_onnxruntime PRIVATE saltern::saltern)
# It exports its two functions alone, so that it never binds to another copy of Saltern or of ONNX Runtime's wrappers.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: CreateEpFactories; ReleaseEpFactory; local: *; };\n")
target_link_options(saltern_onnxruntime PRIVATE LINKER:--version-script,${CMAKE_CURRENT_BINARY_DIR}/exports.map
                                                LINKER:--no-undefined)
set_target_properties(saltern_onnxruntime PROPERTIES EXPORT_NAME onnxruntime
                                                     LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(SALTERN_PYTHON)
    file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib/libsaltern_onnxruntime.so
         ${PROJECT_BINARY_DIR}/python/saltern/libsaltern_onnxruntime.so SYMBOLIC)
endif()
# The example is a project of its own, which tests/package builds. This target tells the linter how it compiles.
add_library(saltern_onnxruntime_example OBJECT EXCLUDE_FROM_ALL ../example-onnxruntime/main.cpp)
target_include_directories(saltern_onnxruntime_example SYSTEM PRIVATE ${SALTERN_ONNXRUNTIME_HEADERS})
target_compile_definitions(saltern_onnxruntime_example PRIVATE SALTERN_LIBRARY="")

if(SKBUILD)
    install(TARGETS saltern_onnxruntime DESTINATION saltern)
endif()
