#pragma once

// What a family of operators gives to the main program of its generators.

#include <optional>

#include "generators/common/definition.h"
#include "generators/common/driver.h"
#include "runtime/contract/variant.h"

namespace saltern::generators {

using detail::NamedVariant;

/// Which kernels to make.
template <typename Variant>
struct Request {
    const TargetInfo* target;
    Variant variant;
    /// The one problem that they are for, whose numbers they may compile in. The ready-made library has none.
    std::optional<typename Variant::Spec> problem = {};
    /// The same, even if its numbers are to stay variables. Kernels that it cannot use may be left out.
    std::optional<typename Variant::Spec> only_for = problem;
};

/// What a kernel that comes in widths is made from.
template <typename Variant>
struct TypedRequest : Request<Variant> {
    DataType type;  ///< Either 16-bit type stands for both.
};

/// The kernel in each width that the row needs. Its outputs have that type too, unless it `gives_sums`.
template <template <typename Side> class Arguments, typename Variant>
std::vector<KernelSource> in_widths(KernelWidths<Arguments> widths,
                                    Scheduled (*define)(const TypedRequest<Variant>&,
                                                        Arguments<InGenerator>&),
                                    const Request<Variant>& request, bool gives_sums = false) {
    std::vector<KernelSource> kernels;
    for (const DataType type :
         request.only_for ? std::vector{request.only_for->type} : std::vector{DataType::f32, DataType::f16}) {
        kernels.push_back(kernel_source(widths.slot(type, request.only_for.has_value()), define,
                                        {request, type}, {type, gives_sums ? DataType::f32 : type}));
    }
    return kernels;
}

/// The kernels that serve one or more of the family's operators.
template <typename Variant>
struct KernelPass {
    std::string_view name;
    /// Returns the target's variants, in order of preference.
    std::function<std::vector<NamedVariant<Variant>>(const TargetInfo& target)> variants;
    /// Returns the kernels in the order of the contract's slots.
    std::function<std::vector<KernelSource>(const Request<Variant>& request)> kernels;
    /// The files in schedules/cpu and schedules/gpu that hold its main loop nests, if not the family's own.
    std::vector<std::string_view> loop_nests = {};
};

/// The addresses of those of a variant's members that are worth varying.
struct Knobs {
    std::vector<const void*> of_kernels;
    std::vector<const void*> of_launcher = {};  ///< These only change how the kernels are called.
};

/// How `saltern try` and `saltern tune` may vary a family's variants for one problem.
template <typename Variant>
struct SearchSpace {
    using Spec = Variant::Spec;

    Knobs (*knobs)(const Variant& variant, const Spec& spec, const TargetInfo& target);
    /// Changes, or adds to, the ready-made variants that take the problem. The first must keep its place.
    void (*widen)(std::vector<Variant>& variants, const Spec& spec, const TargetInfo& target) = nullptr;
    /// How many registers the sums of a tile fill. A search leaves out tiles that fill them all.
    int (*tile_sums)(const Variant& variant, const Spec& spec, const TargetInfo& target) = nullptr;
    /// Brings a variant from an earlier release's tuning record up to date.
    void (*migrate)(Variant& variant, const Spec& spec) = nullptr;
};

template <typename Variant>
struct Family {
    std::vector<KernelPass<Variant>> passes;
    Definition (*definition)(const typename Variant::Spec& spec, const Operands& operands);
    SearchSpace<Variant> search_space;
    /// The file in schedules/gpu that a variant's method has to itself, or null if the pass's files serve it.
    const char* (*own_loop_nest)(const Variant& variant) = nullptr;
};

}  // namespace saltern::generators
