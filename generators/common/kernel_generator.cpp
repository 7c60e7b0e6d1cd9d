#include "generators/common/kernel_generator.h"

#include <bit>

#include "generators/common/storage.h"

namespace saltern::generators {
namespace {

using namespace Halide;

/// Constant minimums of zero simplify all of Halide's index arithmetic.
void start_at_zero(OutputImageParam tensor) {
    for (int dimension = 0; dimension < tensor.dimensions(); ++dimension) {
        tensor.dim(dimension).set_min(0);
    }
}

class KernelGenerator : public Generator<KernelGenerator> {
public:
    std::vector<Field> fields;
    KnownArguments known;
    TensorTypes types;
    std::function<Scheduled()> define;

    // The results of `generate`.
    std::vector<Argument> arguments;
    Prefetches prefetches;

    using Generator::build_pipeline;

    void configure() {
        for (const Field& field : fields) {
            if (!outputs_.empty() && !std::holds_alternative<OutputArgument*>(field.holder)) {
                detail::refuse("a contract must list its outputs last, and ", field.name, " follows one");
            }
            std::visit([&](auto* holder) { declare(field.name, *holder); }, field.holder);
        }
        if (!known.empty() && known.size() != numbers_) {
            detail::refuse("the kernel takes ", numbers_, " numbers, and its recorded calls have ",
                           known.size());
        }
    }

    void generate() {
        for (const std::function<void()>& fill_in : fill_ins_) {
            fill_in();
        }
        const Scheduled scheduled = define();
        for (size_t index = 0; index < outputs_.size(); ++index) {
            *outputs_[index] = scheduled.outputs.at(index);
            start_at_zero(scheduled.outputs[index].output_buffer());
            tensors_.push_back(scheduled.outputs[index].output_buffer());
        }
        fix_known_shapes();
        prefetches = scheduled.prefetches;
    }

private:
    std::optional<int> next_number() {
        const size_t index = numbers_++;
        return index < known.size() ? known[index] : std::nullopt;
    }

    void note_shape(int rank) {
        for (int number = 0; number < 2 * rank; ++number) {
            shapes_.push_back(next_number());
        }
    }

    /// This comes last, so that it overrides what the algorithm has said of its tensors.
    void fix_known_shapes() {
        auto number = shapes_.begin();
        for (OutputImageParam& tensor : tensors_) {
            for (int dimension = 0; dimension < tensor.dimensions(); ++dimension) {
                if (const std::optional<int> extent = *number++) {
                    tensor.dim(dimension).set_extent(*extent);
                }
                if (const std::optional<int> stride = *number++) {
                    tensor.dim(dimension).set_stride(*stride);
                }
            }
        }
    }

    /// Halide lets inputs be used only once all are declared, so each field is filled in later.
    template <typename Scalar>
    void declare_scalar(const std::string& name, const std::function<void(const Expr&)>& fill_in) {
        GeneratorInput<Scalar>* input = add_input<Scalar>(name);
        arguments.emplace_back(name, Argument::InputScalar, type_of<Scalar>(), 0, ArgumentEstimates());
        fill_ins_.emplace_back([=, bits = next_number()] {
            input->set_estimate(1);  // Autoschedulers need an estimate for every input.
            fill_in(bits ? Expr(std::bit_cast<Scalar>(*bits)) : Expr(*input));
        });
    }

    void declare(const std::string& name, Expr& integer) {
        declare_scalar<int>(name, [&](const Expr& value) { integer = value; });
    }

    void declare(const std::string& name, RealArgument& real) {
        declare_scalar<float>(name, [&](const Expr& value) { real = {value}; });
    }

    void declare(const std::string& name, FlagArgument& flag) {
        declare_scalar<int>(name, [&](const Expr& value) { flag = {value != 0}; });
    }

    void declare(const std::string& name, InputArgument& tensor) {
        const Type type = storage_type(tensor.holds_sums ? DataType::f32 : types.inputs);
        GeneratorInput<Buffer<>>* input = add_input<Buffer<>>(name, type, tensor.rank);
        arguments.emplace_back(name, Argument::InputBuffer, type, tensor.rank, ArgumentEstimates());
        note_shape(tensor.rank);
        fill_ins_.emplace_back([this, input, &tensor] {
            static_cast<ImageParam&>(tensor) = *input;
            start_at_zero(tensor);
            tensors_.push_back(tensor);
        });
    }

    void declare(const std::string& name, const OutputArgument& tensor) {
        outputs_.push_back(add_output<Buffer<>>(name, storage_type(types.outputs), tensor.rank));
        note_shape(tensor.rank);
    }

    std::vector<std::function<void()>> fill_ins_;
    std::vector<GeneratorOutput<Buffer<>>*> outputs_;
    std::vector<OutputImageParam> tensors_;  // The inputs, and then the outputs.
    KnownArguments shapes_;                  // Their extents and strides.
    size_t numbers_ = 0;                     // How many of `known` the declarations have taken.
};

}  // namespace

KernelPipeline generate_pipeline(const Target& target, const std::vector<Field>& fields,
                                 const KnownArguments& known, const TensorTypes& types,
                                 const std::function<Scheduled()>& define) {
    const auto generator = KernelGenerator::create(GeneratorContext(target), "saltern", "saltern");
    generator->fields = fields;
    generator->known = known;
    generator->types = types;
    generator->define = define;
    Pipeline pipeline = generator->build_pipeline();
    add_prefetches(pipeline, generator->prefetches);
    return {pipeline, generator->arguments};
}

std::string kinds_of(const std::vector<Field>& fields) {
    const auto kind_of = [](const auto* holder) {
        if constexpr (requires { holder->rank; }) {
            return static_cast<char>('0' + holder->rank);
        }
        return 's';
    };
    std::string kinds;
    for (const Field& field : fields) {
        kinds += std::visit(kind_of, field.holder);
    }
    return kinds;
}

}  // namespace saltern::generators
