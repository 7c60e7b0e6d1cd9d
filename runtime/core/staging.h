#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "runtime/core/run.h"

namespace saltern::detail {

/// What a kernel asks of a tensor beside a dense last axis.
struct KernelNeeds {
    /// Which axes must be contiguous with each other.
    enum class Joined { none, last_two, all };

    DataType type = DataType::f32;
    Joined joined = Joined::none;
    bool any_strides = false;  ///< Then not even the last axis needs to be dense.
};

/// Stands a scratch copy in for any view that a kernel cannot take as it is. So types, layouts and odd
/// strides cost one shared kernel, and not a variant of every kernel. The copies last as long as it does.
class Staging {
public:
    /// What alignment adds to the copies of one run.
    static constexpr size_t overhead_bytes = 4096;

    Staging(Run& run, const Implementation& row, const KernelNeeds& needs = {})
        : run_(run), row_(row), needs_(needs) {}
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// Whether a kernel can take the view as it is.
    [[nodiscard]] bool ready(const ConstView& view) const;

    /// The view itself if it is ready, or else a copy.
    ConstView read(const ConstView& view) { return ready(view) ? view : copy_of(view); }
    ConstView copy_of(const ConstView& view);

    /// The view itself if it is ready, or else room for what it will hold.
    View write(const View& view) { return ready(view) ? view : room_for(view); }
    View room_for(const View& view);

    /// Copies each scratch output back to the view that it stands in for.
    void write_back();

    /// Returns dense scratch that is not tied to any view.
    View scratch(const Dims& shape);

private:
    struct Result {
        View room;
        View destination;
    };

    Run& run_;
    const Implementation& row_;
    KernelNeeds needs_;
    std::array<ScratchPlace, 10> allocations_{};
    size_t allocation_count_ = 0;
    std::array<std::optional<Result>, 5> results_;
    size_t result_count_ = 0;
};

}  // namespace saltern::detail
