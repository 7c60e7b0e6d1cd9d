#pragma once

#include <map>
#include <span>

#include "apps/cli/measure.h"

namespace saltern::cli {

/// Runs layers one after another as a model would. They share the memory of their images, which so stays in
/// the cache, while each has weights of its own.
class Rehearsal {
public:
    /// If `cold`, the layers take turns with so many copies of their weights that no cache holds them.
    Rehearsal(std::span<const Plan> plans, bool cold);

    struct Timings {
        std::vector<Timing> layers;
        Timing whole;
    };

    /// Runs all the layers again and again for about that long, after once to warm up.
    [[nodiscard]] Timings time(double seconds) const;

private:
    struct Layer {
        Plan plan;
        std::vector<PackedWeights> weights = {};
        std::vector<ConstView> inputs = {};
        std::vector<View> outputs = {};
    };

    /// The tensors that layers have in one place of their signatures: an input or an output, which, and its
    /// type.
    using Place = std::tuple<bool, size_t, DataType>;

    std::map<Place, Buffer> memory_;
    std::vector<Layer> layers_;
};

}  // namespace saltern::cli
