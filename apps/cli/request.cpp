#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "apps/cli/commands.h"
#include "apps/cli/reject.h"
#include "autoscheduler/files.h"

namespace saltern::cli {
namespace {

Problem validated(const Problem& problem) {
    return signature_of(*find_operator(problem.name()).op, problem).problem;
}

/// `NAME OPERATOR key=value ...`, where the name may be left out.
Workload read_workload(const std::string& line) {
    std::istringstream words(line);
    std::string first;
    std::string second;
    words >> first >> second;
    if (second.empty() || second.find('=') != std::string::npos) {
        return {"", validated(Problem::parse(line))};
    }
    return {first, validated(Problem::parse(line.substr(line.find(first) + first.size())))};
}

std::vector<Workload> read_workloads(const std::string& path) {
    constexpr size_t most_mib = 16;
    const std::string text = lab::read_text(path, most_mib);
    std::vector<Workload> workloads;
    size_t begin = 0;
    for (int number = 1; begin < text.size(); ++number) {
        const size_t end = std::min(text.find_first_of("\r\n", begin), text.size());
        std::string line = text.substr(begin, end - begin);
        begin = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
        line = line.substr(0, line.find('#'));
        if (line.find_first_not_of(" \t") == std::string::npos) {
            continue;
        }
        try {
            workloads.push_back(read_workload(line));
        } catch (const Error& error) {
            throw Error(error.kind(), fmt::format("{}:{}: {}", path, number, error.what()));
        }
    }
    if (workloads.empty()) {
        reject("{} holds no problem; each line is NAME OPERATOR key=value ...", path);
    }
    return workloads;
}

}  // namespace

Problem Request::problem() const {
    return Problem::parse(fmt::format("{}", fmt::join(words, " ")));
}

std::vector<Workload> Request::workloads() const {
    return file.empty() ? std::vector<Workload>{{"", validated(problem())}} : read_workloads(file);
}

Table Request::table(const Problem& problem) const {
    const Table all = find_operator(problem.name()).implementations();
    return implementation.empty() ? all : all.only(implementation);
}

Plan Request::plan(const Context& running_on, const Problem& problem) const {
    return {running_on, *find_operator(problem.name()).op, problem, table(problem)};
}

}  // namespace saltern::cli
