#include "runtime/problem/key_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace saltern::detail {
namespace {

template <typename Number>
std::errc parse_whole(std::string_view text, Number& value) {
    if (text.starts_with('+')) {
        text.remove_prefix(1);
    }
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return end == text.end() ? error : std::errc::invalid_argument;
}

}  // namespace

const std::string* KeyReader::take(std::string_view key, bool required) {
    known_.push_back(key);
    const std::string* text = problem_.find(key);
    if (text == nullptr && required) {
        refuse(problem_.name(), ": ", key, "= is required, and is not in '", problem_.text(), "'");
    }
    return text;
}

Dims KeyReader::integers(std::string_view key, std::string_view text) const {
    Dims values;
    for (size_t begin = 0; begin <= text.size();) {
        const size_t end = std::min(text.find_first_of(",x", begin), text.size());
        int64_t value = 0;
        const std::errc error = parse_whole(text.substr(begin, end - begin), value);
        if (error == std::errc::invalid_argument) {
            reject(key, "must be a whole number, or several split by ',' or 'x'");
        }
        if (error != std::errc{} || value > max_extent || value < -max_extent) {
            reject(key, "is past the limit of ", max_extent);
        }
        if (values.rank() == Dims::max_rank) {
            reject(key, "has too many values");
        }
        values.push_back(value);
        begin = end + 1;
    }
    return values;
}

Dims KeyReader::per_axis(const IntegerKey& key, int rank) {
    const std::string* text = take(key.name, !key.fallback);
    Dims values = text != nullptr ? integers(key.name, *text) : Dims{key.fallback.value_or(0)};
    if (values.rank() != 1 && values.rank() != rank) {
        reject(key.name, "must be one number", rank > 1 ? concat(" or ", rank, ", one for each axis") : "");
    }
    const auto [least, most] = std::ranges::minmax(values);
    if (least < key.min) {
        reject(key.name, "must be at least ", key.min);
    }
    if (most > key.max) {
        reject(key.name, "must be at most ", key.max);
    }
    const std::string spelled = least == most ? concat(least) : join(values, ",");
    integers_read_.push_back(concat(key.name, "=", spelled));
    if (least != most || least != key.fallback) {
        canonical_.set(key.name, spelled);
    }
    while (values.rank() < rank) {
        values.push_back(values[0]);
    }
    return values;
}

Dims KeyReader::extents(std::string_view key, const Dims& fallback) {
    if (!has(key)) {
        known_.push_back(key);
        return fallback;
    }
    const Problem without_it = canonical_;
    const Dims values = per_axis({key, std::nullopt}, fallback.rank());
    if (values == fallback) {
        canonical_ = without_it;
    }
    return values;
}

Dims KeyReader::shape(int min_rank, int max_rank) {
    const Dims shape = integers("shape", *take("shape", true));
    if (shape.rank() < min_rank || shape.rank() > max_rank) {
        reject("shape", "must have ", min_rank, max_rank > min_rank ? concat(" to ", max_rank) : "",
               " extents: the batch, the channels, then the spatial axes");
    }
    if (shape[0] < 0 || *std::min_element(shape.begin() + 1, shape.end()) < 1) {
        reject("shape", "must have extents of at least 1; only the batch may be 0");
    }
    integers_read_.push_back(concat("shape=", shape));
    canonical_.set("shape", concat(shape));
    return shape;
}

float KeyReader::real(std::string_view key, std::optional<float> fallback) {
    float value = fallback.value_or(0);
    if (const std::string* text = take(key, !fallback)) {
        if (parse_whole(*text, value) != std::errc{} || !std::isfinite(value)) {
            reject(key, "must be a number in the range of f32, such as 0.1 or 1e-4");
        }
    }
    if (value != fallback) {
        canonical_.set(key, exact_text(value));
    }
    return value;
}

void KeyReader::respell(std::initializer_list<std::string_view> spellings, std::string_view key) {
    Problem respelled(canonical_.name());
    for (const auto& [name, value] : canonical_.settings()) {
        respelled.set(std::ranges::count(spellings, name) > 0 ? key : name, value);
    }
    canonical_ = std::move(respelled);
}

Problem KeyReader::finish() const {
    for (const auto& [key, value] : problem_.settings()) {
        if (std::ranges::find(known_, key) == known_.end()) {
            reject(key, "is an unknown key here; the keys are ", join(known_));
        }
    }
    return canonical_;
}

}  // namespace saltern::detail
