#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/problem/arithmetic.h"
#include "runtime/problem/names.h"
#include "runtime/problem/text.h"
#include "saltern/problem.h"

namespace saltern::detail {

struct IntegerKey {
    std::string_view name;
    std::optional<int64_t> fallback;  ///< None for a key that must be given.
    int64_t min = 1;
    int64_t max = max_extent;
};

/// Turns a problem's text into checked values, and notes what it read: so `finish` can name a key that
/// nobody asked for, and give the problem back in a form that does not depend on how it was typed.
class KeyReader {
public:
    explicit KeyReader(const Problem& problem) : problem_(problem), canonical_(problem.name()) {}

    [[nodiscard]] const std::string& name() const { return problem_.name(); }
    [[nodiscard]] bool has(std::string_view key) const { return problem_.find(key) != nullptr; }

    int64_t integer(const IntegerKey& key) { return per_axis(key, 1)[0]; }

    /// A value for each of `rank` axes, outermost first. One number serves them all.
    Dims per_axis(const IntegerKey& key, int rank);

    /// The same for a size whose default differs from axis to axis.
    Dims extents(std::string_view key, const Dims& fallback);

    /// The logical shape: a batch, which may be empty, then the other extents.
    Dims shape(int min_rank, int max_rank);

    /// Reads a number, which must be finite.
    float real(std::string_view key, std::optional<float> fallback);

    bool boolean(std::string_view key, bool fallback) { return choice(key, boolean_names, fallback); }

    template <typename Value, size_t count>
    Value choice(std::string_view key, const std::array<Named<Value>, count>& names, Value fallback) {
        const std::string* text = take(key, false);
        if (text == nullptr) {
            return fallback;
        }
        std::vector<std::string_view> allowed;
        for (const auto& [name, value] : names) {
            if (name == *text) {
                if (value != fallback) {
                    canonical_.set(key, name_in(names, value));
                }
                return value;
            }
            allowed.push_back(name);
        }
        reject(key, "must be one of ", join(allowed));
    }

    /// In the canonical problem, `key` takes the place of these keys, which have one value.
    void respell(std::initializer_list<std::string_view> spellings, std::string_view key);

    /// Refuses a key that was not read, then returns the canonical problem.
    [[nodiscard]] Problem finish() const;

    /// Lists every integer key read so far with its value, defaults included, for messages about sizes.
    [[nodiscard]] std::string integers_read() const { return join(integers_read_, " "); }

    /// Refuses the key's value for breaking a rule.
    template <typename... Parts>
    [[noreturn]] void reject(std::string_view key, const Parts&... rule) const {
        const std::string* text = problem_.find(key);
        refuse(problem_.name(), ": ", key, text ? "=" + *text : "", " ", rule...);
    }

    /// Refuses a size that follows from the keys.
    template <typename... Parts>
    [[noreturn]] void reject_size(const Parts&... cause) const {
        refuse(name(), ": ", cause..., ", from ", integers_read());
    }

private:
    const std::string* take(std::string_view key, bool required);
    [[nodiscard]] Dims integers(std::string_view key, std::string_view text) const;

    const Problem& problem_;
    Problem canonical_;
    std::vector<std::string_view> known_;
    std::vector<std::string> integers_read_;
};

}  // namespace saltern::detail
