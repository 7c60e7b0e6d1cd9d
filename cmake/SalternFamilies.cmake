# An operator family is declared once, in runtime/<family>/family.cmake. Every list follows from that.

#[[
_saltern_declare_family(<family> OPERATORS <operator>:<pass>... PROBLEM_SOURCES <file>... SOURCES <file>... [USES <family>])

A pass names the kernels that serve an operator, and starts with the family's name. Generators compile in
PROBLEM_SOURCES too. USES names a family whose kernels this one's generators also make.
]]
macro(_saltern_declare_family family)
    cmake_parse_arguments(${family} "" "USES" "OPERATORS;PROBLEM_SOURCES;SOURCES" ${ARGN})
    list(TRANSFORM ${family}_OPERATORS REPLACE ".*:" "" OUTPUT_VARIABLE ${family}_PASSES)
    list(REMOVE_DUPLICATES ${family}_PASSES)
    list(APPEND operators ${${family}_OPERATORS})
    list(APPEND problem_sources ${${family}_PROBLEM_SOURCES})
    list(APPEND launcher_sources ${${family}_SOURCES})
    list(TRANSFORM problem_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/ REGEX "^[^/]")
    list(TRANSFORM launcher_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/ REGEX "^[^/]")
endmacro()

# Sets `out` to a line for each <operator>:<pass>, in which <operator>, <pass> and <family> stand for its names.
function(_saltern_for_each_operator out line)
    set(text "")
    foreach(operator IN LISTS ARGN)
        string(REGEX MATCH "(.*):(([^_]*).*)" ignored ${operator})
        string(REPLACE <operator> ${CMAKE_MATCH_1} filled "${line}")
        string(REPLACE <pass> ${CMAKE_MATCH_2} filled "${filled}")
        string(REPLACE <family> ${CMAKE_MATCH_3} filled "${filled}")
        string(APPEND text "${filled}\n")
    endforeach()
    set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Each family defines a function <family><suffix> of that `type`. This adds to `target` the definition of
# `type* function(std::string_view operator_name)`, which finds an operator's.
function(_saltern_add_family_lookup target header namespace type function suffix)
    _saltern_for_each_operator(declarations "${type} <family>${suffix};" ${operators})
    _saltern_for_each_operator(entries "        {\"<operator>\", <family>${suffix}}," ${operators})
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
