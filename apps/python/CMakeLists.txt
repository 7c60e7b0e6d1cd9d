find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
if(NOT nanobind_ROOT)
    execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(nanobind 3 CONFIG REQUIRED)

# From Python 3.12 on, nanobind keeps to the stable ABI.
nanobind_add_module(saltern_python STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE
    bound_plan.cpp fingerprint.cpp module.cpp openmp.cpp tensors.cpp ../adapter/rules.cpp)
_saltern_compile_by_folder(saltern_python)
target_include_directories(saltern_python PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(saltern_python SYSTEM PRIVATE ${SALTERN_XXHASH_HEADERS})
target_link_libraries(saltern_python PRIVATE saltern::saltern)
# So that it never binds to another copy of Saltern in the process.
target_link_options(saltern_python PRIVATE LINKER:--exclude-libs,ALL)

# The build's own `python` folder can be imported from, with no install.
set(package ${PROJECT_BINARY_DIR}/python/saltern)
set_target_properties(saltern_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/saltern saltern/*.py saltern/onnx saltern/torch)
foreach(part IN LISTS parts)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/saltern/${part} ${package}/${part} SYMBOLIC)
endforeach()
# torch.compile finds its back ends among installed packages' entry points, as pyproject.toml lists them.
file(WRITE ${package}.dist-info/METADATA "Name: saltern\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${package}.dist-info/entry_points.txt "[torch_dynamo_backends]\nsaltern = saltern.torch._backend:rewrite\n")

if(SKBUILD)
    install(TARGETS saltern_python DESTINATION saltern)
endif()
