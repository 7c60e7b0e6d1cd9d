#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "saltern/view.h"

namespace saltern::reference {

/// A dense host tensor, read and written as doubles. Its conversions share no code with the kernels.
class HostTensor {
public:
    /// Every element starts as NaN.
    HostTensor(DataType type, const Dims& shape);

    [[nodiscard]] DataType type() const { return type_; }
    [[nodiscard]] const Dims& shape() const { return shape_; }
    [[nodiscard]] int64_t size() const { return size_; }
    [[nodiscard]] size_t bytes() const { return size_ * size_of(type_); }

    [[nodiscard]] double get(int64_t index) const {
        return type_ == DataType::f32 ? reinterpret_cast<const float*>(lines_.data())[index]
                                      : get_other(index);
    }

    /// Rounds once, to nearest with ties to even.
    void set(int64_t index, double value);

    [[nodiscard]] View view() { return {.data = lines_.data(), .type = type_, .shape = shape_}; }
    [[nodiscard]] ConstView view() const { return {.data = lines_.data(), .type = type_, .shape = shape_}; }

    /// Tensors are compared bit for bit.
    friend bool operator==(const HostTensor&, const HostTensor&) = default;

private:
    // Data are aligned as frameworks align theirs, so that benchmarks see what users will.
    struct alignas(64) Line {
        Line() { bytes.fill(std::byte{0xff}); }
        std::array<std::byte, 64> bytes;
        friend bool operator==(const Line&, const Line&) = default;
    };

    [[nodiscard]] double get_other(int64_t index) const;

    DataType type_;
    Dims shape_;
    int64_t size_;
    std::vector<Line> lines_;
};

double decode_f16(uint16_t bits);

double largest_finite(DataType type);

/// The most that rounding to the type can change a value.
double rounding_error(DataType type, double value);

}  // namespace saltern::reference
