#pragma once

#include <Halide.h>

#include <map>
#include <string>

#include "generators/common/prefetch.h"
#include "generators/common/storage.h"

namespace saltern::generators {

/// A generator whose arguments depend on its request, so that it declares them in `configure` and looks
/// them up by name in `generate`. A kernel takes them in the order declared, and its output last.
template <typename Derived, typename Request>
class KernelGenerator : public Halide::Generator<Derived> {
public:
    Request request;

    /// Halide calls this after `generate`.
    void schedule() { add_prefetches(this->get_pipeline(), prefetches_); }

protected:
    void prefetch(const Prefetches& prefetches) { prefetches_ = prefetches; }

    using InputTensor = Halide::GeneratorInput<Halide::Buffer<>>;
    using OutputTensor = Halide::GeneratorOutput<Halide::Buffer<>>;

    void declare_integer(const std::string& name) { integers_[name] = this->template add_input<int>(name); }
    void declare_real(const std::string& name) { reals_[name] = this->template add_input<float>(name); }

    void declare_tensor(const std::string& name, DataType type, int dimensions) {
        tensors_[name] = this->template add_input<Halide::Buffer<>>(name, storage_type(type), dimensions);
    }

    void declare_output(DataType type, int dimensions) {
        output_ = this->template add_output<Halide::Buffer<>>("output", storage_type(type), dimensions);
    }

    Halide::Expr integer(const std::string& name) { return *integers_.at(name); }
    Halide::Expr real(const std::string& name) { return *reals_.at(name); }
    InputTensor& tensor(const std::string& name) { return start_at_zero(*tensors_.at(name)); }

    void define_output(const Halide::Func& definition) { start_at_zero(*output_ = definition); }

    /// Autoschedulers need an estimate of everything. This gives each scalar one, for `estimate` to replace.
    void estimate_scalars() {
        for (const auto& [name, input] : integers_) {
            input->set_estimate(0);
        }
        for (const auto& [name, input] : reals_) {
            input->set_estimate(1.0F);
        }
    }

    void estimate(const std::string& name, int64_t value) {
        integers_.at(name)->set_estimate(static_cast<int>(value));
    }

    /// Extents are innermost first.
    template <typename Tensor>
    static void estimate(Tensor& tensor, const std::vector<int64_t>& extents) {
        for (int dimension = 0; dimension < tensor.dimensions(); ++dimension) {
            tensor.dim(dimension).set_estimate(0, static_cast<int>(extents.at(dimension)));
        }
    }

    /// Once it is defined.
    OutputTensor& output() { return *output_; }

private:
    /// Simplifies all of Halide's index arithmetic.
    template <typename Tensor>
    static Tensor& start_at_zero(Tensor& tensor) {
        for (int dimension = 0; dimension < tensor.dimensions(); ++dimension) {
            tensor.dim(dimension).set_min(0);
        }
        return tensor;
    }

    std::map<std::string, Halide::GeneratorInput<int>*> integers_;
    std::map<std::string, Halide::GeneratorInput<float>*> reals_;
    std::map<std::string, InputTensor*> tensors_;
    Prefetches prefetches_;
    OutputTensor* output_ = nullptr;
};

}  // namespace saltern::generators
