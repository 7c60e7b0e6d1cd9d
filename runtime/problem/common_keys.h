#pragma once

// Keys that several families read or write alike.

#include <initializer_list>
#include <tuple>
#include <utility>

#include "runtime/problem/key_reader.h"

namespace saltern::detail {

/// Reads `dtype` for an operator whose arithmetic is f32.
DataType read_storage_type(KeyReader& keys);

/// Reads `padding`, or `pad_begin` and `pad_end`. Returns the padding before each axis, and after it.
std::pair<Dims, Dims> read_padding(KeyReader& keys, int rank);

/// Refuses a tensor that is past the limit, or would be if its batch were not empty.
void check_elements(const KeyReader& keys, const Dims& shape);

/// The entry of a family's table for the operator of that name.
template <typename Value, size_t count>
Value by_operator(const std::array<Named<Value>, count>& operators, std::string_view name) {
    const auto found = std::ranges::find(operators, name, &Named<Value>::name);
    if (found == operators.end()) {
        refuse("'", name, "' is not an operator of this family");
    }
    return found->value;
}

/// Starts a problem with the tensor's `shape`, `layout` and `dtype`.
Problem problem_for(std::string_view name, const TensorDesc& tensor);

/// Sets a key for each list that is not empty.
void set_lists(Problem& problem, std::initializer_list<std::pair<const char*, const Dims&>> lists);

/// Sets the key unless the problem has it.
template <typename Value>
void set_if_absent(Problem& problem, std::string_view key, const Value& value) {
    if (problem.find(key) == nullptr) {
        problem.set(key, concat(value));
    }
}

}  // namespace saltern::detail
