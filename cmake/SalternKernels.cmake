# The one path from a generator to a table row. The ready-made library and users' libraries both take it.

# Sets `out` to the generator program of an operator family for a target.
function(_saltern_generator out family target)
    string(REGEX REPLACE "-.*" "" back_end ${target})
    if(NOT TARGET saltern_${family}_${back_end}_generator)
        message(FATAL_ERROR "Saltern has no generator for '${family}' on target '${target}'")
    endif()
    set(${out} saltern_${family}_${back_end}_generator PARENT_SCOPE)
endfunction()

# Compiles one object of kernels into `library`, and a header with their rows, both named `unit`.
# Further arguments go to the generator.
function(_saltern_add_unit library unit family target)
    _saltern_generator(generator ${family} ${target})
    get_target_property(system saltern_core SALTERN_SYSTEM)
    get_target_property(maps saltern_core SALTERN_SYMBOL_MAPS)
    set(symbol_map ${maps}.cpu.map)
    if(target MATCHES "(cuda|opencl)$")
        set(symbol_map ${maps}.${CMAKE_MATCH_1}.map)
    elseif(NOT "${target}:${system}" MATCHES "^(arm:arm|x86.*:x86)-")
        message(FATAL_ERROR "Saltern's target '${target}' does not link into a program for ${system}")
    endif()
    set(base ${CMAKE_CURRENT_BINARY_DIR}/${library}_kernels/${unit})
    add_custom_command(
        OUTPUT ${base}.o ${base}.h
        COMMAND ${generator} --system ${system} --target ${target} --output ${base}
                $<$<BOOL:${SALTERN_LISTINGS}>:--listings> ${ARGN}
        COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${symbol_map} ${base}.o
        DEPENDS ${generator} saltern_halide_runtime ${symbol_map}
        COMMENT "Compiling kernels ${unit}"
        COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${library} PRIVATE ${base}.o ${base}.h)
endfunction()

# Starts a library of kernels, with the repack kernels that its others will share.
function(_saltern_add_kernel_library library targets)
    add_library(${library} STATIC)
    target_link_libraries(${library} PUBLIC saltern::core)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${library}_kernels)
    foreach(target IN LISTS targets)
        string(MAKE_C_IDENTIFIER ${library}_repack_${target} unit)
        _saltern_add_unit(${library} ${unit} repack ${target})
    endforeach()
endfunction()

# Adds kernels for one target, and appends their unit's name to the list `units_var`.
function(_saltern_add_kernels library units_var label family target)
    string(MAKE_C_IDENTIFIER ${library}_${label}_${target} unit)
    string(MAKE_C_IDENTIFIER ${library}_repack_${target} repack)
    _saltern_add_unit(${library} ${unit} ${family} ${target} --repack ${repack} ${ARGN})
    set(${units_var} ${${units_var}} ${unit} PARENT_SCOPE)
endfunction()

# Defines the C++ function that returns these units' rows, and which `header` declares.
function(_saltern_add_table library function header units)
    list(TRANSFORM units REPLACE ".+" "#include \"\\0.h\"\n" OUTPUT_VARIABLE includes)
    list(TRANSFORM units REPLACE ".+" "saltern::Table(saltern::generated::\\0)" OUTPUT_VARIABLE tables)
    list(JOIN includes "" includes)
    list(PREPEND tables "saltern::Table()")
    list(JOIN tables " +\n           " tables)
    string(MAKE_C_IDENTIFIER ${function} file)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${library}_kernels/${file}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT
         "// Generated.\n#include <${header}>\n${includes}\nsaltern::Table ${function}() {\n    return ${tables};\n}\n")
    target_sources(${library} PRIVATE ${source})
endfunction()

# Adds a family's stock kernels to the ready-made library, with a function <pass>_implementations() for each pass.
function(_saltern_add_stock family)
    foreach(pass IN LISTS ARGN)
        set(units "")
        foreach(target IN LISTS SALTERN_TARGETS)
            _saltern_add_kernels(saltern units ${pass} ${family} ${target} --pass ${pass})
        endforeach()
        _saltern_add_table(saltern saltern::${pass}_implementations saltern/${family}.h "${units}")
    endforeach()
endfunction()

#[[
saltern_add_library(<name> PROBLEMS <problem>... [TARGETS <target>...] [SCHEDULE manual])

Compiles just these problems, with their sizes as constants, into the static library <name>. Its header
<name>.h declares `saltern::Table <name>()`. TARGETS are in order of preference, and default to SALTERN_TARGETS.
]]
function(saltern_add_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SCHEDULE" "PROBLEMS;TARGETS")
    if(arg_UNPARSED_ARGUMENTS OR NOT arg_PROBLEMS)
        message(FATAL_ERROR "usage: saltern_add_library(<name> PROBLEMS <problem>... [TARGETS <target>...])")
    endif()
    if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
        message(FATAL_ERROR "saltern_add_library: '${name}' also names a C++ function, so it must be an identifier")
    endif()
    if(arg_SCHEDULE AND NOT arg_SCHEDULE STREQUAL "manual")
        message(FATAL_ERROR "saltern_add_library: SCHEDULE ${arg_SCHEDULE} is unknown; the one schedule is manual")
    endif()
    if(NOT arg_TARGETS)
        set(arg_TARGETS ${SALTERN_TARGETS})
    endif()

    _saltern_add_kernel_library(${name} "${arg_TARGETS}")
    set(units "")
    set(index 0)
    foreach(problem IN LISTS arg_PROBLEMS)
        # The text goes into a build command, where $<...>, $(...) and quotes would be interpreted.
        string(REGEX REPLACE "[\t\r\n]" " " problem "${problem}")
        if(NOT problem MATCHES "^ *([A-Za-z0-9]+)[-+A-Za-z0-9_=,. ]*$")
            message(FATAL_ERROR "saltern_add_library: '${problem}' is not OPERATOR key=value ...")
        endif()
        string(TOLOWER ${CMAKE_MATCH_1} family)
        foreach(target IN LISTS arg_TARGETS)
            _saltern_add_kernels(${name} units ${index} ${family} ${target} --problem "${problem}")
        endforeach()
        math(EXPR index "${index} + 1")
    endforeach()

    set(include_dir ${CMAKE_CURRENT_BINARY_DIR}/${name}_kernels/include)
    file(CONFIGURE OUTPUT ${include_dir}/${name}.h CONTENT
         "// Generated.\n#pragma once\n#include <saltern/implementation.h>\n\nsaltern::Table ${name}();\n")
    target_include_directories(${name} SYSTEM PUBLIC ${include_dir})
    _saltern_add_table(${name} ${name} ${name}.h "${units}")
endfunction()
