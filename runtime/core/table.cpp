#include <algorithm>

#include "runtime/problem/text.h"
#include "saltern/implementation.h"

namespace saltern {

Table::Table(std::span<const Implementation> rows) : rows_(rows.begin(), rows.end()) {}

Table Table::only(std::string_view name) const {
    Table chosen;
    std::vector<std::string_view> names;
    for (const Implementation& row : rows_) {
        names.push_back(row.name);
        if (row.name == name) {
            chosen.rows_.push_back(row);
        }
    }
    if (chosen.rows_.empty()) {
        detail::refuse("no implementation is named '", name, "'; the names are ", detail::join(names));
    }
    return chosen;
}

Table operator+(Table left, const Table& right) {
    left.rows_.insert(left.rows_.end(), right.begin(), right.end());
    return left;
}

}  // namespace saltern
