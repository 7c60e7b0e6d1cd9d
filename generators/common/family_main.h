#pragma once

// Makes a generator program of a `Family`.

#include <algorithm>

#include "generators/common/family.h"
#include "runtime/problem/ranking.h"

namespace saltern::generators {

template <typename Variant>
class FamilyRows final : public ProblemRows {
public:
    using Spec = Variant::Spec;

    explicit FamilyRows(Family<Variant> family) : family_(std::move(family)) {}

    [[nodiscard]] std::vector<RowSource> ready_made(const std::string& pass, const TargetInfo& target) const {
        std::vector<RowSource> rows;
        for (const auto& [name, variant] : pass_named(pass).variants(target)) {
            rows.push_back(row_of(name, pass, {&target, variant}));
        }
        return rows;
    }

    [[nodiscard]] RowSource method_row(const Job& job, const std::string& recipe) const override {
        if (job.constants == Constants::all_but_extents) {
            detail::refuse("only an autoscheduled kernel can take a class of problems");
        }
        const Spec spec = Spec::read(job.problem);
        Variant variant =
            recipe.empty() ? candidates(job, spec).front() : detail::read_recipe<Variant>(recipe);
        if (family_.search_space.migrate != nullptr) {
            family_.search_space.migrate(variant, spec);
        }
        check_feasible(variant, spec, *job.target);
        RowSource row = row_of("fixed", job.pass,
                               {job.target, variant,
                                job.constants == Constants::all ? std::optional(spec) : std::nullopt, spec});
        row.problem = spec.problem.text();
        row.tile_sums = tile_sums(variant, spec, *job.target);
        return row;
    }

    [[nodiscard]] RowSource definition_row(const Job& job) const override {
        const Spec spec = Spec::read(job.problem);
        const bool for_class = job.constants == Constants::all_but_extents;
        return {.name = for_class ? "auto" : "fixed",
                .pass = job.pass,
                .kernels = {definition_source(detail::logical_problem(spec), !for_class,
                                              std::bind_front(family_.definition, spec))},
                .problem = for_class ? "" : spec.problem.text(),
                .like = for_class ? spec.problem.text() : "",
                .definition = spec.problem.name()};
    }

    [[nodiscard]] bool definition_takes(const Job& job, const Problem& other) const override {
        const Spec own = Spec::read(job.problem);
        const Spec wanted = Spec::read(other);
        return job.constants == Constants::all_but_extents ? detail::same_class(own, wanted)
                                                           : own.problem.text() == wanted.problem.text();
    }

    [[nodiscard]] std::vector<std::string> starting_recipes(const Job& job) const override {
        std::vector<std::string> recipes;
        for (const Variant& variant : candidates(job, Spec::read(job.problem))) {
            if (const std::string recipe = detail::recipe_of(variant);
                std::ranges::count(recipes, recipe) == 0) {
                recipes.push_back(recipe);
            }
        }
        return recipes;
    }

    [[nodiscard]] std::vector<detail::Knob> knobs(const Job& job, const RowSource& row) const override {
        auto variant = detail::variant_from<Variant>(row.variant);
        const Knobs turned = family_.search_space.knobs(variant, Spec::read(job.problem), *job.target);
        std::vector<detail::Knob> knobs;
        variant.for_each_knob([&](std::string_view name, const auto& value, const auto& allowed) {
            const bool of_launcher = std::ranges::count(turned.of_launcher, &value) > 0;
            if (of_launcher || std::ranges::count(turned.of_kernels, &value) > 0) {
                knobs.push_back(knob_of(name, value, allowed));
                knobs.back().of_launcher = of_launcher;
            }
        });
        return knobs;
    }

    [[nodiscard]] std::vector<std::string_view> loop_nests(const Job& job,
                                                           const std::string& recipe) const override {
        const char* own = family_.own_loop_nest != nullptr
                              ? family_.own_loop_nest(detail::read_recipe<Variant>(recipe))
                              : nullptr;
        return own != nullptr ? std::vector<std::string_view>{own} : pass_named(job.pass).loop_nests;
    }

private:
    [[nodiscard]] const KernelPass<Variant>& pass_named(const std::string& name) const {
        const auto found = std::ranges::find(family_.passes, name, &KernelPass<Variant>::name);
        if (found == family_.passes.end()) {
            detail::refuse("the family has no pass '", name, "'");
        }
        return *found;
    }

    [[nodiscard]] RowSource row_of(const std::string& name, const std::string& pass,
                                   const Request<Variant>& request) const {
        return {.name = name,
                .pass = pass,
                .kernels = pass_named(pass).kernels(request),
                .recipe = detail::recipe_of(request.variant),
                .variant = detail::knob_values(request.variant)};
    }

    /// The variants that take the problem. The first is the ready-made library's choice.
    [[nodiscard]] std::vector<Variant> candidates(const Job& job, const Spec& spec) const {
        const auto declines = [&](const Variant& variant) {
            return !variant.objection(spec, *job.target).empty();
        };
        std::vector<Variant> variants;
        for (const auto& [name, variant] : pass_named(job.pass).variants(*job.target)) {
            variants.push_back(variant);
        }
        if (std::ranges::all_of(variants, declines)) {
            check_feasible(variants.back(), spec, *job.target);
        }
        detail::rank_by_time(variants, [&](const Variant& variant) {
            return detail::estimate_for(variant, spec, *job.target, job.target->multiprocessors);
        });
        const auto choice = std::ranges::find_if_not(variants, declines);
        std::rotate(variants.begin(), choice, choice + 1);

        // `min_fill` only serves to choose among the ready-made kernels, so a search ignores it.
        if constexpr (requires { &Variant::min_fill; }) {
            std::ranges::for_each(variants, [](Variant& variant) { variant.min_fill = 0; });
        }
        std::erase_if(variants, declines);
        if (family_.search_space.widen != nullptr) {
            family_.search_space.widen(variants, spec, *job.target);
            std::erase_if(variants, declines);
        }
        return variants;
    }

    [[nodiscard]] int tile_sums(const Variant& variant, const Spec& spec, const TargetInfo& target) const {
        const auto count = family_.search_space.tile_sums;
        return count != nullptr ? count(variant, spec, target) : 0;
    }

    /// Throws if the variant declines the problem, or is not worth compiling.
    void check_feasible(const Variant& variant, const Spec& spec, const TargetInfo& target) const {
        if (const std::string objection = variant.objection(spec, target); !objection.empty()) {
            detail::fail(ErrorKind::unsupported, "no kernel for ", target.name, " takes '",
                         spec.problem.text(), "': ", objection);
        }
        if (const int sums = tile_sums(variant, spec, target); sums > 2 * target.registers) {
            detail::refuse("a tile of ", sums, " sums is more than twice the ", target.registers,
                           " registers of ", target.name);
        }
    }

    template <typename Allowed>
    static detail::Knob knob_of(std::string_view name, auto value, const Allowed& allowed) {
        detail::Knob knob{.name = std::string(name), .value = detail::knob_text(value, allowed)};
        if constexpr (std::same_as<Allowed, detail::Limits>) {
            knob.min = allowed.min;
            knob.max = allowed.max;
        } else {
            for (const auto& choice : allowed) {
                knob.choices.emplace_back(choice.name);
            }
        }
        return knob;
    }

    Family<Variant> family_;
};

template <typename Variant>
int run_generator(int argc, char** argv, Family<Variant> family) {
    const FamilyRows<Variant> rows(std::move(family));
    return run_generator(argc, argv, std::bind_front(&FamilyRows<Variant>::ready_made, &rows), &rows);
}

}  // namespace saltern::generators
