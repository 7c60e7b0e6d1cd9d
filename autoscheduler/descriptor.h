#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace saltern::lab {

/// Owns a file descriptor, for the system calls that streams do not offer.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(number_); }

    /// Call this at most once. Child processes do not inherit the descriptor.
    void open(const std::filesystem::path& path, int flags, mode_t mode = 0) {
        number_ = ::open(path.c_str(), flags | O_CLOEXEC, mode);
    }

    [[nodiscard]] int number() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

}  // namespace saltern::lab
