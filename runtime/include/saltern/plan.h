#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "saltern/context.h"
#include "saltern/event.h"
#include "saltern/operator.h"

namespace saltern {

struct Declined {
    std::string implementation;
    std::string reason;
};

/// A validated problem and the implementation chosen for it. Immutable: any number of threads may run it.
class Plan {
public:
    Plan(const Context& context, const Operator& op, const Problem& problem, const Table& table);

    [[nodiscard]] const Context& context() const;
    [[nodiscard]] const Signature& signature() const;
    [[nodiscard]] const Dims& output_shape() const { return signature().outputs.front().shape; }
    [[nodiscard]] const Implementation& implementation() const;

    /// The rows that the table preferred, and why they were passed over.
    [[nodiscard]] const std::vector<Declined>& declined() const;

    /// A bound on one run's scratch when the views' innermost strides are one. Any other view may add a
    /// copy of its tensor.
    [[nodiscard]] size_t scratch_bytes() const;

    /// Takes the tensors in the signature's order. Outputs must not overlap inputs or themselves.
    /// On a device this only queues the work, and the tensors must last until it is done.
    Event run(std::span<const ConstView> inputs, std::span<const View> outputs) const;

private:
    struct State;
    std::shared_ptr<const State> state_;
};

}  // namespace saltern
