# cmake -DNM=... -DOBJECT=... -DMAP=... -P PrefixSymbols.cmake
# Writes the objcopy map that puts "saltern_" before every symbol that Halide's runtime defines.

execute_process(COMMAND ${NM} --defined-only --extern-only --format=posix ${OBJECT}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "([^ \n]+) [^\n]*" "\\1 saltern_\\1" map "${symbols}")
file(WRITE ${MAP} "${map}")
