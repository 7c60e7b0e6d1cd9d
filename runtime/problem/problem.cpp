#include "saltern/problem.h"

#include <algorithm>

#include "runtime/problem/text.h"

namespace saltern {
namespace {

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return lower;
}

}  // namespace

Problem::Problem(std::string_view name) : name_(lower_case(name)) {}

Problem Problem::parse(std::string_view text) {
    if (text.size() > max_text_bytes) {
        detail::refuse("a problem of ", text.size(), " bytes is past the limit of ", max_text_bytes);
    }
    std::istringstream words(lower_case(text));
    words.imbue(std::locale::classic());
    std::string word;
    if (!(words >> word) || word.find('=') != std::string::npos) {
        detail::refuse("a problem starts with an operator's name: OPERATOR key=value ...");
    }
    Problem problem(word);
    while (words >> word) {
        const size_t equals = word.find('=');
        if (equals == std::string::npos || equals == 0 || equals + 1 == word.size()) {
            detail::refuse(problem.name(), ": '", word, "' is not key=value; neither side may hold a space");
        }
        const std::string key = word.substr(0, equals);
        if (const std::string* earlier = problem.find(key)) {
            detail::refuse(problem.name(), ": ", key, "=", *earlier, " and ", word, ": a key is given once");
        }
        problem.set(key, word.substr(equals + 1));
    }
    return problem;
}

const std::string* Problem::find(std::string_view key) const {
    const auto found = std::ranges::find(settings_, key, &Setting::first);
    return found == settings_.end() ? nullptr : &found->second;
}

Problem& Problem::set(std::string_view key, std::string_view value) {
    Setting setting(lower_case(key), lower_case(value));
    const auto found = std::ranges::find(settings_, setting.first, &Setting::first);
    if (found == settings_.end()) {
        settings_.push_back(std::move(setting));
    } else {
        *found = std::move(setting);
    }
    return *this;
}

std::string Problem::text() const {
    std::string text = name_;
    for (const auto& [key, value] : settings_) {
        text += detail::concat(" ", key, "=", value);
    }
    return text;
}

}  // namespace saltern
