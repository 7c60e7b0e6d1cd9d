#include "runtime/problem/common_keys.h"

#include <algorithm>

namespace saltern::detail {

DataType read_storage_type(KeyReader& keys) {
    const DataType type = keys.choice("dtype", type_names, DataType::f32);
    if (type == DataType::f64) {
        fail(ErrorKind::unsupported, keys.name(), ": dtype=f64 is not supported; use f32, f16 or bf16");
    }
    return type;
}

std::pair<Dims, Dims> read_padding(KeyReader& keys, int rank) {
    const Dims both = keys.per_axis({"padding", 0, 0}, rank);
    const Dims before = keys.per_axis({"pad_begin", 0, 0}, rank);
    const Dims after = keys.per_axis({"pad_end", 0, 0}, rank);
    if (keys.has("padding")) {
        if (keys.has("pad_begin") || keys.has("pad_end")) {
            keys.reject("padding", "cannot be given together with pad_begin or pad_end");
        }
        return {both, both};
    }
    // Equal sides have one canonical spelling, however they were given.
    if (before == after && std::ranges::max(before) > 0) {
        keys.respell({"pad_begin", "pad_end"}, "padding");
    }
    return {before, after};
}

void check_elements(const KeyReader& keys, const Dims& shape) {
    double elements = 1;
    for (const int64_t extent : shape) {
        elements *= static_cast<double>(std::max<int64_t>(extent, 1));
    }
    if (elements > max_elements) {
        keys.reject_size("a tensor of shape ", shape, " is past the limit of 2^48 elements");
    }
}

Problem problem_for(std::string_view name, const TensorDesc& tensor) {
    return Problem(name)
        .set("shape", concat(tensor.shape))
        .set("layout", name_of(tensor.layout))
        .set("dtype", name_of(tensor.type));
}

void set_lists(Problem& problem, std::initializer_list<std::pair<const char*, const Dims&>> lists) {
    for (const auto& [key, values] : lists) {
        if (values.rank() > 0) {
            problem.set(key, join(values, ","));
        }
    }
}

}  // namespace saltern::detail
