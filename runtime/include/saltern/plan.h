#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "saltern/buffer.h"
#include "saltern/context.h"
#include "saltern/event.h"
#include "saltern/operator.h"

namespace saltern {

struct Declined {
    std::string implementation;
    std::string reason;
};

/// Weights as an implementation reads them, in its context's memory. Immutable, and copies share it.
class PackedWeights {
public:
    [[nodiscard]] size_t bytes() const { return buffer_.bytes(); }

private:
    friend class Plan;
    PackedWeights(Buffer buffer, std::string format)
        : buffer_(std::move(buffer)), format_(std::move(format)) {}

    Buffer buffer_;
    std::string format_;
};

/// A device's memory for a run to work in: a CUDA pointer that is a multiple of 16, or a cl_mem.
struct DeviceScratch {
    void* data = nullptr;
    size_t bytes = 0;
};

/// A validated problem and the implementation chosen for it. Immutable: any number of threads may run it.
class Plan {
public:
    Plan(const Context& context, const Operator& op, const Problem& problem, const Table& table);

    [[nodiscard]] const Context& context() const;
    [[nodiscard]] const Signature& signature() const;
    [[nodiscard]] const Dims& output_shape() const { return signature().outputs.front().shape; }
    [[nodiscard]] const Implementation& implementation() const;

    /// How the implementation computes this problem, such as "F(4x4,3x3)". Empty if it has only one way.
    [[nodiscard]] std::string method() const;

    /// The rows that the table preferred, and why they were passed over.
    [[nodiscard]] const std::vector<Declined>& declined() const;

    /// A bound on one run's scratch when the views' innermost strides are one. Any other view may add a
    /// copy of its tensor, and weights that are not packed add what `pack` would make and one copy.
    [[nodiscard]] size_t scratch_bytes() const;

    /// Exactly what a run on these tensors needs of a device's scratch. It is zero on the CPU.
    [[nodiscard]] size_t device_scratch_bytes(std::span<const ConstView> inputs,
                                              std::span<const View> outputs) const;
    [[nodiscard]] size_t device_scratch_bytes(std::span<const ConstView> inputs, const PackedWeights& weights,
                                              std::span<const View> outputs) const;

    /// Takes the tensors in the signature's order. An output that shares memory with itself or with another
    /// tensor is refused, unless that is an in-place input. On a device this only queues the work, and the
    /// tensors must last until it is done.
    Event run(std::span<const ConstView> inputs, std::span<const View> outputs) const;

    /// Packs the signature's packable input once, for many runs. The original is then no longer needed.
    [[nodiscard]] PackedWeights pack(const ConstView& weights) const;

    /// Packs them for the fastest method that needs at most `most_bytes`. Returns nothing if none does.
    [[nodiscard]] std::optional<PackedWeights> pack_within(const ConstView& weights, size_t most_bytes) const;

    /// The method of a run on these weights, or nothing if they are in a format that this plan cannot read.
    [[nodiscard]] std::optional<std::string> method(const PackedWeights& weights) const;

    /// `inputs` leave the weights out. Weights that another plan packed in another format are refused.
    Event run(std::span<const ConstView> inputs, const PackedWeights& weights,
              std::span<const View> outputs) const;

private:
    template <std::derived_from<Plan> AnyPlan>
    friend AnyPlan with_scratch(AnyPlan plan, const DeviceScratch& scratch);

    struct State;
    std::shared_ptr<const State> state_;
    std::optional<DeviceScratch> scratch_;
};

/// The same plan, but its runs work in the caller's scratch. On CUDA they then only launch kernels, with no
/// allocation, event or wait, and so can be captured in a graph. Too little scratch is refused.
template <std::derived_from<Plan> AnyPlan>
[[nodiscard]] AnyPlan with_scratch(AnyPlan plan, const DeviceScratch& scratch) {
    static_cast<Plan&>(plan).scratch_ = scratch;
    return plan;
}

}  // namespace saltern
