#pragma once

// Makes a family's operators from its contract and its launchers.

#include "runtime/contract/description.h"
#include "runtime/contract/variant.h"
#include "runtime/core/definition_launcher.h"
#include "runtime/core/engine.h"

namespace saltern::detail {

/// Everything that a method's launcher is constructed from.
template <typename Variant>
struct Setup {
    Variant::Spec spec;
    Variant variant;
    Implementation row;
    const TargetInfo* target;
    int threads;
    int multiprocessors;  ///< Only a GPU has these.

    [[nodiscard]] bool on_cpu() const { return target->backend == Backend::cpu; }
};

template <typename Variant>
using MakeLauncher = std::unique_ptr<const Launcher> (*)(const Setup<Variant>& setup);

/// Serves as the `MakeLauncher` of a family that has a single launcher class.
template <typename Derived, typename Variant>
std::unique_ptr<const Launcher> launcher_of_class(const Setup<Variant>& setup) {
    return std::make_unique<Derived>(setup);
}

template <typename Variant, MakeLauncher<Variant> make_launcher>
class FamilyOperation final : public Operation {
public:
    using Spec = Variant::Spec;

    explicit FamilyOperation(const Problem& problem)
        : spec_(Spec::read(problem)), signature_(make_signature(spec_)) {}

    [[nodiscard]] const Signature& signature() const override { return signature_; }

    [[nodiscard]] std::string objection(const Implementation& row) const override {
        if (row.definition.empty()) {
            return variant_from<Variant>(row.variant).objection(spec_, find_target(row.target));
        }
        const bool takes = row.like.empty() || same_class(Spec::read(Problem::parse(row.like)), spec_);
        return takes ? "" : concat("the kernel takes only other sizes of '", row.like, "'");
    }

    [[nodiscard]] std::optional<double> microseconds(const Implementation& row,
                                                     const Engine& engine) const override {
        // A row that was made for one problem was put first on purpose.
        if (!row.definition.empty() || !row.problem.empty()) {
            return std::nullopt;
        }
        return estimate_for(variant_from<Variant>(row.variant), spec_, find_target(row.target),
                            engine.processors());
    }

    [[nodiscard]] std::unique_ptr<const Launcher> launcher(const Implementation& row,
                                                           Engine& engine) const override {
        if (!row.definition.empty()) {
            return definition_launcher(logical_problem(spec_), row, engine);
        }
        return make_launcher({spec_, variant_from<Variant>(row.variant), row, &find_target(row.target),
                              engine.options().threads, engine.processors()});
    }

private:
    Spec spec_;
    Signature signature_;
};

/// What a family's operators have in common.
template <typename Variant, MakeLauncher<Variant> make_launcher>
struct OperatorFamily {
    std::string_view name;
    decltype(Operator::complete) complete;

    [[nodiscard]] constexpr Operator member(std::string_view operator_name, std::string_view pass,
                                            std::string_view summary) const {
        return {
            .name = operator_name,
            .family = name,
            .pass = pass,
            .summary = summary,
            .complete = complete,
            .resolve = [](const Problem& problem) -> std::unique_ptr<const Operation> {
                return std::make_unique<FamilyOperation<Variant, make_launcher>>(problem);
            },
            .describe = [](std::span<const int> values) { return variant_from<Variant>(values).describe(); },
            .read_recipe = [](std::string_view recipe) { return knob_values(read_recipe<Variant>(recipe)); }};
    }
};

}  // namespace saltern::detail
