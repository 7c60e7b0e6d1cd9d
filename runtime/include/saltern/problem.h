#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace saltern {

/// A name and its settings: `correlation shape=1x96x28x64 max_displacement=4`. Letter case is ignored.
class Problem {
public:
    using Setting = std::pair<std::string, std::string>;

    static constexpr size_t max_text_bytes = 4096;

    explicit Problem(std::string_view name);

    /// Checks only the syntax; the operator checks keys and values when a plan is made.
    static Problem parse(std::string_view text);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const std::vector<Setting>& settings() const { return settings_; }

    /// The key's value, or null.
    [[nodiscard]] const std::string* find(std::string_view key) const;

    /// Adds the key or replaces its value.
    Problem& set(std::string_view key, std::string_view value);

    [[nodiscard]] std::string text() const;

private:
    std::string name_;
    std::vector<Setting> settings_;
};

}  // namespace saltern
