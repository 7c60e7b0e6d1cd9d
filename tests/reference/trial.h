#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "saltern/operator.h"
#include "tests/reference/reference.h"

namespace saltern::reference {

/// Seeded values from -1 to 1. One in eight is a multiple of a half, so that zeros and ties occur.
std::vector<HostTensor> random_inputs(const Signature& signature, uint32_t seed = 1);

/// Full of NaN.
std::vector<HostTensor> blank_outputs(const Signature& signature);

/// With the rounding to the type that the result is stored in.
double allowed_error(DataType type, const Expected& expected);

struct Verdict {
    std::string fault;  ///< The first wrong element, or empty.
    double worst = 0;   ///< The largest error, as a share of its tolerance.
};

/// A problem's inputs and what the reference makes of them, to hold any number of results against.
class Trial {
public:
    struct Sample {
        size_t output;
        int64_t index;
        Expected expected;
    };

    /// Compares every element of an output up to `samples` elements, and that many of a larger one.
    Trial(const Signature& signature, std::vector<HostTensor> inputs,
          int64_t samples = std::numeric_limits<int64_t>::max());

    [[nodiscard]] const std::vector<HostTensor>& inputs() const { return inputs_; }

    [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }
    [[nodiscard]] bool compares_all() const { return complete_; }

    /// Elements that were not sampled must at least have been written.
    [[nodiscard]] Verdict judge(std::span<const HostTensor> outputs) const;

private:
    std::vector<HostTensor> inputs_;
    std::vector<Sample> samples_;
    bool complete_ = true;
};

}  // namespace saltern::reference
