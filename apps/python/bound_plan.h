#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "saltern/plan.h"

namespace saltern::python {

/// A plan for the CPU with the strides of all its tensors, so that a run needs only their addresses. Going
/// through DLPack would take longer than a small layer does.
class BoundPlan {
public:
    /// `strides` are the inputs', and then the one output's.
    BoundPlan(Plan plan, const std::vector<std::vector<int64_t>>& strides);

    /// `addresses` are in the same order. With `packed`, that of the plain weights is ignored.
    void run(const PackedWeights* packed, const nanobind::list& addresses) const;

private:
    Plan plan_;
    std::vector<ConstView> inputs_;
    View output_;
};

}  // namespace saltern::python
