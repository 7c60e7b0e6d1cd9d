#pragma once

// What a plan needs from an operator. family_operation.h makes these from a family's contract.

#include <cstddef>
#include <memory>
#include <optional>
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
    /// If this is set, it takes them as they are, in the problem's type. Packing then only keeps a copy.
    bool is_plain = false;

    /// Plain weights in 16 bits take less.
    [[nodiscard]] size_t most_bytes() const { return static_cast<size_t>(shape.elements()) * sizeof(float); }
};

/// The host side of an implementation, set up for one problem: it slices views and orders kernel calls.
class Launcher {
public:
    virtual ~Launcher() = default;

    /// Why it cannot run the problem after all, or nothing.
    [[nodiscard]] virtual std::string objection() const { return {}; }

    /// Which way it chose for the problem, if its kernels offer several.
    [[nodiscard]] virtual std::string method() const { return {}; }

    // These serve a signature with a packable input, which `launch` always receives packed.
    [[nodiscard]] virtual Packing packing() const { return {}; }
    virtual void pack(Run& /*run*/, const ConstView& /*weights*/, const View& /*packed*/) const {}
    /// The launcher for a run that has to pack the weights itself, and so gains less from elaborate packing.
    [[nodiscard]] virtual const Launcher& for_plain_weights() const { return *this; }
    /// A launcher for the same problem that takes weights in a format other than `packing`'s, or null.
    [[nodiscard]] virtual const Launcher* reader_of(std::string_view /*format*/) const { return nullptr; }
    /// The fastest launcher for the same problem whose packed weights fit in that many bytes, or null.
    [[nodiscard]] virtual const Launcher* packer_within(size_t bytes) const {
        return packing().most_bytes() <= bytes ? this : nullptr;
    }

    /// Returns a bound on the scratch for a CPU. On a device, a dry run measures it instead.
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
    [[nodiscard]] virtual std::string objection(const Implementation& row) const = 0;

    /// The time that the row would take on the engine's device, if its family has a model of that.
    [[nodiscard]] virtual std::optional<double> microseconds(const Implementation& /*row*/,
                                                             const Engine& /*engine*/) const {
        return std::nullopt;
    }

    [[nodiscard]] virtual std::unique_ptr<const Launcher> launcher(const Implementation& row,
                                                                   Engine& engine) const = 0;
};

}  // namespace saltern::detail
