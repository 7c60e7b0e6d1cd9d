#include "runtime/problem/text.h"
#include "saltern/dims.h"
#include "tests/support/family_problems.h"

namespace saltern::test {
namespace {

using detail::concat;

std::vector<std::string> edge_problems() {
    std::vector<std::string> problems;
    for (int extent = 1; extent <= 35; ++extent) {
        problems.push_back(concat("shape=1x2x1x", extent, " b_size=3,", extent, " radius=2 levels=2"));
    }
    for (int extent = 1; extent <= 9; ++extent) {
        problems.push_back(concat("shape=1x2x", extent, "x2 radius=2 levels=2"));
    }
    for (const int channels : {1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 32, 33, 63, 64, 65, 128}) {
        problems.push_back(concat("shape=1x", channels, "x2x3 radius=", channels % 3, " levels=2"));
    }
    for (int radius = 0; radius <= 6; ++radius) {
        problems.push_back(concat("shape=1x2x2x13 radius=", radius, " levels=1"));
        problems.push_back(concat("shape=1x2x2x13 radius=", radius, " levels=5 axes=1"));
    }
    return problems;
}

std::string random_problem(std::mt19937& random) {
    const Dice dice{random};
    const Dims shape = {dice.from(1, 2), dice.from(0, 4) == 0 ? dice.from(8, 20) : dice.from(1, 4),
                        dice.from(1, 6), dice.from(1, 12)};
    std::string keys = concat("shape=", shape, " radius=", dice.from(0, 3), " levels=", dice.from(1, 3));
    const bool stereo = dice.from(0, 2) == 0;
    keys += stereo ? " axes=1" : "";
    keys += dice.from(0, 1) == 0
                ? concat(" b_size=", stereo ? shape[2] : dice.from(1, 12), ",", dice.from(1, 14))
                : "";
    keys += dice.pick({"", " layout=nhwc"});
    return keys + dice.pick({"", "", "", " dtype=f16", " dtype=bf16"});
}

std::string extreme_problem(std::mt19937& random) {
    const Dice dice{random};
    return concat("shape=1x2x2x3 ",
                  dice.pick({"radius=255 levels=3 axes=1", "radius=20 levels=1", "radius=1 levels=16"}),
                  " b_size=2,", dice.from(1, 40));
}

}  // namespace

const FamilyProblems& lookup_problems() {
    static const FamilyProblems problems = {
        .typical = {"shape=2x5x9x11 radius=2 levels=3",
                    "shape=2x17x3x10 b_size=3,13 radius=1 levels=2 axes=1"},
        .small = {"shape=1x3x3x5 b_size=4,6 radius=2 levels=2", "shape=1x3x2x5 radius=1 levels=2 axes=1"},
        .edges = edge_problems(),
        .large = {"shape=2x40x38x70 radius=2", "shape=1x128x19x37 layout=nhwc dtype=f16",
                  "shape=2x72x11x300 axes=1"},
        .random = random_problem,
        .extreme = extreme_problem,
        .whatever_the_threads = false};
    return problems;
}

}  // namespace saltern::test
