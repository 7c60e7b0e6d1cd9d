#include "autoscheduler/error_lines.h"

#include <algorithm>
#include <iterator>
#include <regex>
#include <set>
#include <sstream>

#include "autoscheduler/process.h"

namespace saltern::lab {
namespace {

/// The first of the lines that holds one of the marks, or else `fallback`.
std::string first_line_with(const std::string& messages, std::initializer_list<std::string_view> marks,
                            std::string fallback) {
    std::istringstream lines(messages);
    for (std::string line; std::getline(lines, line);) {
        if (std::ranges::any_of(
                marks, [&](std::string_view mark) { return line.find(mark) != std::string::npos; })) {
            return line;
        }
    }
    return fallback;
}

std::vector<std::string> words_in(const std::string& text) {
    static const std::regex word(R"([A-Za-z_]\w*)");
    return {std::sregex_token_iterator(text.begin(), text.end(), word), {}};
}

/// A line of a statement that schedules a stage.
struct Directives {
    int line;
    std::string stage;
    std::vector<std::string> words;
};

std::vector<Directives> directives_in(const std::string& text) {
    std::vector<Directives> found;
    std::istringstream lines(text);
    std::string stage;
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
        ++number;
        line = line.substr(0, line.find("//"));
        std::vector<std::string> words = words_in(line);
        const size_t start = line.find_first_not_of(" \t");
        if (!words.empty() && line[start] != '.') {
            stage = words[words.front() == "stages" && words.size() > 1 ? 1 : 0];
        }
        if (line.find('.') != std::string::npos) {
            found.push_back({number, stage, std::move(words)});
        }
    }
    return found;
}

}  // namespace

std::string first_compiler_error(const std::string& messages, const std::string& file) {
    std::string error = first_line_with(messages, {"error: ", "undefined reference"}, "");
    if (error.empty() || error.starts_with(file)) {
        return error;
    }
    // The error is in a template that the file has used, or in no line at all.
    const std::string place = file + ":";
    const std::string use = first_line_with(
        messages.substr(std::min(messages.find("required from"), messages.size())), {place}, place);
    return use.substr(0, use.find(' ', place.size())) + " " + error;
}

int line_of_call(const std::string& addresses, const Path& program, const Path& source) {
    if (addresses.empty()) {
        return 0;
    }
    Command command = {"addr2line", "--inlines", "--basenames", "-e", program};
    std::istringstream words(addresses);
    command.insert(command.end(), std::istream_iterator<std::string>(words), {});
    const std::string file = source.filename().string() + ":";
    return std::stoi("0" + first_line_with(output_of(command), {file}, file).substr(file.size()));
}

int line_about(const std::string& message, const std::string& text) {
    const std::vector<Directives> lines = directives_in(text);
    const std::vector<std::string> said = words_in(message);
    const auto stage = std::ranges::find_first_of(said, lines, {}, {}, &Directives::stage);
    if (stage == said.end()) {
        return 0;
    }
    const std::set<std::string> named(said.begin(), said.end());
    const auto relevance = [&](const Directives& line) {
        const auto is_named = [&](const std::string& word) {
            return word != *stage &&
                   (named.contains(word) ||
                    (word.size() > 5 && message.find(word.substr(0, word.find('_'))) != std::string::npos));
        };
        return line.stage == *stage ? std::ranges::count_if(line.words, is_named) : -1;
    };
    return std::ranges::max_element(lines, {}, relevance)->line;
}

}  // namespace saltern::lab
