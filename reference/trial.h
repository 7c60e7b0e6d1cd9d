#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "reference/reference.h"
#include "saltern/operator.h"

namespace saltern::reference {

/// Seeded values from -1 to 1. One in eight is a multiple of a half, so that zeros and ties occur. Offsets
/// reach 3 pixels, and coordinates follow a flow with edges.
std::vector<HostTensor> random_inputs(const Signature& signature, uint32_t seed = 1);

/// Returns output tensors that are full of NaN.
std::vector<HostTensor> blank_outputs(const Signature& signature);

/// Returns the tolerance plus the error of rounding to the storage type.
double allowed_error(DataType type, const Expected& expected);

struct Verdict {
    std::string fault;      ///< The first wrong element, or empty.
    double worst = 0;       ///< The largest error, as a share of its tolerance.
    int64_t unbounded = 0;  ///< How many elements would pass with any value, since a step leaves f32's range.
};

/// A problem's inputs and what the reference makes of them, to hold any number of results against.
class Trial {
public:
    struct Sample {
        size_t output;
        int64_t index;
        Expected expected;
    };

    /// An output of up to `samples` elements is compared in full, and a larger one at that many samples.
    Trial(const Signature& signature, std::vector<HostTensor> inputs,
          int64_t samples = std::numeric_limits<int64_t>::max());

    [[nodiscard]] const std::vector<HostTensor>& inputs() const { return inputs_; }

    [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }
    [[nodiscard]] bool compares_all() const { return complete_; }

    /// Elements that were not sampled must at least have been written.
    [[nodiscard]] Verdict judge(std::span<const HostTensor> outputs) const;

    /// Also judges the elements that differ most from another result's, since samples may miss a tile's edge.
    [[nodiscard]] Verdict judge_beside(std::span<const HostTensor> outputs,
                                       std::span<const HostTensor> others) const;

private:
    Problem problem_;
    std::vector<HostTensor> inputs_;
    std::vector<Sample> samples_;
    bool complete_ = true;
};

}  // namespace saltern::reference
