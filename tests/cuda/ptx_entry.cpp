#include "tests/cuda/ptx_entry.h"

#include <map>
#include <set>
#include <sstream>

namespace saltern::test {
namespace {

/// The 64-bit registers that an instruction names, in order.
std::vector<int> wide_registers(const std::string& line) {
    constexpr std::string_view prefix = "%rd";
    std::vector<int> numbers;
    for (size_t at = line.find(prefix); at != std::string::npos; at = line.find(prefix, at + 1)) {
        numbers.push_back(std::stoi(line.substr(at + prefix.size())));
    }
    return numbers;
}

}  // namespace

std::optional<std::vector<Parameter>> parameters_of(const std::string& ptx, std::string_view entry) {
    const size_t start = ptx.find(".entry " + std::string(entry) + "(");
    if (start == std::string::npos) {
        return std::nullopt;
    }
    std::vector<Parameter> parameters;
    std::map<int, std::set<size_t>> origins;  // For each register, the parameters that it comes from.
    std::istringstream lines(ptx.substr(start, ptx.find("\n}", start) - start));
    for (std::string line; std::getline(lines, line);) {
        const auto has = [&](std::string_view word) { return line.find(word) != std::string::npos; };
        const std::vector<int> registers = has(".reg") ? std::vector<int>() : wide_registers(line);
        if (has("\t.param ")) {
            parameters.push_back({.is_address = has(".u64 .ptr")});
        } else if (registers.empty()) {
            continue;
        } else if (has("ld.param")) {
            origins[registers[0]] = {std::stoul(line.substr(line.rfind("_param_") + 7))};
        } else if (has("st.global") || has("ld.global")) {
            for (const size_t origin : origins[has("st.global") ? registers.front() : registers.back()]) {
                parameters[origin].is_stored_to |= has("st.global");
                parameters[origin].is_cached_as_read_only |= has("ld.global.nc");
            }
        } else {
            for (const int source : registers) {
                origins[registers[0]].merge(std::set(origins[source]));
            }
        }
    }
    return parameters;
}

}  // namespace saltern::test
