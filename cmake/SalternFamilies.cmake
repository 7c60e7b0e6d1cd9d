# An operator family is declared once, in runtime/<family>/family.cmake. Every list follows from that.

#[[
_saltern_declare_family(<family> OPERATORS <operator>:<pass>... PROBLEM_SOURCES <file>... SOURCES <file>...
                        [USES <part>...])

A pass names the kernels that serve an operator. saltern/<family>.h declares the operators. Generators compile in
PROBLEM_SOURCES too. A part holds kernels that several families have, and is laid out as a family is.
]]
macro(_saltern_declare_family family)
    cmake_parse_arguments(declared "" "" "OPERATORS;PROBLEM_SOURCES;SOURCES;USES" ${ARGN})
    _saltern_declare_header(${family} ${family} ${declared_OPERATORS})
    list(APPEND problem_sources ${declared_PROBLEM_SOURCES})
    list(APPEND launcher_sources ${declared_SOURCES})
    list(TRANSFORM problem_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/ REGEX "^[^/]")
    list(TRANSFORM launcher_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/ REGEX "^[^/]")
    set(${family}_USES ${declared_USES})
    foreach(part IN LISTS declared_USES)
        if(NOT part IN_LIST shared_parts)
            list(APPEND shared_parts ${part})
            file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/${part}/*.cpp)
            list(APPEND launcher_sources ${sources})
        endif()
    endforeach()
endmacro()

#[[
_saltern_declare_header(<header> <family> <operator>:<pass>...)

Operators of a family that saltern/<header>.h declares. They have a reference, test problems and a list in the C
interface under that name. Each joins `operators` as <operator>:<pass>:<header>:<family>.
]]
macro(_saltern_declare_header header family)
    set(${header}_OPERATORS ${ARGN})
    list(TRANSFORM ${header}_OPERATORS APPEND :${header}:${family})
    list(APPEND operators ${${header}_OPERATORS})
    list(APPEND headers ${header})
endmacro()

# Sets `out` to a line for each of these operators, in which <operator>, <pass> and <header> stand for its names.
function(_saltern_for_each_operator out line)
    set(text "")
    foreach(entry IN LISTS ARGN)
        _saltern_unpack_operator(${entry})
        string(REPLACE <operator> ${operator} filled "${line}")
        string(REPLACE <pass> ${pass} filled "${filled}")
        string(REPLACE <header> ${header} filled "${filled}")
        string(APPEND text "${filled}\n")
    endforeach()
    set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Sets `out` to the passes of these operators.
function(_saltern_passes_of out)
    _saltern_for_each_operator(passes "<pass>" ${ARGN})
    string(REGEX MATCHALL "[^\n]+" passes "${passes}")
    list(REMOVE_DUPLICATES passes)
    set(${out} ${passes} PARENT_SCOPE)
endfunction()

# Each header has a function <header><suffix> of that `type`. This adds to `target` the definition of
# `type* function(std::string_view operator_name)`, which finds an operator's.
function(_saltern_add_lookup target declared_in namespace type function suffix)
    _saltern_for_each_operator(declarations "${type} <header>${suffix};" ${operators})
    _saltern_for_each_operator(entries "        {\"<operator>\", <header>${suffix}}," ${operators})
    configure_file(${PROJECT_SOURCE_DIR}/cmake/templates/family_lookup.cpp.in ${function}.cpp @ONLY)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()

# Compiles each folder's sources as one. Headers take most of the compiler's and the linter's time, and a
# program still links only the folders that it uses.
function(_saltern_compile_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
        cmake_path(GET path PARENT_PATH folder)
        cmake_path(GET folder FILENAME folder)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
    endforeach()
endfunction()
