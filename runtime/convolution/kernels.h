#pragma once

// A row's kernels, as functions of views.

#include <optional>

#include "runtime/contract/view_algebra.h"
#include "runtime/convolution/contract.h"
#include "runtime/core/family_operation.h"
#include "runtime/core/kernel_call.h"

namespace saltern::convolution {

/// A bound on what a kernel allocates for a task, and on what alignment adds to a run.
inline constexpr size_t task_scratch_bytes = 1 << 16;

/// A launcher's setup, with the matrix products that follow from it.
struct SweepSetup : detail::Setup<Variant> {
    explicit SweepSetup(const Setup& setup);

    GemmShape gemm;

    /// Whether a row's adjacent pixels are more columns of one product.
    [[nodiscard]] bool joins_pixels() const {
        return gemm.form == Form::folded || gemm.form == Form::overlap_add;
    }

    /// Whether a sweep's lanes run over the groups.
    [[nodiscard]] bool sweeps_groups() const {
        return variant.method == Method::depthwise && gemm.form == Form::phases;
    }

    /// In a source pixel, these are the steps between one product's channels, and between products.
    [[nodiscard]] int64_t depth_step() const {
        return variant.method == Method::depthwise && gemm.depth > 1 ? gemm.columns : 1;
    }
    [[nodiscard]] int64_t group_step() const { return variant.method == Method::depthwise ? 0 : gemm.depth; }

    /// What the level-2 cache may hold, in elements.
    [[nodiscard]] int64_t cache() const { return int64_t{variant.cache_kb} * 256; }

    /// A panel must stay in the cache while the pixels pass it, so a sum of more terms is taken in parts.
    [[nodiscard]] int64_t longest_sum() const;

    /// How many elements a piece may take up. Each piece reads `reread` others again, such as the weights, so
    /// one that fits the cache is not always the best.
    [[nodiscard]] int64_t piece_budget(int64_t reread) const;
};

/// The vectors are dense, and can be read to the end of their last panel.
struct PostOps {
    std::optional<ConstView> bias = {};
    std::optional<ConstView> slopes = {};
    float scale = 1;
    float addend_scale = 0;
    Activation activation = {};
    float late_addend_scale = 0;

    /// The problem's own, without its vectors.
    static PostOps of(const Spec& spec);

    /// `any` is a tensor of their type, which stands in for a vector that is absent.
    [[nodiscard]] PostOpArguments<detail::OnHost> arguments(const ConstView& any) const;
};

struct SweepTensors {
    ConstView source;
    ConstView weights;
    View target;
    std::optional<ConstView> addend = {};  ///< Without one, the target is its own addend.
};

class Kernels {
public:
    /// If `alone`, this thread has a piece to itself, and runs each kernel's tasks in order.
    Kernels(detail::Run& run, const SweepSetup& setup, bool alone = false)
        : run_(run), setup_(setup), threads_(alone ? 1 : setup.threads) {}

    [[nodiscard]] detail::Run& run() const { return run_; }
    [[nodiscard]] const SweepSetup& setup() const { return setup_; }
    [[nodiscard]] int threads() const { return threads_; }

    void copy(const ConstView& source, const View& target) const;

    /// Applies the problem's input activation to an image that kernels can take. The source may be the
    /// target.
    void activate(ConstView source, View target) const;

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
    int threads_;
};

}  // namespace saltern::convolution
