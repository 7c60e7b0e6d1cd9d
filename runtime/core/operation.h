#pragma once

// What an operator family gives to plans.

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "saltern/operator.h"

namespace saltern::detail {

class Engine;
class Run;

/// How a launcher wants its weights: as f32 of that shape.
struct Packing {
    Dims shape;
    std::string format;  ///< Launchers with the same format can share packed weights.
};

/// The host side of an implementation, set up for one problem: it slices views and orders kernel calls.
class Launcher {
public:
    virtual ~Launcher() = default;

    /// Why it cannot run the problem after all, or nothing.
    [[nodiscard]] virtual std::string objection() const { return {}; }

    // For a signature with a packable input. `launch` always gets that one packed.
    [[nodiscard]] virtual Packing packing() const { return {}; }
    virtual void pack(Run& /*run*/, const ConstView& /*weights*/, const View& /*packed*/) const {}

    /// A bound for the CPU. On a device a rehearsal measures it.
    [[nodiscard]] virtual size_t scratch_bytes() const = 0;

    /// The views match the signature, and not all outputs are empty.
    virtual void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const = 0;
};

/// An operator's valid problem.
class Operation {
public:
    virtual ~Operation() = default;

    [[nodiscard]] virtual const Signature& signature() const = 0;

    /// Why the implementation declines this problem, or nothing if it accepts.
    [[nodiscard]] virtual std::string objection(const Implementation& row, const Engine& engine) const = 0;

    [[nodiscard]] virtual std::unique_ptr<const Launcher> launcher(const Implementation& row,
                                                                   const Engine& engine) const = 0;
};

/// As `Operator::resolve`.
template <typename Derived>
std::unique_ptr<const Operation> resolve_as(const Problem& problem) {
    return std::make_unique<Derived>(problem);
}

/// Why an autoscheduled row declines a problem outside its class, or nothing.
template <typename Spec>
std::string class_objection(const Implementation& row, const Spec& wanted, Spec (*read)(const Problem&)) {
    const bool takes = row.like.empty() || same_class(read(Problem::parse(row.like)), wanted);
    return takes ? "" : "the kernel takes only other sizes of '" + std::string(row.like) + "'";
}

/// The signature, with the bytes of all its tensors.
inline Signature moving_each_once(Signature signature) {
    for (const std::vector<TensorSpec>* tensors : {&signature.inputs, &signature.outputs}) {
        for (const TensorSpec& tensor : *tensors) {
            signature.bytes += static_cast<double>(tensor.shape.elements() * size_of(signature.type));
        }
    }
    return signature;
}

}  // namespace saltern::detail
