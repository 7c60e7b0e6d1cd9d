#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>

#include "saltern/error.h"

namespace saltern::lab {

/// A file that appears whole or not at all: it is written beside its place, and moved there by `commit`.
class OutputFile {
public:
    explicit OutputFile(const std::string& path) : name_(path) {
        std::error_code error;
        path_ = std::filesystem::weakly_canonical(path, error);  // A link keeps pointing to its file.
        if (error) {
            refuse(error.message());
        }
        if (std::filesystem::exists(path_) && !std::filesystem::is_regular_file(path_)) {
            refuse("it is not a regular file");
        }
        draft_ = path_.parent_path() / ("." + path_.filename().string() + "." + std::to_string(getpid()));
        stream_.open(draft_, std::ios::binary);
        check();
    }
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    ~OutputFile() {
        std::error_code ignored;
        std::filesystem::remove(draft_, ignored);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::ostream& stream() { return stream_; }

    /// Throws if any write failed. Close every file before committing the first.
    void close() {
        stream_.close();
        check();
    }

    void commit() { std::filesystem::rename(draft_, path_); }

private:
    void check() const {
        if (!stream_) {
            refuse(std::strerror(errno));
        }
    }

    [[noreturn]] void refuse(const std::string& cause) const {
        throw Error(ErrorKind::invalid, "cannot write " + name_ + ": " + cause);
    }

    std::string name_;
    std::filesystem::path path_;
    std::filesystem::path draft_;
    std::ofstream stream_;
};

}  // namespace saltern::lab
