#pragma once

// A row's kernels, as functions of views.

#include <optional>

#include "runtime/convolution/recipe.h"
#include "runtime/convolution/sweep.h"
#include "runtime/core/run.h"

namespace saltern::convolution {

/// A bound on what a kernel allocates for a task, and on what alignment adds to a run.
inline constexpr size_t task_scratch_bytes = 1 << 16;

/// What a launcher has to go on.
struct Setting {
    Setting(Spec problem, const Implementation& implementation, const Recipe& its_recipe, int thread_count);

    Spec spec;
    Implementation row;
    const detail::TargetInfo* target;
    Recipe recipe;
    Route route;
    int threads;

    /// How far apart a source pixel's channels are, of one product and of the next.
    [[nodiscard]] int64_t depth_step() const {
        return recipe.method == Method::depthwise && route.depth > 1 ? route.columns : 1;
    }
    [[nodiscard]] int64_t group_step() const { return recipe.method == Method::depthwise ? 0 : route.depth; }

    [[nodiscard]] bool on_cpu() const { return target->backend == Backend::cpu; }

    /// What the level-2 cache may hold, in elements.
    [[nodiscard]] int64_t cache() const { return int64_t{recipe.cache_kb} * 256; }

    /// The elements that a piece should take up, if each rereads that many others.
    [[nodiscard]] int64_t piece_budget(int64_t reread) const;
};

/// What becomes of each sum. The vectors are dense, and can be read to the end of their last panel.
struct Finish {
    ConstView zeros;
    ConstView bias = zeros;
    ConstView slopes = zeros;
    float scale = 1;
    float keep = 0;
    Activation activation = {};
};

struct Operands {
    ConstView source;
    ConstView weights;
    View target;
};

class Toolbox {
public:
    Toolbox(detail::Run& run, const Setting& setting) : run_(run), setting_(setting) {}

    [[nodiscard]] detail::Run& run() const { return run_; }

    void copy(const ConstView& source, const View& target) const;

    /// Of f32 with at most four axes once the last two, which are dense, are joined.
    void zero(View view) const;

    /// Adds each `rows_per_sum` rows of the flat `source` into one row of `sums`. The last row may be short.
    void add_rows(const ConstView& source, const View& sums, float scale) const;

    /// The sweep's origins count from each view's first element. `footprint` is how much source a pixel adds
    /// to a task.
    void multiply(Sweep sweep, const Operands& operands, const Finish& finish, int64_t footprint) const;

    /// The same with every weight 1, and a source channel for each column.
    void add_overlaps(Sweep sweep, const Operands& operands, const Finish& finish) const;

private:
    struct Tile {
        KernelIndex kernel;
        int64_t pixels;
        int64_t columns;
    };

    /// Only the direct method has a `previous` apart from its target.
    void call(const Tile& tile, Sweep sweep, const Operands& operands,
              const std::optional<ConstView>& previous, const Finish& finish, int64_t footprint) const;
    [[nodiscard]] int64_t tiles_per_task(const Tile& tile, const Sweep& sweep, int64_t footprint) const;

    detail::Run& run_;
    const Setting& setting_;
};

}  // namespace saltern::convolution
