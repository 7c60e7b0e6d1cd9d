find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT nanobind_ROOT)
    execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(nanobind 3 CONFIG REQUIRED)

nanobind_add_module(saltern_python NB_SUPPRESS_WARNINGS module.cpp openmp.cpp tensors.cpp)
_saltern_compile_by_folder(saltern_python)
target_include_directories(saltern_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(saltern_python PRIVATE saltern::saltern)
# So that it never binds to another copy of Saltern in the process.
target_link_options(saltern_python PRIVATE LINKER:--exclude-libs,ALL)

# The build's own `python` folder can be imported from, with no install.
set(package ${PROJECT_BINARY_DIR}/python/saltern)
set_target_properties(saltern_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/saltern saltern/*.py saltern/torch)
foreach(part IN LISTS parts)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/saltern/${part} ${package}/${part} SYMBOLIC)
endforeach()

if(SKBUILD)
    install(TARGETS saltern_python DESTINATION saltern)
endif()
