#pragma once

// What the C interface's opaque types stand for.

#include <string>
#include <vector>

#include "saltern/c_api.h"
#include "saltern/operators.h"
#include "saltern/plan.h"

// NOLINTBEGIN(readability-identifier-naming): C's names.

struct saltern_operators {
    std::span<const saltern::StockOperator> list;

    /// Throws if none has that name.
    [[nodiscard]] const saltern::StockOperator& find(std::string_view name) const;
};

struct saltern_context {
    saltern::Context context;
};

struct saltern_weights {
    saltern::PackedWeights weights;
};

/// `info` points into the other members.
struct saltern_plan {
    explicit saltern_plan(saltern::Plan planned);
    saltern_plan(const saltern_plan&) = delete;
    saltern_plan& operator=(const saltern_plan&) = delete;
    ~saltern_plan() = default;

    saltern::Plan plan;
    std::string problem;
    std::string implementation;
    std::vector<std::string> names;
    std::vector<saltern_tensor_spec> tensors;
    saltern_plan_info info = {};
};

// NOLINTEND(readability-identifier-naming)
