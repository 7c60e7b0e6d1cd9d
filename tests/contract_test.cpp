// What a contract holds a launcher to, and how a variant becomes text and comes back.

#include "runtime/convolution/contract.h"
#include "runtime/core/kernel_call.h"
#include "runtime/probe/contract.h"
#include "tests/support/support.h"

namespace saltern::test {
namespace {

template <typename Arguments, typename Rounds = int, typename Factor = float, typename Out = View>
constexpr bool takes_all = requires(Rounds rounds, Factor factor, ConstView in, Out out) {
    Arguments{.rounds = rounds, .factor = factor, .term = factor, .in = in, .out = out};
};

template <typename Arguments>
constexpr bool takes_one_too_few =
    requires(ConstView in, View out) { Arguments{.rounds = 1, .factor = 1.0F, .in = in, .out = out}; };

using ProbeArguments = probe::Arguments<detail::OnHost>;

// Names in another order than the struct's are an error of the language itself.
static_assert(takes_all<ProbeArguments>);
static_assert(!takes_one_too_few<ProbeArguments>, "an argument is missing");
static_assert(!takes_all<ProbeArguments, float, int>, "an integer and a real are swapped");
static_assert(!takes_all<ProbeArguments, bool>, "a flag stands for an integer");
static_assert(!takes_all<ProbeArguments, int, float, ConstView>, "an input stands for the output");

TEST(Recipes, EachRowsIsItsVariant) {
    for (const auto& [op, implementations] : all_operators()) {
        for (const Implementation& row : implementations()) {
            if (row.definition.empty()) {
                EXPECT_THAT(op->read_recipe(row.recipe), testing::ElementsAreArray(row.variant)) << row.name;
            }
        }
    }
}

TEST(Recipes, HaveOneSpellingAndRefuseByName) {
    const auto read = detail::read_recipe<convolution::Variant>;
    const convolution::Variant variant = read("Product form=folded tile_m=6 tile_n=1");
    EXPECT_EQ(variant.form, convolution::Form::folded);
    EXPECT_EQ(variant.pixels, 6);
    EXPECT_EQ(detail::recipe_of(variant), "product tile_m=6 form=folded");
    for (const char* setting : {"tile_m=17", "form=other", "unroll=2"}) {
        EXPECT_THAT([&] { read(std::string("product ") + setting); }, Fails(ErrorKind::invalid, setting));
    }
}

}  // namespace
}  // namespace saltern::test
