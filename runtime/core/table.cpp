#include <algorithm>
#include <iterator>

#include "runtime/problem/text.h"
#include "saltern/implementation.h"

namespace saltern {

Table::Table(std::span<const Implementation> rows) : rows_(rows.begin(), rows.end()) {}

Table Table::only(std::string_view name) const {
    Table chosen;
    std::ranges::copy_if(rows_, std::back_inserter(chosen.rows_),
                         [&](const Implementation& row) { return row.name == name; });
    if (chosen.rows_.empty()) {
        detail::refuse("no implementation is named '", name, "'; `saltern list` gives the names",
                       rows_.empty() ? "" : detail::concat(", such as ", rows_.front().name));
    }
    return chosen;
}

Table operator+(Table left, const Table& right) {
    left.rows_.insert(left.rows_.end(), right.begin(), right.end());
    return left;
}

}  // namespace saltern
