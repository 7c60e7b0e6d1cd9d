#pragma once

// Building messages. The library links no formatting library, and g++ 12 has no <format>.

#include <locale>
#include <sstream>
#include <string>

#include "saltern/error.h"

namespace saltern::detail {

template <typename... Parts>
std::string concat(const Parts&... parts) {
    std::ostringstream stream;
    stream.imbue(std::locale::classic());  // A host program's locale must not put commas in numbers.
    (stream << ... << parts);
    return stream.str();
}

template <typename Range>
std::string join(const Range& items, std::string_view separator = ", ") {
    std::string text;
    for (const auto& item : items) {
        text += concat(text.empty() ? "" : separator, item);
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
