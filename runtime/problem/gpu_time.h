#pragma once

// A rough model of a launch's time, by which a plan chooses among a GPU's tiles. Its constants are an
// H100's published rates and counts of instructions, and have not been fitted to measurements.

#include <algorithm>
#include <cmath>

namespace saltern::detail {

inline constexpr double cycles_per_microsecond = 1750;
inline constexpr double cycles_per_launch = 4000;

struct GridWork {
    double groups;
    double threads;       ///< In each work-group.
    double instructions;  ///< In each thread.
    double waits;         ///< The cycles that a work-group stalls for if it has its multiprocessor to itself.
    double resident;  ///< The work-groups that a multiprocessor holds at once, which hide each other's waits.

    [[nodiscard]] double cycles(int multiprocessors) const {
        constexpr double lanes = 128;
        const double busy = instructions * std::max(threads / lanes, 1.0);
        const double each = std::ceil(groups / multiprocessors);
        return cycles_per_launch + std::max(each * instructions * threads / lanes + waits / resident,
                                            std::ceil(each / resident) * (busy + waits));
    }
};

}  // namespace saltern::detail
