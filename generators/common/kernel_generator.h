#pragma once

// The generator's side of a contract: see runtime/contract/arguments.h.

#include <Halide.h>

#include <functional>
#include <ranges>
#include <variant>

#include "generators/common/epilogue.h"
#include "generators/lowering/dispatch.h"
#include "generators/lowering/module.h"
#include "generators/lowering/prefetch.h"
#include "runtime/contract/arguments.h"
#include "runtime/problem/text.h"
#include "saltern/view.h"

namespace saltern::generators {

// An integer argument is a plain `Expr`. These tell the other kinds from it.
struct RealArgument : Halide::Expr {};
struct FlagArgument : Halide::Expr {};

/// An input tensor. Each dimension starts at zero, and the first is dense unless the
/// kernel clears its stride.
struct InputArgument : Halide::ImageParam {
    int rank = 0;
    bool holds_sums = false;
};

struct SumsArgument : InputArgument {
    SumsArgument() { holds_sums = true; }
};

struct OutputArgument {
    int rank = 0;
};

template <typename Argument, int its_rank>
struct OfRank : Argument {
    OfRank() { this->rank = its_rank; }
};

struct InGenerator {
    using Integer = Halide::Expr;
    template <template <typename Number> class Struct>
    using Integers = Struct<Halide::Expr>;
    using Real = RealArgument;
    using Flag = FlagArgument;
    template <int rank>
    using Input = OfRank<InputArgument, rank>;
    template <int rank>
    using Sums = OfRank<SumsArgument, rank>;
    template <int rank>
    using Output = OfRank<OutputArgument, rank>;
};

inline Epilogue epilogue_of(const ActivationArguments<InGenerator>& activation) {
    return {activation.kind, activation.slope, activation.limit};
}

/// A number of the one problem that a kernel is compiled for.
inline Halide::Expr constant(int64_t value) {
    return static_cast<int>(value);
}

/// One of a kernel's arguments, and the field that is to hold it.
struct Field {
    std::string name;
    std::variant<Halide::Expr*, RealArgument*, FlagArgument*, InputArgument*, OutputArgument*> holder;
};

/// Appends the value, or each member of a struct or an array, in the order that a launcher passes them.
template <typename Value>
void list_fields(Value& value, const std::string& name, std::vector<Field>& fields) {
    if constexpr (std::ranges::range<Value>) {
        for (size_t index = 0; index < value.size(); ++index) {
            list_fields(value[index], detail::concat(name, index), fields);
        }
    } else if constexpr (std::constructible_from<decltype(Field::holder), Value*>) {
        fields.push_back({name, &value});
    } else {
        value.for_each_field([&](std::string_view member_name, auto& member) {
            list_fields(member,
                        detail::concat(name, name.empty() || member_name.empty() ? "" : "_", member_name),
                        fields);
        });
    }
}

struct TensorTypes {
    DataType inputs = DataType::f32;
    DataType outputs = inputs;
};

/// A kernel's scheduled outputs, and the prefetches to add when it is lowered.
struct Scheduled {
    std::vector<Halide::Func> outputs;
    Prefetches prefetches = {};
};

/// Runs a Halide generator that declares the fields as inputs and outputs, fills them in and calls `define`.
/// Unless `known` is empty, the arguments that it gives become constants.
KernelPipeline generate_pipeline(const Halide::Target& target, const std::vector<Field>& fields,
                                 const KnownArguments& known, const TensorTypes& types,
                                 const std::function<Scheduled()>& define);

/// A character for each field: 's' for a scalar, and for a tensor, the digit of its rank.
std::string kinds_of(const std::vector<Field>& fields);

/// A kernel that is yet to be compiled.
struct KernelSource {
    size_t slot;
    std::function<KernelPipeline(const Halide::Target& target, const KnownArguments& known)> generate;
    std::string argument_kinds = {};
    std::string shared_name = {};

    /// Marks a kernel that no knob changes. An object file's kernels of one name are compiled once.
    [[nodiscard]] KernelSource shared_as(const std::string& name) const {
        return {slot, generate, argument_kinds, name};
    }
};

/// `define` takes `context` and the slot's arguments, and returns the algorithm with its schedule.
template <template <typename Side> class Arguments, typename Context>
KernelSource kernel_source(KernelSlot<Arguments> slot,
                           Scheduled (*define)(const Context& context, Arguments<InGenerator>& arguments),
                           const std::type_identity_t<Context>& context, const TensorTypes& types = {}) {
    const auto fields_of = [](Arguments<InGenerator>& arguments) {
        std::vector<Field> fields;
        list_fields(arguments, "", fields);
        return fields;
    };
    const auto generate = [=](const Halide::Target& target, const KnownArguments& known) {
        Arguments<InGenerator> arguments;
        return generate_pipeline(target, fields_of(arguments), known, types,
                                 [&] { return define(context, arguments); });
    };
    Arguments<InGenerator> unfilled;
    return {slot.index, generate, kinds_of(fields_of(unfilled))};
}

}  // namespace saltern::generators
