#pragma once

// Each fuzz target includes this once, and defines `fuzz`. It may refuse its input, and do nothing worse.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

#include "saltern/error.h"

void fuzz(std::string_view input);

inline void require(bool holds, std::string_view otherwise) {
    if (!holds) {
        std::cerr << otherwise << '\n';
        std::abort();
    }
}

/// The path of a file that holds these bytes, until the next call.
inline std::string file_of(std::string_view bytes) {
    static const int file = memfd_create("input", 0);
    require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
            "cannot write the input");
    return "/proc/self/fd/" + std::to_string(file);
}

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    try {
        fuzz({reinterpret_cast<const char*>(data), size});
    } catch (const saltern::Error& error) {
        require(
            error.kind() == saltern::ErrorKind::invalid || error.kind() == saltern::ErrorKind::unsupported,
            error.what());
    }
    return 0;
}
