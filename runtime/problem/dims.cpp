#include "saltern/dims.h"

#include <algorithm>

#include "runtime/problem/arithmetic.h"
#include "runtime/problem/text.h"

namespace saltern {

void Dims::refuse_another_axis() {
    detail::refuse("a tensor has at most ", max_rank, " axes");
}

void Dims::insert(int axis, int64_t value) {
    push_back(value);
    std::copy_backward(begin() + axis, end() - 1, end());
    (*this)[axis] = value;
}

void Dims::erase(int axis) {
    std::copy(begin() + axis + 1, end(), begin() + axis);
    --rank_;
}

int64_t Dims::elements() const {
    int64_t product = 1;
    bool empty = false;
    for (const int64_t extent : *this) {
        if (extent < 0) {
            detail::refuse("shape ", *this, " has a negative extent");
        }
        // Zeros are passed over, so that the strides of an empty tensor cannot overflow either.
        empty |= extent == 0;
        if (__builtin_mul_overflow(product, std::max<int64_t>(extent, 1), &product) ||
            product > detail::max_elements) {
            detail::refuse("shape ", *this, " has more than 2^48 elements");
        }
    }
    return empty ? 0 : product;
}

bool operator==(const Dims& left, const Dims& right) {
    return std::ranges::equal(left, right);
}

std::ostream& operator<<(std::ostream& stream, const Dims& dims) {
    return stream << detail::text_of(dims);
}

std::string detail::text_of(const Dims& dims) {
    return dims.rank() == 0 ? "scalar" : join(dims, "x");
}

Dims dense_strides(const Dims& shape) {
    (void)shape.elements();  // Refuses a shape whose strides would overflow.
    Dims strides = shape;
    int64_t stride = 1;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        strides[axis] = stride;
        stride *= std::max<int64_t>(shape[axis], 1);
    }
    return strides;
}

}  // namespace saltern
