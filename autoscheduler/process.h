#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace saltern::lab {

using Command = std::vector<std::string>;

struct Limits {
    double seconds = 600;
    size_t memory_bytes = size_t{8} << 30;
};

struct Outcome {
    std::string output;
    std::string errors;
    std::string fault;  ///< One line that says why the program failed, or empty.
    int status = 0;
};

/// Runs a program, with no shell. It is killed at its limit, or if this process dies. A full disk is no fault
/// of the program's, so that is thrown.
Outcome run_program(const Command& command, const Limits& limits = {});

/// Throws if the program fails. Status 2 becomes an invalid request, as Saltern's own programs mean it.
std::string output_of(const Command& command, const Limits& limits = {});

Command operator+(Command left, const Command& right);

}  // namespace saltern::lab
