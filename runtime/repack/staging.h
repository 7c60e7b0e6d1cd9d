#pragma once

#include <array>
#include <cstddef>

#include "runtime/core/run.h"

namespace saltern::detail {

/// Kernels take tensors of one type, whose last axis is dense. This stands a scratch copy in for any other
/// view, so that types, layouts and odd strides cost one shared kernel and not a variant of every kernel.
/// The copies last as long as it does.
class Staging {
public:
    /// What alignment adds to the copies of one run.
    static constexpr size_t overhead_bytes = 4096;

    /// Which axes must run on from each other.
    enum class Joined { none, last_two, all };

    Staging(Run& run, const Implementation& repack, DataType type = DataType::f32,
            Joined joined = Joined::none)
        : run_(run), repack_(repack), type_(type), joined_(joined) {}
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// Whether a kernel can take the view as it is.
    [[nodiscard]] bool ready(const ConstView& view) const;

    /// The view itself if a kernel can take it, or else a copy.
    ConstView read(const ConstView& view);

    /// The view itself if a kernel can take it, or else room for what it will hold.
    View write(const View& view);

    /// Such room, whatever the view.
    View stand_in(const Dims& shape);

    /// Completes a `write`.
    void write_back(const View& written, const View& view);

private:
    Run& run_;
    const Implementation& repack_;
    DataType type_;
    Joined joined_;
    std::array<void*, 4> copies_{};
    size_t count_ = 0;
};

}  // namespace saltern::detail
