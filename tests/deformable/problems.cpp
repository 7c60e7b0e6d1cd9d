#include <numeric>

#include "runtime/problem/text.h"
#include "saltern/dims.h"
#include "tests/support/family_problems.h"

namespace saltern::test {
namespace {

using detail::concat;

std::vector<std::string> edge_problems() {
    std::vector<std::string> problems;
    for (int extent = 1; extent <= 35; ++extent) {
        problems.push_back(
            concat("shape=1x2x1x", extent, " out_channels=2 kernel=1,2 pad_end=0,1 mask=true"));
    }
    for (const int channels :
         {1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, 96, 128, 129}) {
        problems.push_back(concat("shape=1x", channels, "x2x3 out_channels=2 kernel=1,2"));
        problems.push_back(concat("shape=1x2x2x3 out_channels=", channels, " kernel=2,1 bias=true"));
    }
    // These sums are too long for the cache, so they are taken in parts.
    problems.emplace_back("shape=1x1200x3x3 out_channels=2 kernel=3 bias=true");
    problems.emplace_back("shape=1x11000x1x1 out_channels=2 kernel=1 bias=true");
    for (const int pixels : {95, 96, 97, 127, 128, 129, 255, 256, 257}) {
        problems.push_back(concat("shape=1x1x1x", pixels, " out_channels=1 kernel=1 bias=true"));
    }
    return problems;
}

std::string random_problem(std::mt19937& random) {
    const Dice dice{random};
    const int64_t groups = dice.from(0, 1) == 0 ? 1 : dice.from(2, 3);
    const int64_t offset_groups = dice.from(0, 1) == 0 ? 1 : dice.from(2, 3);
    const int64_t channels = std::lcm(groups, offset_groups) * (dice.from(0, 3) == 0 ? 8 : dice.from(1, 3));
    std::string keys =
        concat("shape=", Dims{dice.from(1, 2), channels, dice.from(5, 7), dice.from(5, 10)},
               " out_channels=", groups * dice.from(1, 5), " groups=", groups,
               " offset_groups=", offset_groups, " kernel=", dice.from(1, 3), ",", dice.from(1, 3));
    keys += dice.pick({"", "", " stride=2", " stride=3,1", " dilation=2", " dilation=1,2 stride=2,1"});
    keys += dice.pick(
        {"", " padding=1", " pad_begin=0,2 pad_end=1,0", " auto_pad=same_upper", " auto_pad=same_lower"});
    keys += dice.pick({"", " bias=true"});
    keys += dice.pick({"", " mask=true"});
    keys += dice.pick({"", "", " weights_layout=onednn"});
    keys += dice.pick({"", " layout=nhwc"});
    return keys + dice.pick({"", "", "", " dtype=f16", " dtype=bf16"});
}

std::string extreme_problem(std::mt19937& random) {
    const Dice dice{random};
    const int64_t pad = dice.huge() >> dice.from(0, 12);
    return concat("shape=1x3x4x5 out_channels=2 mask=true kernel=", dice.from(1, 2), " padding=", pad,
                  " stride=", dice.from(0, 1) == 0 ? pad + 1 : dice.huge(),
                  " dilation=", dice.from(0, 1) == 0 ? pad + 1 : dice.huge_or(1));
}

}  // namespace

const FamilyProblems& deformable_problems() {
    static const FamilyProblems problems = {
        .typical = {"shape=2x16x6x9 out_channels=5 kernel=3 padding=1 offset_groups=2 mask=true bias=true",
                    "shape=2x6x7x5 out_channels=4 kernel=2,3 stride=2,1 dilation=1,2 padding=1,2 groups=2 "
                    "offset_groups=3"},
        .small = {"shape=1x4x3x6 out_channels=3 kernel=2 padding=1 offset_groups=2 mask=true bias=true",
                  "shape=1x1x2x2 out_channels=127 kernel=1"},
        .edges = edge_problems(),
        .large = {"shape=3x64x29x23 out_channels=70 kernel=3 padding=1 mask=true bias=true",
                  "shape=1x96x3x400 out_channels=6 kernel=3 padding=1 groups=3 offset_groups=12 layout=nhwc "
                  "dtype=f16",
                  "shape=21x128x4x5 out_channels=8 kernel=3 padding=1 bias=true"},
        .random = random_problem,
        .extreme = extreme_problem,
        .whatever_the_threads = false};
    return problems;
}

}  // namespace saltern::test
