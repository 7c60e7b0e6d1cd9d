#pragma once

// Halide's autoschedulers, as the generators and the tuner both know them.

#include <array>
#include <string_view>

#include "saltern/problem.h"

namespace saltern::detail {

struct Autoscheduler {
    std::string_view name;
    bool for_cpu = false;
    bool for_gpu = false;
    bool beam_search =
        false;  ///< It has a `beam_size`, and can drop states at random to give another sample.
    bool gpu_is_optional = false;  ///< It must be asked for its experimental GPU mode.

    [[nodiscard]] constexpr bool serves(bool gpu) const { return gpu ? for_gpu : for_cpu; }
};

/// The quickest come first.
inline constexpr auto autoschedulers = std::to_array<Autoscheduler>({
    {.name = "Mullapudi2016", .for_cpu = true, .for_gpu = true, .gpu_is_optional = true},
    {.name = "Li2018", .for_cpu = true, .for_gpu = true},
    {.name = "Adams2019", .for_cpu = true, .beam_search = true},
    {.name = "Anderson2021", .for_gpu = true, .beam_search = true},
});

/// The one that these settings name, in any letter case, or null.
inline const Autoscheduler* find_autoscheduler(const Problem& settings) {
    for (const Autoscheduler& autoscheduler : autoschedulers) {
        if (Problem(autoscheduler.name).name() == settings.name()) {
            return &autoscheduler;
        }
    }
    return nullptr;
}

}  // namespace saltern::detail
