#pragma once

#include <stdexcept>
#include <string>

namespace saltern {

enum class ErrorKind {
    invalid,        ///< The request breaks a rule of the operator or the API.
    unsupported,    ///< The request is valid, but nothing in this build or on this machine runs it.
    out_of_memory,  ///< An allocation failed. The context still works.
    device,         ///< A driver or a kernel failed.
};

/// What the library throws. The message is one line that names the operator, key, value and rule.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

    [[nodiscard]] ErrorKind kind() const { return kind_; }

private:
    ErrorKind kind_;
};

}  // namespace saltern
