#include <iostream>
#include <utility>

#include "apps/cli/commands.h"
#include "apps/cli/text_table.h"

namespace saltern::cli {

int list(const std::string& operator_name) {
    const std::span<const StockOperator> listed =
        operator_name.empty() ? all_operators() : std::span(&find_operator(Problem(operator_name).name()), 1);
    const char* gap = "";
    for (const auto& [op, implementations] : listed) {
        std::cout << std::exchange(gap, "\n") << op->name << ": " << op->summary << "\n\n";
        TextTable table({"  implementation", "back end", "schedule", "accepts"});
        for (const Implementation& row : implementations()) {
            if (!op->is_served_by(row)) {
                continue;
            }
            table.add(
                {"  " + std::string(row.name), std::string(name_of(row.backend)), std::string(row.origin),
                 row.like.empty() ? op->describe(row.variant)
                                  : "other sizes of" + std::string(row.like.substr(row.like.find(' ')))});
        }
        table.print();
    }
    return exit_done;
}

}  // namespace saltern::cli
