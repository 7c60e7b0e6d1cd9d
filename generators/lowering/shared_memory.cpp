#include "generators/lowering/shared_memory.h"

#include <sstream>

#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

/// The address is `[register]`, `[register+offset]` or `[offset]`. The assembler shares the additions.
std::string rebased(const std::string& access) {
    const size_t first = access.find('[') + 1;
    const size_t end = access.find_first_of("+]", first);
    return detail::concat("\t{ .reg .b64 place; mov.u64 place, saltern_shared; add.s64 place, place, ",
                          access.substr(first, end - first), ";", access.substr(0, first), "place",
                          access.substr(end), " }");
}

}  // namespace

std::string with_declared_shared_memory(const std::string& ptx) {
    std::istringstream lines(ptx);
    std::string declared;
    for (std::string line; std::getline(lines, line);) {
        const bool is_access = line.starts_with("\tld.shared") || line.starts_with("\tst.shared");
        if (!is_access && line.find(".shared") != std::string::npos) {
            detail::refuse("the kernel uses shared memory other than by loads and stores:", line);
        }
        declared += (is_access ? rebased(line) : line) + "\n";
        declared +=
            line.starts_with(".address_size") ? ".extern .shared .align 16 .b8 saltern_shared[];\n" : "";
    }
    return declared;
}

}  // namespace saltern::generators
