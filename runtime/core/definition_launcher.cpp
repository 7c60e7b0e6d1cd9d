#include "runtime/core/definition_launcher.h"

#include "runtime/contract/view_algebra.h"
#include "runtime/core/copy.h"
#include "runtime/core/kernel_call.h"
#include "runtime/core/staging.h"
#include "runtime/problem/text.h"

namespace saltern::detail {
namespace {

View writable_on_logical_axes(const LogicalTensor& tensor, const View& physical) {
    const ConstView logical = tensor.on_logical_axes(physical);
    return {physical.data,   logical.type,    logical.shape,
            logical.strides, logical.backend, logical.byte_offset};
}

class DefinitionLauncher final : public Launcher {
public:
    DefinitionLauncher(LogicalProblem problem, const Implementation& row, Engine& engine)
        : problem_(std::move(problem)), row_(row), engine_(engine), tensors_(problem_.inputs) {
        tensors_.insert(tensors_.end(), problem_.outputs.begin(), problem_.outputs.end());
        for (const LogicalTensor& tensor : tensors_) {
            elements_ += static_cast<double>(tensor.physical.shape.elements());
        }
    }

    [[nodiscard]] std::string objection() const override {
        if (std::max(elements_, problem_.largest_stage) > max_extent) {
            return concat("the definition's tensors or stages are more than the ", max_extent,
                          " elements that a kernel can index");
        }
        const auto is_empty = [](const LogicalTensor& tensor) {
            return tensor.physical.shape.elements() == 0;
        };
        if (std::ranges::all_of(problem_.outputs, is_empty)) {
            return {};  // The plan will only pack weights.
        }
        // A GPU kernel's own checks say the same in the plan's dry run.
        return row_.backend == Backend::cpu ? why_tiles_do_not_fit() : "";
    }

    [[nodiscard]] Packing packing() const override {
        const LogicalTensor* weights = packable();
        return weights == nullptr
                   ? Packing{}
                   : Packing{weights->shape(), concat(row_.definition, " weights of ", weights->shape(),
                                                      " for its definition")};
    }

    void pack(Run& run, const ConstView& weights, const View& packed) const override {
        copy_tensor(run, row_, packable()->on_logical_axes(weights), packed);
    }

    [[nodiscard]] size_t scratch_bytes() const override {
        // A schedule may store any stage whole, or a part in each thread, rounded up to its tiles.
        constexpr double stages = 8;
        constexpr double for_each_thread = 1 << 19;
        const double elements =
            elements_ + stages * problem_.largest_stage + engine_.options().threads * for_each_thread;
        return static_cast<size_t>(elements) * size_of(problem_.arithmetic) + Staging::overhead_bytes;
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        Staging staging(run, row_, {problem_.arithmetic});
        KernelCall call(run);
        add_reals(call);
        for (size_t index = 0; index < inputs.size(); ++index) {
            call.add_tensor(staged_input(staging, problem_.inputs[index], inputs[index]));
        }
        for (size_t index = 0; index < outputs.size(); ++index) {
            const View output = writable_on_logical_axes(problem_.outputs[index], outputs[index]);
            call.add_tensor(has_wrong_strides(problem_.outputs[index], output) ? staging.room_for(output)
                                                                               : staging.write(output));
        }
        call(row_.kernels.front());
        staging.write_back();
    }

private:
    [[nodiscard]] const LogicalTensor* packable() const {
        const auto found = std::ranges::find(problem_.inputs, TensorSpec::Use::packable,
                                             [](const LogicalTensor& tensor) { return tensor.physical.use; });
        return found != problem_.inputs.end() ? &*found : nullptr;
    }

    void add_reals(KernelCall& call) const {
        for (const Named<float>& real : problem_.reals) {
            call.add_real(real.value);
        }
    }

    [[nodiscard]] bool has_wrong_strides(const LogicalTensor& tensor, const ConstView& logical) const {
        return !row_.problem.empty() && !dense(logical) && tensor.is_made_dense();
    }

    ConstView staged_input(Staging& staging, const LogicalTensor& tensor, const ConstView& given) const {
        if (given.shape.elements() == 0) {
            // A weights' gradient over an empty input sums nothing, but Halide still wants an address.
            return reshaped(staging.scratch({1}), tensor.shape());
        }
        if (tensor.physical.use == TensorSpec::Use::packable) {
            return given;
        }
        // Tiles may compute an element twice, and in place the second time would read the first one's result.
        const ConstView logical = tensor.on_logical_axes(given);
        const bool needs_copy =
            tensor.physical.use == TensorSpec::Use::in_place || has_wrong_strides(tensor, logical);
        return needs_copy ? staging.copy_of(logical) : staging.read(logical);
    }

    /// Tiles that are shifted inwards need extents at least as large as themselves.
    [[nodiscard]] std::string why_tiles_do_not_fit() const {
        Run run(engine_, nullptr);
        KernelCall call(run);
        add_reals(call);
        for (const LogicalTensor& tensor : tensors_) {
            call.add_tensor(ConstView{.type = problem_.arithmetic, .shape = tensor.shape()});
        }
        try {
            call.query_bounds(row_.kernels.front());
            return {};
        } catch (const Error& error) {
            return concat("the kernel's tiles do not fit the problem (", error.what(), ")");
        }
    }

    LogicalProblem problem_;
    Implementation row_;
    Engine& engine_;
    std::vector<LogicalTensor> tensors_;  // The inputs, and then the outputs.
    double elements_ = 0;                 // The total size of those tensors.
};

}  // namespace

std::unique_ptr<const Launcher> definition_launcher(LogicalProblem problem, const Implementation& row,
                                                    Engine& engine) {
    return std::make_unique<DefinitionLauncher>(std::move(problem), row, engine);
}

}  // namespace saltern::detail
