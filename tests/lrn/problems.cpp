#include "runtime/problem/text.h"
#include "saltern/dims.h"
#include "tests/support/family_problems.h"

namespace saltern::test {
namespace {

using detail::concat;

/// In each arrangement that has kernels of its own. With this alpha, a window's sum matters as much as k.
std::vector<std::string> in_every_class(const std::vector<std::string>& shapes) {
    std::vector<std::string> problems;
    for (const std::string& shape : shapes) {
        for (const char* more :
             {"size=5", "size=4 layout=nhwc", "size=7 layout=nchw16c beta=0.6", "size=3 layout=nchw8c",
              "size=3 region=within", "size=2 region=within layout=nhwc"}) {
            problems.push_back(concat("shape=", shape, " alpha=3 ", more));
        }
    }
    return problems;
}

std::vector<std::string> edge_problems() {
    std::vector<std::string> shapes;
    for (int extent = 1; extent <= 35; ++extent) {
        shapes.push_back(concat("1x", extent, "x2x3"));
        shapes.push_back(concat("1x3x1x", extent));
    }
    for (int extent = 1; extent <= 9; ++extent) {
        shapes.push_back(concat("1x2x", extent, "x2"));
    }
    return in_every_class(shapes);
}

std::string random_problem(std::mt19937& random) {
    const Dice dice{random};
    Dims shape = {dice.from(1, 3), dice.from(0, 3) == 0 ? 16 : dice.from(1, 36)};
    for (int64_t axis = dice.from(1, 3); axis > 0; --axis) {
        shape.push_back(dice.from(1, axis == 1 ? 18 : 4));
    }
    const bool within = dice.from(0, 2) == 0;
    std::string keys = concat("shape=", shape, within ? " region=within" : "", " size=",
                              dice.from(1, within                 ? 4
                                           : dice.from(0, 3) == 0 ? 45
                                                                  : 8));
    keys += dice.pick({"", " alpha=0", " alpha=2", " alpha=2", " alpha=300"});
    keys += dice.pick({"", "", " beta=0.5", " beta=-0.3", " beta=1.7"});
    keys += dice.pick({"", " k=2", " k=0.01"});
    keys += dice.pick({"", " even_window=torch", " even_window=onednn"});
    keys += dice.pick({"", "", " workspace=true"});
    keys += dice.pick({"", " layout=nhwc", " layout=nchw8c", " layout=nchw16c"});
    return keys + dice.pick({"", "", "", " dtype=f16", " dtype=bf16"});
}

std::string extreme_problem(std::mt19937& random) {
    const Dice dice{random};
    Problem problem = Problem::parse("lrn " + random_problem(random));
    problem.set("size", concat(dice.huge())).set("alpha", dice.pick({"1e-9", "1", "1e9"}));
    problem.set("k", dice.pick({"1e-6", "1", "1e6"}))
        .set("beta", dice.pick({"0.75", "0.25", "0"}))
        .set("dtype", "f32");
    problem.set("shape",
                dice.pick({"1x3x9", "1x16x3x5", "2x18x2", "2x2x2x3x4"}));  // Each window holds whole axes.
    return problem.text().substr(problem.name().size() + 1);
}

}  // namespace

const FamilyProblems& lrn_problems() {
    std::vector<std::string> large = in_every_class({"2x70x37x41"});
    large.emplace_back("shape=3x300x20x19 size=5 alpha=3 layout=nhwc dtype=f16");
    static const FamilyProblems problems = {.typical = in_every_class({"2x19x5x18"}),
                                            .small = in_every_class({"1x17x2x3"}),
                                            .edges = edge_problems(),
                                            .large = large,
                                            .random = random_problem,
                                            .extreme = extreme_problem,
                                            .whatever_the_threads = false,
                                            .classes = 6,
                                            .layouts_are_classes = true};
    return problems;
}

}  // namespace saltern::test
