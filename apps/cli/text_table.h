#pragma once

#include <string>
#include <vector>

namespace saltern::cli {

/// Aligned columns on standard output.
class TextTable {
public:
    /// A heading that starts with '>' marks a right-aligned column.
    explicit TextTable(std::vector<std::string> headings);

    void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
    void print() const;

private:
    std::vector<bool> to_right_;
    std::vector<std::vector<std::string>> rows_;
};

/// One line on a terminal's standard error that says what is being worked on, and goes when the work is done.
class Progress {
public:
    explicit Progress(size_t steps) : steps_(steps) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { clear(); }

    void next(const std::string& what);
    static void clear();

private:
    size_t steps_;
    size_t step_ = 0;
};

}  // namespace saltern::cli
