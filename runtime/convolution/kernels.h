#pragma once

// A row's kernels, as functions of views.

#include "runtime/convolution/contract.h"
#include "runtime/core/family_operation.h"
#include "runtime/core/run.h"

namespace saltern::convolution {

/// A bound on what a kernel allocates for a task, and on what alignment adds to a run.
inline constexpr size_t task_scratch_bytes = 1 << 16;

/// A launcher's setup, with the matrix products that follow from it.
struct SweepSetup : detail::Setup<Variant> {
    explicit SweepSetup(const Setup& setup) : Setup(setup), gemm(gemm_shape(variant, spec, *target)) {}

    GemmShape gemm;

    /// In a source pixel, these are the steps between one product's channels, and between products.
    [[nodiscard]] int64_t depth_step() const {
        return variant.method == Method::depthwise && gemm.depth > 1 ? gemm.columns : 1;
    }
    [[nodiscard]] int64_t group_step() const { return variant.method == Method::depthwise ? 0 : gemm.depth; }

    /// What the level-2 cache may hold, in elements.
    [[nodiscard]] int64_t cache() const { return int64_t{variant.cache_kb} * 256; }

    /// How many elements a piece may take up. Each piece reads `reread` others again, such as the weights, so
    /// one that fits the cache is not always the best.
    [[nodiscard]] int64_t piece_budget(int64_t reread) const;
};

/// The post-ops of sweep.h's formula. The vectors are dense, and can be read to the end of their last panel.
struct PostOps {
    ConstView zeros;
    ConstView bias = zeros;
    ConstView slopes = zeros;
    float scale = 1;
    float addend_scale = 0;
    Activation activation = {};
};

struct SweepTensors {
    ConstView source;
    ConstView weights;
    View target;
};

class Kernels {
public:
    Kernels(detail::Run& run, const SweepSetup& setup) : run_(run), setup_(setup) {}

    [[nodiscard]] detail::Run& run() const { return run_; }
    [[nodiscard]] const SweepSetup& setup() const { return setup_; }

    void copy(const ConstView& source, const View& target) const;

    /// The view is f32, and has at most four axes once its dense inner ones are joined.
    void zero(View view) const;

    /// Adds each `rows_per_sum` rows of the flat `source` into one row of `sums`. The last row may be short.
    void add_rows(const ConstView& source, const View& sums, float scale) const;

    /// The sweep's origins count from each view's first element. `footprint` is how many elements of the
    /// source each further pixel of a task reads.
    void multiply(Sweep sweep, const SweepTensors& tensors, const PostOps& post_ops, int64_t footprint) const;

    /// Works like `multiply`, but every weight is 1 and each column has a source channel of its own.
    void add_overlaps(Sweep sweep, const SweepTensors& tensors, const PostOps& post_ops) const;

private:
    struct Tile {
        KernelSlot<SweepArguments> kernel;
        int64_t pixels;
        int64_t columns;
    };

    void call(const Tile& tile, Sweep sweep, const SweepTensors& tensors, const PostOps& post_ops,
              int64_t footprint) const;
    [[nodiscard]] int64_t tiles_per_task(const Tile& tile, const Sweep& sweep, int64_t footprint) const;

    detail::Run& run_;
    const SweepSetup& setup_;
};

}  // namespace saltern::convolution
