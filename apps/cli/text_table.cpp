#include "apps/cli/text_table.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace saltern::cli {

TextTable::TextTable(std::vector<std::string> headings) {
    for (std::string& heading : headings) {
        to_right_.push_back(heading.starts_with('>'));
        heading.erase(0, to_right_.back() ? 1 : 0);
    }
    add(std::move(headings));
}

void TextTable::print() const {
    Progress::clear();
    std::vector<size_t> widths(to_right_.size());
    for (const auto& row : rows_) {
        for (size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size());
        }
    }
    for (const auto& row : rows_) {
        std::string line;
        for (size_t column = 0; column < row.size(); ++column) {
            line += to_right_[column] ? fmt::format("{:>{}}  ", row[column], widths[column])
                                      : fmt::format("{:<{}}  ", row[column], widths[column]);
        }
        std::cout << line.erase(line.find_last_not_of(' ') + 1) << '\n';
    }
}

void Progress::next(const std::string& what) {
    ++step_;
    if (isatty(STDERR_FILENO) != 0) {
        std::cerr << fmt::format("\r\x1b[K[{}/{}] {:.64}", step_, steps_, what);
    }
}

void Progress::clear() {
    if (isatty(STDERR_FILENO) != 0) {
        std::cerr << "\r\x1b[K";
    }
}

}  // namespace saltern::cli
