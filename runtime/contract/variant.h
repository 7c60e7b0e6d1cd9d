#pragma once

// A variant is a struct of typed values for a schedule's knobs. Each family has one, with these members:
//
//     using Spec = ...;                                    The family's validated problem.
//     void for_each_knob(auto visit);                      Declares each knob once, the method first.
//     std::string objection(Spec, TargetInfo) const;       Why it declines the problem, or nothing.
//     std::string describe() const;                        Which problems it takes, in a line.
//     std::optional<double> microseconds(Spec, int multiprocessors) const;   Optional: a GPU's time.
//
// A knob is visited as `(name, value, Limits)` if it is a number, and as `(name, value, names)` if it is a
// choice. Everything else follows from that here.

#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "runtime/problem/key_reader.h"
#include "runtime/problem/targets.h"

namespace saltern::detail {

struct Limits {
    int min;
    int max;
};

/// One of the ready-made library's implementations.
template <typename Variant>
struct NamedVariant {
    std::string name;
    Variant variant;
};

/// The variant's time on a GPU, if it takes the problem and has a model of that.
template <typename Variant>
std::optional<double> estimate_for(const Variant& variant, const typename Variant::Spec& spec,
                                   const TargetInfo& target, int multiprocessors) {
    if constexpr (requires { &Variant::microseconds; }) {
        if (target.backend != Backend::cpu && variant.objection(spec, target).empty()) {
            return variant.microseconds(spec, multiprocessors);
        }
    }
    return std::nullopt;
}

/// Returns the knobs' values as `Implementation::variant` holds them.
template <typename Variant>
std::vector<int> knob_values(Variant variant) {
    std::vector<int> values;
    variant.for_each_knob([&](std::string_view /*name*/, auto value, const auto& /*allowed*/) {
        values.push_back(static_cast<int>(value));
    });
    return values;
}

template <typename Variant>
Variant variant_from(std::span<const int> values) {
    Variant variant;
    auto next = values.begin();
    variant.for_each_knob(
        [&]<typename Value>(std::string_view /*name*/, Value& value, const auto& /*allowed*/) {
            value = static_cast<Value>(*next++);
        });
    return variant;
}

template <typename Allowed>
std::string knob_text(auto value, const Allowed& allowed) {
    if constexpr (std::same_as<Allowed, Limits>) {
        return concat(value);
    } else {
        return std::string(name_in(allowed, value));
    }
}

/// A recipe is a variant as text: its method, and then each knob that is not at its default.
template <typename Variant>
std::string recipe_of(Variant variant) {
    const std::vector<int> defaults = knob_values(Variant());
    auto fallback = defaults.begin();
    std::string recipe;
    variant.for_each_knob([&](std::string_view name, auto value, const auto& allowed) {
        const std::string text = knob_text(value, allowed);
        const bool is_default = static_cast<int>(value) == *fallback++;
        if (recipe.empty()) {
            recipe = text;
        } else if (!is_default) {
            recipe += concat(" ", name, "=", text);
        }
    });
    return recipe;
}

/// Refuses an unknown knob, and a value that a knob does not allow.
template <typename Variant>
Variant read_recipe(std::string_view recipe) {
    Problem settings = Problem::parse(recipe);
    settings.set("method", settings.name());
    KeyReader keys(settings);
    Variant variant;
    variant.for_each_knob([&]<typename Allowed>(std::string_view name, auto& value, const Allowed& allowed) {
        if constexpr (std::same_as<Allowed, Limits>) {
            value = static_cast<int>(keys.integer({name, value, allowed.min, allowed.max}));
        } else {
            value = keys.choice(name, allowed, value);
        }
    });
    std::ignore = keys.finish();
    return variant;
}

}  // namespace saltern::detail
