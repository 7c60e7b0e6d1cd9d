#pragma once

#include <fmt/format.h>

#include <utility>

#include "saltern/error.h"

namespace saltern::cli {

template <typename... Values>
[[noreturn]] void reject(fmt::format_string<Values...> message, Values&&... values) {
    throw Error(ErrorKind::invalid, fmt::format(message, std::forward<Values>(values)...));
}

}  // namespace saltern::cli
