#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>

namespace saltern {

/// A shape or its strides, outermost axis first. Stored in place, so views never allocate.
class Dims {
public:
    static constexpr int max_rank = 8;

    Dims() = default;
    Dims(std::initializer_list<int64_t> values) {
        for (const int64_t value : values) {
            push_back(value);
        }
    }

    [[nodiscard]] int rank() const { return rank_; }
    int64_t& operator[](int axis) { return *(begin() + axis); }
    int64_t operator[](int axis) const { return *(begin() + axis); }

    int64_t* begin() { return values_.data(); }
    int64_t* end() { return begin() + rank_; }
    [[nodiscard]] const int64_t* begin() const { return values_.data(); }
    [[nodiscard]] const int64_t* end() const { return begin() + rank_; }

    void insert(int axis, int64_t value);
    void push_back(int64_t value) {
        if (rank_ == max_rank) {
            refuse_another_axis();
        }
        (*this)[rank_++] = value;
    }
    void erase(int axis);

    /// The number of elements of a tensor with this shape. Throws if that overflows.
    [[nodiscard]] int64_t elements() const;

    friend bool operator==(const Dims& left, const Dims& right);

private:
    [[noreturn]] static void refuse_another_axis();

    std::array<int64_t, max_rank> values_{};
    int rank_ = 0;
};

/// Writes "1x96x28x64".
std::ostream& operator<<(std::ostream& stream, const Dims& dims);

/// The strides, in elements, of a row-major tensor without gaps.
Dims dense_strides(const Dims& shape);

}  // namespace saltern
