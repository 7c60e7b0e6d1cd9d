#pragma once

// The operators as plain float64 loops, written from their definitions. They share no code with the
// library, not even the reading of keys, so a mistake would have to be made twice.

#include <cstdint>
#include <functional>
#include <span>

#include "reference/host_tensor.h"
#include "saltern/problem.h"

namespace saltern::reference {

struct Expected {
    double value = 0;
    /// The error allowed for f32 arithmetic, before the result is rounded to its storage type. It is infinite
    /// where a step leaves f32's range, since the manual promises nothing there.
    double tolerance = 0;
    /// Whether a factor may overflow f32, so that an infinity of the value's sign is accepted too.
    bool may_overflow = false;
};

/// Computes any one element of an output, so that a huge result can be sampled. It refers to the inputs.
using Oracle = std::function<Expected(size_t output, int64_t index)>;

/// Each family defines one, named <family>_oracle.
using MakeOracle = Oracle(const Problem& problem, std::span<const HostTensor> inputs);
MakeOracle* oracle_maker(std::string_view operator_name);

/// The problem must be valid and in canonical form.
inline Oracle oracle_for(const Problem& problem, std::span<const HostTensor> inputs) {
    return oracle_maker(problem.name())(problem, inputs);
}

inline constexpr double f32_rounding = 0x1p-24;

/// These convert between a dense tensor's flat index and an element's indices.
Dims unravel(int64_t index, const Dims& shape);
int64_t ravel(const Dims& indices, const Dims& shape);

/// A sum, and how far from it an f32 sum of the same terms may be.
class Sum {
public:
    void add(double term) {
        value_ += term;
        magnitude_ += term < 0 ? -term : term;
        ++terms_;
    }

    /// Allows for a term that is itself only known so well.
    void allow(double error) { allowed_ += error < 0 ? -error : error; }

    [[nodiscard]] Expected scaled(double scale) const;

private:
    double value_ = 0;
    double magnitude_ = 0;
    double allowed_ = 0;
    int64_t terms_ = 0;
};

/// Reads a problem's keys without the library's own reader.
class Keys {
public:
    explicit Keys(const Problem& problem) : problem_(problem) {}

    [[nodiscard]] std::string text(std::string_view key, std::string_view fallback) const;
    [[nodiscard]] double real(std::string_view key, double fallback) const;
    [[nodiscard]] int64_t integer(std::string_view key, int64_t fallback, size_t axis = 0) const;
    [[nodiscard]] Dims shape() const;

private:
    const Problem& problem_;
};

/// The problem's activation. Its last argument is prelu's slope. The prefix comes before each key.
std::function<Expected(Expected, double)> activation_of(const Keys& keys, const std::string& prefix = "");

}  // namespace saltern::reference
