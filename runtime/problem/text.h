#pragma once

// Building messages. The library links no formatting library, and g++ 12 has no <format>.

#include <concepts>
#include <locale>
#include <sstream>
#include <string>

#include "saltern/dims.h"
#include "saltern/error.h"

namespace saltern::detail {

/// As in "1x96x28x64".
std::string text_of(const Dims& dims);

inline std::string_view text_of(std::string_view text) {
    return text;
}

template <std::integral Number>
std::string text_of(Number number) {
    if constexpr (std::same_as<Number, char>) {
        return {number};
    } else {
        return std::to_string(number);
    }
}

template <typename... Parts>
std::string concat(const Parts&... parts) {
    // Planning joins hundreds of words and numbers, and to make a stream takes longer than all the rest of
    // that.
    if constexpr (requires { (text_of(parts), ...); }) {
        std::string text;
        (text.append(text_of(parts)), ...);
        return text;
    } else {
        std::ostringstream stream;
        stream.imbue(std::locale::classic());  // A host program's locale must not put commas in numbers.
        (stream << ... << parts);
        return stream.str();
    }
}

template <typename Range>
std::string join(const Range& items, std::string_view separator = ", ") {
    std::string text;
    for (const auto& item : items) {
        text.append(text.empty() ? "" : separator).append(concat(item));
    }
    return text;
}

/// Shortens a message to one line, leaving out its middle if need be. Messages quote the user's input, which
/// may hold line breaks or be very long.
std::string short_line(std::string message);

template <typename... Parts>
[[noreturn]] void fail(ErrorKind kind, const Parts&... parts) {
    throw Error(kind, short_line(concat(parts...)));
}

template <typename... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
    fail(ErrorKind::invalid, parts...);
}

/// The shortest text that reads back as the same float.
std::string exact_text(float value);

}  // namespace saltern::detail
