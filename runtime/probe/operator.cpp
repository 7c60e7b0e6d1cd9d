#include "runtime/core/kernel_call.h"
#include "runtime/core/operation.h"
#include "runtime/probe/contract.h"
#include "runtime/problem/key_reader.h"
#include "saltern/probe.h"

namespace saltern {
namespace {

using namespace detail;

class ProbeLauncher final : public Launcher {
public:
    ProbeLauncher(const Implementation& row, int64_t rounds) : row_(row), rounds_(rounds) {}

    [[nodiscard]] size_t scratch_bytes() const override { return 0; }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        call_kernel(run, row_, probe::kernel,
                    {.rounds = rounds_, .factor = 0.5F, .term = 0.5F, .in = inputs[0], .out = outputs[0]});
    }

private:
    Implementation row_;
    int64_t rounds_;
};

class Probe final : public Operation {
public:
    explicit Probe(const Problem& problem) : signature_{.problem = problem, .inputs = {}, .outputs = {}} {
        KeyReader keys(problem);
        const int64_t elements = keys.integer({"elements", std::nullopt});
        rounds_ = keys.integer({"rounds", 0, 0});
        if (elements % probe_granule != 0) {
            keys.reject("elements", "must be a multiple of ", probe_granule);
        }
        signature_ = {.problem = keys.finish(),
                      .inputs = {{"in", {elements}}},
                      .outputs = {{"out", {elements}}},
                      .flops = 2 * static_cast<double>(elements * rounds_),
                      .bytes = 2 * static_cast<double>(elements * sizeof(float))};
    }

    [[nodiscard]] const Signature& signature() const override { return signature_; }

    [[nodiscard]] std::string objection(const Implementation& /*row*/) const override { return {}; }

    [[nodiscard]] std::unique_ptr<const Launcher> launcher(const Implementation& row,
                                                           Engine& /*engine*/) const override {
        return std::make_unique<ProbeLauncher>(row, rounds_);
    }

private:
    Signature signature_;
    int64_t rounds_;
};

}  // namespace

const Operator probe_operator = {
    .name = "probe",
    .family = "probe",
    .pass = "probe",
    .summary = "in -> out: a chain of multiply-adds on each element",
    .complete = [](Problem& /*problem*/, std::span<const Dims> /*inputs*/, size_t /*outputs*/) {},
    .resolve = [](const Problem& problem) -> std::unique_ptr<const Operation> {
        return std::make_unique<Probe>(problem);
    },
    .describe = [](std::span<const int> /*variant*/) -> std::string { return "every problem"; },
    .read_recipe = [](std::string_view /*recipe*/) { return std::vector<int>(); },
};

}  // namespace saltern
