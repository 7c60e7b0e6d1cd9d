#pragma once

// The levels of b, or of its gradient, one after another in flat memory. Each is a batch of bordered images.

#include "runtime/lookup/contract.h"
#include "runtime/sampling/arrangement.h"
#include "runtime/sampling/windows.h"

namespace saltern::lookup {

class Pyramid {
public:
    /// It keeps references to all three.
    Pyramid(const Spec& spec, const Implementation& row, const sampling::Windows& windows, int64_t images);

    [[nodiscard]] int64_t elements() const { return starts_.at(spec_.levels); }

    /// [n, 1, Y, X, c]
    template <typename Pointer>
    [[nodiscard]] BasicView<Pointer> level(const BasicView<Pointer>& memory, int64_t index) const {
        return arrangement_.in(detail::slice(memory, 0, {starts_.at(index), 1}), shape_of(index));
    }

    /// b is [n, c, y, x].
    void build(detail::Run& run, const ConstView& b, const View& memory) const;

    /// The adjoint of `build`, which uses the gradient's memory up.
    void collapse(detail::Run& run, const View& memory, const View& grad_b) const;

private:
    [[nodiscard]] Dims shape_of(int64_t index) const;

    /// Calls `visit` with this level and the one before, without borders, for as many images as a kernel can
    /// index.
    void for_each_pair(const View& memory, int64_t index, const auto& visit) const;

    const Spec& spec_;
    const Implementation& row_;
    const sampling::Windows& windows_;
    sampling::Arrangement arrangement_;
    int64_t images_;
    std::array<int64_t, most_levels + 1> starts_{};
};

}  // namespace saltern::lookup
