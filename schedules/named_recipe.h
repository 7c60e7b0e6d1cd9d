#pragma once

#include <string>
#include <string_view>

namespace saltern::schedules {

/// A row of the ready-made library.
struct NamedRecipe {
    std::string_view name;
    std::string_view recipe;

    /// Without its preference for full tiles, which is for choosing among the ready-made kernels.
    [[nodiscard]] std::string unconditional() const {
        return std::string(recipe.substr(0, recipe.find(" min_fill=")));
    }
};

}  // namespace saltern::schedules
