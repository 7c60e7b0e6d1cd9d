#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <random>

#include "tests/support/support.h"

namespace saltern::test {

/// A copy of a tensor with other strides. NaN fills its gaps, and on the CPU it lies against a page that
/// faults.
class Strided {
public:
    /// That element of the storage touches the page.
    Strided(const Context& context, const HostTensor& tensor, const Dims& strides, Edge edge);

    [[nodiscard]] const View& view() const { return view_; }

    /// Fails the test if a gap was written.
    [[nodiscard]] HostTensor gather() const;

private:
    /// How many elements lie one after the other.
    [[nodiscard]] int64_t run_length() const;

    /// Where an element lies in the storage, in bytes.
    [[nodiscard]] int64_t position(int64_t index) const;

    View view_;
    size_t bytes_;
    std::shared_ptr<char> storage_;
    std::optional<Buffer> on_device_;
};

/// As `evaluate`, with each tensor a `Strided` copy.
std::vector<HostTensor> evaluate_strided(const Plan& plan, std::span<const HostTensor> inputs, Edge edge,
                                         const std::function<Dims(const Dims&)>& strides_of = dense_strides);

/// Axes in any order and direction, with and without gaps.
Dims random_strides(const Dims& shape, std::mt19937& random);

}  // namespace saltern::test
