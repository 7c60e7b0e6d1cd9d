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
    set(schedule_files ${ARGN})
    list(FILTER schedule_files INCLUDE REGEX "\\.schedule$")
    add_custom_command(
        OUTPUT ${base}.o ${base}.h
        COMMAND ${generator} --system ${system} --target ${target} --output ${base}
                $<$<BOOL:${SALTERN_LISTINGS}>:--listings> ${ARGN}
        COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${symbol_map} ${base}.o
        DEPENDS ${generator} saltern_halide_runtime ${symbol_map} ${schedule_files}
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

# Sets `out` to the saved schedule of a pass for a target.
function(_saltern_saved_schedule out pass target)
    string(REGEX REPLACE "-.*" "" back_end ${target})
    cmake_path(SET file NORMALIZE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../schedules/auto/${back_end}/${pass}.schedule)
    set(${out} ${file} PARENT_SCOPE)
endfunction()

# Adds a pass's stock kernels, of each kind in SALTERN_SCHEDULES, and appends their units to `units_var`.
function(_saltern_add_pass library units_var family pass targets)
    set(added ${${units_var}})
    foreach(kind IN LISTS SALTERN_SCHEDULES)
        foreach(target IN LISTS targets)
            _saltern_saved_schedule(saved ${pass} ${target})
            if(kind STREQUAL "manual")
                _saltern_add_kernels(${library} added ${pass} ${family} ${target} --pass ${pass})
            elseif(NOT kind STREQUAL "auto")
                message(FATAL_ERROR "SALTERN_SCHEDULES holds '${kind}', and the kinds are manual and auto")
            elseif(EXISTS ${saved})
                _saltern_add_kernels(${library} added ${pass}_auto ${family} ${target} --schedule ${saved})
            endif()
        endforeach()
    endforeach()
    set(${units_var} ${added} PARENT_SCOPE)
endfunction()

# Adds a family's stock kernels to the ready-made library, with a function <pass>_implementations() for each pass.
function(_saltern_add_stock family)
    set_property(TARGET saltern APPEND PROPERTY SALTERN_PASSES ${ARGN})
    foreach(pass IN LISTS ARGN)
        set(units "")
        _saltern_add_pass(saltern units ${family} ${pass} "${SALTERN_TARGETS}")
        _saltern_add_table(saltern saltern::${pass}_implementations saltern/${family}.h "${units}")
    endforeach()
endfunction()
