#pragma once

#include <vector>

#include "apps/onnxruntime/ort.h"
#include "apps/onnxruntime/recent.h"
#include "apps/onnxruntime/work.h"
#include "saltern/convolution.h"

namespace saltern::onnx {

/// What all the stretches of a session share. Any number of threads may use it.
class Resources {
public:
    /// Work is cut up for that many threads. Zero stands for the process's CPUs.
    explicit Resources(int threads);

    /// The calling thread's runs use the threads of this node's session, until it names another.
    static void borrow_threads_of(const OrtKernelContext* node);

    [[nodiscard]] int threads() const { return shared_.threads(); }
    [[nodiscard]] const glue::Glue& glue() const { return glue_; }

    Plan plan(const Planned& layer);
    Plan plan(const Convolving& layer, const Dims& x);

    /// The weights' name, and what sets apart the layers that share them but cannot share their packing.
    using WeightsKey = std::pair<std::string, std::string>;

    /// Packs a layer's weights once for each method that its plans choose, so a result never depends on which
    /// shapes came before.
    PackedWeights packed(const WeightsKey& key, const Plan& plan, const ConstView& weights);

private:
    static constexpr size_t most_plans = 256;

    [[nodiscard]] Plan new_plan(const Operator& op, const Problem& problem, const Table& table) const;

    const Table convolutions_ = convolution_implementations();
    Context shared_;
    Context alone_{{.threads = 1}};
    glue::Glue glue_{shared_};
    Recent<std::string, Plan> plans_{most_plans};
    std::mutex packing_;
    std::map<WeightsKey, std::vector<PackedWeights>> packed_;
};

}  // namespace saltern::onnx
