#pragma once

// Elementwise nodes, pooling and resizing, on f32 tensors of any strides. A host has its own, but only for
// its own layouts. With these, an adapter keeps tensors channels last from one of Saltern's layers to the
// next. They run on the CPU, and need no plan, since a model has hundreds of them and may change shape on
// each call.

#include <optional>
#include <span>
#include <vector>

#include "runtime/glue/contract.h"
#include "saltern/activation.h"
#include "saltern/context.h"
#include "saltern/implementation.h"

namespace saltern::glue {

/// activation(pairing(first, second) + addend). The activation cannot be prelu, which `Pairing::leak` is.
struct Formula {
    Pairing pairing = Pairing::first;
    bool adds = false;
    Activation activation = {};
};

/// For each position along one axis of a result, which positions of the image it is made of.
class Taps {
public:
    Taps(int64_t positions, int64_t most_taps);

    void add(int64_t position, int64_t source, float weight);

    [[nodiscard]] int64_t positions() const { return std::ssize(table_) / width_; }
    [[nodiscard]] int64_t most_taps() const { return width_ / 2; }
    [[nodiscard]] ConstView table() const { return view(table_.data(), {positions(), width_}); }

private:
    int64_t width_;
    std::vector<float> table_;
};

struct Resampling {
    /// The maximum ignores weights. With no taps it is minus infinity, and a sum is zero.
    enum class Reduction { sum, maximum };

    Reduction reduction = Reduction::sum;
    /// An entry for each axis. Those with no taps stay as they are.
    std::vector<std::optional<Taps>> axes;
};

Table implementations();

class Glue {
public:
    /// Takes the first of the table's rows that the context's processor can run.
    explicit Glue(Context context, const Table& table = implementations());

    [[nodiscard]] const Implementation& implementation() const { return row_; }

    // No result may share memory with an operand.

    void copy(const ConstView& source, const View& result) const;

    /// The operands have the result's shape, with zero strides to broadcast. Those that the formula does not
    /// use are left out.
    void combine(const Formula& formula, std::span<const ConstView> operands, const View& result) const;

    void resample(const Resampling& resampling, const ConstView& image, const View& result) const;

private:
    Context context_;
    Implementation row_;
};

}  // namespace saltern::glue
