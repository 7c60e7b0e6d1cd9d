# The one path from a generator to a table row. The ready-made library and users' libraries both take it.

#[[
Says where things are, in Saltern's own build or in an installed package. They are global properties, since
saltern_add_library() may be called from any folder. Without GENERATORS, this build's own targets are run.
PROGRAM is the command line, which builds and checks users' schedules.
]]
function(_saltern_set_up_kernels)
    set(names SYSTEM OPERATORS SYMBOL_MAPS SAVED_SCHEDULES GENERATORS PROGRAM)
    cmake_parse_arguments(arg "" "" "${names}" ${ARGN})
    foreach(name IN LISTS names)
        set_property(GLOBAL PROPERTY SALTERN_${name} ${arg_${name}})
    endforeach()
endfunction()

# Sets the caller's `operator`, `pass`, `header` and `family` from an entry of the list of operators.
function(_saltern_unpack_operator entry)
    string(REPLACE : ";" names ${entry})
    list(POP_FRONT names operator pass header family)
    return(PROPAGATE operator pass header family)
endfunction()

# Spares this build what a native one has done. One for the same system, as for a sanitizer, takes its kernels too.
function(_saltern_borrow_from host_build)
    if(NOT EXISTS ${host_build}/libexec/saltern_runtime_generator)
        message(FATAL_ERROR "SALTERN_HOST_BUILD is ${host_build}, where saltern_all_generators is not built")
    endif()
    set_property(GLOBAL PROPERTY SALTERN_GENERATORS ${host_build}/libexec)
    set_property(GLOBAL PROPERTY SALTERN_PROGRAM ${host_build}/bin/saltern)
    if(NOT CMAKE_CROSSCOMPILING)
        set_property(GLOBAL PROPERTY SALTERN_COMPILED_IN ${host_build})
    endif()
endfunction()

# Sets `out` to a generator program, such as lrn_x86's.
function(_saltern_generator out name)
    get_property(folder GLOBAL PROPERTY SALTERN_GENERATORS)
    set(program saltern_${name}_generator)
    if(folder)
        set(program ${folder}/${program})
    endif()
    if(NOT TARGET ${program} AND NOT EXISTS ${program})
        message(FATAL_ERROR "Saltern has no generator for '${name}': check the target's name, and see ${program}")
    endif()
    set(${out} ${program} PARENT_SCOPE)
endfunction()

# Sets `out` to the command line's file.
function(_saltern_program out)
    get_property(program GLOBAL PROPERTY SALTERN_PROGRAM)
    if(NOT program AND TARGET saltern_cli)
        set(program $<TARGET_FILE:saltern_cli>)
    elseif(NOT EXISTS "${program}")
        message(FATAL_ERROR "The saltern program checks a schedule's file, so build Saltern with SALTERN_APPS=ON")
    endif()
    set(${out} ${program} PARENT_SCOPE)
endfunction()

# Compiles one object of kernels into `library`, and a header with their rows, both named `unit`.
# Further arguments go to the generator, or if one of them is BY_PROGRAM, to the command line's `object`.
function(_saltern_add_unit library unit family target)
    string(REGEX REPLACE "-.*" "" back_end ${target})
    _saltern_generator(generator ${family}_${back_end})
    get_property(system GLOBAL PROPERTY SALTERN_SYSTEM)
    get_property(maps GLOBAL PROPERTY SALTERN_SYMBOL_MAPS)
    set(symbol_map ${maps}.cpu.map)
    if(target MATCHES "(cuda|opencl)$")
        set(symbol_map ${maps}.${CMAKE_MATCH_1}.map)
    elseif(NOT "${target}:${system}" MATCHES "^(arm:arm|x86.*:x86)-")
        message(FATAL_ERROR "Saltern's target '${target}' does not link into a program for ${system}")
    endif()
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${library}_kernels)
    set(base ${folder}/${unit})
    target_sources(${library} PRIVATE ${base}.o ${base}.h)

    get_property(compiled_in GLOBAL PROPERTY SALTERN_COMPILED_IN)
    string(FIND "${base}" "${saltern_BINARY_DIR}/" place)
    if(compiled_in AND place EQUAL 0)  # A user's own kernels are not there.
        string(REPLACE ${saltern_BINARY_DIR} ${compiled_in} compiled ${base})
        add_custom_command(OUTPUT ${base}.o ${base}.h DEPENDS ${compiled}.o
                           COMMAND ${CMAKE_COMMAND} -E copy ${compiled}.o ${compiled}.h ${folder} VERBATIM)
        return()
    endif()
    cmake_parse_arguments(arg BY_PROGRAM --schedule "" ${ARGN})
    set(command ${generator} $<$<BOOL:${SALTERN_LISTINGS}>:--listings>)
    set(program "")
    if(arg_BY_PROGRAM)
        list(REMOVE_ITEM ARGN BY_PROGRAM)
        _saltern_program(program)
        set(command ${CMAKE_COMMAND} -E env SALTERN_RUN_BY_BUILD=1 ${program} object)
    endif()
    add_custom_command(
        OUTPUT ${base}.o ${base}.h
        COMMAND ${command} --system ${system} --target ${target} --output ${base} ${ARGN}
        COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${symbol_map} ${base}.o
        DEPENDS ${generator} ${program} $<TARGET_NAME_IF_EXISTS:saltern_halide_runtime> ${symbol_map} ${arg_--schedule}
        COMMENT "Compiling kernels ${unit}"
        COMMAND_EXPAND_LISTS VERBATIM)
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

# Sets `out` to the saved schedule of an operator's definition for a target.
function(_saltern_saved_schedule out operator target)
    string(REGEX REPLACE "-.*" "" back_end ${target})
    get_property(folder GLOBAL PROPERTY SALTERN_SAVED_SCHEDULES)
    set(${out} ${folder}/${back_end}/${operator}.schedule PARENT_SCOPE)
endfunction()

# Adds a pass's ready-made kernels, of each kind in SALTERN_SCHEDULES, and appends their units to `units_var`.
function(_saltern_add_pass library units_var pass targets)
    get_property(served GLOBAL PROPERTY SALTERN_OPERATORS)
    list(FILTER served INCLUDE REGEX "^[^:]*:${pass}:")
    list(GET served 0 first)
    _saltern_unpack_operator(${first})
    set(added ${${units_var}})
    foreach(kind IN LISTS SALTERN_SCHEDULES)
        foreach(target IN LISTS targets)
            if(kind STREQUAL "manual")
                _saltern_add_kernels(${library} added ${pass} ${family} ${target} --pass ${pass})
            elseif(kind STREQUAL "auto")
                _saltern_add_definitions(${library} added ${target} ${served})
            else()
                message(FATAL_ERROR "SALTERN_SCHEDULES holds '${kind}', and the kinds are manual and auto")
            endif()
        endforeach()
    endforeach()
    set(${units_var} ${added} PARENT_SCOPE)
endfunction()

# The same for the definitions of these operators, where they have a saved schedule for the target.
function(_saltern_add_definitions library units_var target)
    set(definitions ${${units_var}})
    foreach(entry IN LISTS ARGN)
        _saltern_unpack_operator(${entry})
        _saltern_saved_schedule(saved ${operator} ${target})
        if(EXISTS ${saved})
            _saltern_add_kernels(${library} definitions ${operator}_auto ${family} ${target} --pass ${pass} --schedule ${saved})
        endif()
    endforeach()
    set(${units_var} ${definitions} PARENT_SCOPE)
endfunction()
