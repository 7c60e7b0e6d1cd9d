#pragma once

// Keys that several families read or write alike.

#include <initializer_list>
#include <tuple>
#include <utility>

#include "runtime/problem/key_reader.h"

namespace saltern::detail {

/// `dtype`, for an operator whose arithmetic is f32.
DataType read_storage_type(KeyReader& keys);

/// `padding`, or `pad_begin` and `pad_end`: what comes before each axis, and what comes after.
std::pair<Dims, Dims> read_padding(KeyReader& keys, int rank);

/// Refuses a tensor that is past the limit, or would be if its batch were not empty.
void check_elements(const KeyReader& keys, const Dims& shape);

/// A recipe's settings, with its first word as `method`.
Problem recipe_settings(std::string_view recipe);

/// With `shape`, `layout` and `dtype`.
Problem problem_for(std::string_view name, const TensorDesc& tensor);

/// Of these, those that are not empty.
void set_lists(Problem& problem, std::initializer_list<std::pair<const char*, const Dims&>> lists);

/// Sets the key unless the problem has it.
template <typename Value>
void offer(Problem& problem, std::string_view key, const Value& value) {
    if (problem.find(key) == nullptr) {
        problem.set(key, concat(value));
    }
}

}  // namespace saltern::detail
