#include "runtime/problem/text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace saltern::detail {

std::string exact_text(float value) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
}

std::string short_line(std::string message) {
    std::ranges::replace_if(
        message, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
    constexpr size_t head = 280;
    constexpr size_t tail = 160;
    constexpr std::string_view gap = " ... ";
    if (message.size() <= head + gap.size() + tail) {
        return message;
    }
    const auto start_of_letter = [&](size_t index) {
        while (index > 0 && (message[index] & 0xc0) == 0x80) {  // UTF-8 continues a letter with these bytes.
            --index;
        }
        return index;
    };
    const size_t begin = start_of_letter(head);
    return message.replace(begin, start_of_letter(message.size() - tail) - begin, gap);
}

}  // namespace saltern::detail
