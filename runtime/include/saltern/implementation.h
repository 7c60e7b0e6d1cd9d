#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "saltern/view.h"

namespace saltern {

/// A compiled Halide pipeline, in its argument-vector form.
using Kernel = int (*)(void** arguments);

/// One way to run an operator. Generators write these rows beside the object code that they describe.
struct Implementation {
    std::string_view name;    ///< Target and variant, as in "x86-avx512/flow-9".
    std::string_view pass;    ///< Which operators it serves: those whose `pass` is the same.
    std::string_view target;  ///< "x86-avx512", "x86-avx2", "x86-baseline"...
    Backend backend = Backend::cpu;
    std::string_view origin;   ///< Who wrote the schedule: "manual", or an autoscheduler.
    std::string_view recipe;   ///< The method and its knob values, as text.
    std::string_view problem;  ///< The one problem that it was compiled for, or empty.
    std::span<const Kernel> kernels;
    const Implementation* repack = nullptr;  ///< Converts the tensors that `kernels` cannot take as they are.
    /// If set, an autoscheduled kernel takes the problems that differ from this one only in their extents.
    std::string_view like = {};
    std::span<const int> variant = {};  ///< The recipe's values, as launchers read them.
    /// If the kernel is an operator's definition and not one of its methods, that operator's name.
    std::string_view definition = {};
};

/// Implementations in order of preference. A plan takes the first that accepts its problem.
class Table {
public:
    Table() = default;
    explicit Table(std::span<const Implementation> rows);

    [[nodiscard]] auto begin() const { return rows_.begin(); }
    [[nodiscard]] auto end() const { return rows_.end(); }

    /// Just the rows of that name, which forces a plan to use one or fail. Throws if there is none.
    [[nodiscard]] Table only(std::string_view name) const;

    /// The left rows, then the right ones.
    friend Table operator+(Table left, const Table& right);

private:
    std::vector<Implementation> rows_;
};

}  // namespace saltern
