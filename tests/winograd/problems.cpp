#include "runtime/convolution/winograd/front.h"
#include "runtime/problem/text.h"
#include "tests/support/family_problems.h"

namespace saltern::test {
namespace {

using detail::concat;

// Each is a whole layer, which `adapt` turns into a stage.

std::vector<std::string> typical_problems() {
    return {"shape=2x19x7x10 out_channels=70 padding=same tile=2 bias=true",
            "shape=1x33x9x14 out_channels=17 padding_total=1,4 tile=4",
            "shape=3x3x13x8 out_channels=5 padding=0,2 tile=6 bias=true",
            "shape=1x3x5x6 out_channels=20 padding=1 bias=true", "shape=1x70x6x9 out_channels=2 padding=1"};
}

std::vector<std::string> edge_problems() {
    std::vector<std::string> problems;
    const auto add = [&](const auto&... keys) {
        problems.push_back(concat(keys..., " layout=nhwc tile=", 2 + problems.size() % 3 * 2));
    };
    for (int channels = 1; channels <= 66; ++channels) {
        add("shape=1x", channels, "x3x4 out_channels=2 padding=1");
        add("shape=1x2x3x4 out_channels=", channels, " padding=1");
    }
    for (int extent = 1; extent <= 13; ++extent) {
        for (int tile = 0; tile < 3; ++tile) {
            add("shape=1x2x", extent, "x", 14 - extent, " out_channels=3 padding=1");
        }
    }
    for (int tiles = 1; tiles <= 66; ++tiles) {
        add("shape=", tiles, "x2x1x1 out_channels=3 padding=1");
    }
    return problems;
}

std::vector<std::string> large_problems() {
    return {"shape=3x24x50x61 out_channels=40 padding=1 tile=4 bias=true",
            "shape=1x40x70x90 out_channels=18 padding=1 tile=6 layout=nhwc",
            "shape=2x200x9x11 out_channels=150 tile=2 dtype=bf16"};
}

std::string random_problem(std::mt19937& random) {
    const Dice dice{random};
    const Dims totals = {dice.from(0, 5), dice.from(0, 9) == 0 ? 21 : dice.from(0, 5)};
    const Dims shape = {dice.from(1, 3), dice.from(1, 35), dice.from(std::max<int64_t>(3 - totals[0], 1), 14),
                        dice.from(std::max<int64_t>(3 - totals[1], 1), 14)};
    std::string keys = concat("shape=", shape, " padding_total=", totals, " out_channels=", dice.from(1, 35));
    keys += dice.pick({"", " tile=2", " tile=4", " tile=6"});
    keys += dice.pick({"", " bias=true"});
    keys += dice.pick({"", " layout=nhwc"});
    return keys + dice.pick({"", "", "", " dtype=f16", " dtype=bf16"});
}

/// Every key enters a tensor's size, so only padding can be far past the image.
std::string extreme_problem(std::mt19937& random) {
    const Dice dice{random};
    const int64_t total = dice.from(200, 600);
    return concat("shape=1x2x3x3 out_channels=2 padding_total=",
                  dice.from(0, 1) == 0 ? Dims{total, 0} : Dims{0, total});
}

Problem as_stage(const Problem& layer) {
    Problem whole("winograd_convolution");
    for (const auto& [key, value] : layer.settings()) {
        whole.set(key, value);
    }
    return convolution::winograd::stage_problem(layer.name(), convolution::Spec::read(whole));
}

}  // namespace

const FamilyProblems& winograd_problems() {
    static const FamilyProblems problems = {
        .typical = typical_problems(),
        .small = {"shape=1x33x3x5 out_channels=2 padding=1 tile=2 bias=true",
                  "shape=1x2x3x5 out_channels=2 padding=1 tile=4",
                  "shape=1x2x3x5 out_channels=2 padding=1 tile=6"},
        .edges = edge_problems(),
        .large = large_problems(),
        .random = random_problem,
        .extreme = extreme_problem,
        .whatever_the_threads = true,
        .adapt = as_stage,
        .example = "shape=1x64x56x56 out_channels=128 padding=1 tile=4"};
    return problems;
}

}  // namespace saltern::test
