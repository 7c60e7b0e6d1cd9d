#include "runtime/problem/text.h"
#include "saltern/dims.h"
#include "tests/support/family_problems.h"

namespace saltern::test {
namespace {

using detail::concat;

std::vector<std::string> edge_problems() {
    std::vector<std::string> problems;
    for (int width = 1; width <= 50; ++width) {
        problems.push_back(concat("shape=1x2x", width, " kernel=3 padding=1"));
        problems.push_back(concat("shape=1x1x3x", width, " kernel=3,2 pad_begin=1 stride=1,", 1 + width % 2));
    }
    for (int height = 1; height <= 10; ++height) {
        problems.push_back(concat("shape=1x1x2x", height, "x5 kernel=2 pad_end=1"));
    }
    return problems;
}

std::string random_problem(std::mt19937& random) {
    const Dice dice{random};
    Dims shape = {dice.from(1, 2), dice.from(1, 3)};
    Dims kernel, stride, dilation, before, after, begin, count;
    for (int64_t axis = dice.from(1, 3); axis > 0; --axis) {
        kernel.push_back(dice.from(1, 4));
        stride.push_back(std::max<int64_t>(dice.from(-1, 4), 1));
        dilation.push_back(std::max<int64_t>(dice.from(-2, 4), 1));
        before.push_back(dice.from(0, 3));
        after.push_back(dice.from(0, 3));
        const int index = kernel.rank() - 1;
        const int64_t surplus = (kernel[index] - 1) * dilation[index] - before[index] - after[index];
        shape.push_back(std::max<int64_t>(surplus, 0) + dice.from(1, axis == 1 ? 24 : 5));
        const int64_t outputs = (shape[2 + index] - surplus - 1) / stride[index] + 1;
        begin.push_back(dice.from(0, outputs - 1));
        count.push_back(dice.from(1, outputs - begin[index]));
    }
    std::string keys = concat("shape=", shape, " kernel=", kernel, " stride=", stride, " dilation=", dilation,
                              " pad_begin=", before, " pad_end=", after);
    keys += dice.from(0, 2) == 0 ? concat(" output_begin=", begin, " output_count=", count) : "";
    keys += dice.pick({"", " accumulate=true"});
    keys += dice.pick({"", " average=true"});
    return keys + dice.pick({"", " layout=nhwc"});
}

std::string extreme_problem(std::mt19937& random) {
    const Dice dice{random};
    Dims shape = {1, dice.from(1, 2)};
    Dims kernel, stride, dilation, before, after, begin, count;
    for (int64_t axis = dice.from(1, 3); axis > 0; --axis) {
        const int index = kernel.rank();
        shape.push_back(dice.from(1, axis == 1 ? 300 : 5));
        kernel.push_back(dice.from(1, 3));
        stride.push_back(dice.huge_or(dice.from(1, dice.from(0, 1) == 0 ? 2 : 255)));
        dilation.push_back(std::max<int64_t>(dice.huge_or(1) / std::max<int64_t>(kernel[index] - 1, 1), 1));
        // Some tap of some output lands on the volume, or the padding is anything.
        const int64_t landing =
            dice.from(0, kernel[index] - 1) * dilation[index] + dice.from(0, 1) * stride[index];
        before.push_back(dice.huge_or(landing));
        const int64_t span = (kernel[index] - 1) * dilation[index] + 1;
        const int64_t room = std::max<int64_t>(INT32_MAX - before[index] - shape[2 + index], 0);
        after.push_back(std::max(span - before[index], std::min(dice.huge_or(0), room)));
        const int64_t outputs = (shape[2 + index] + before[index] + after[index] - span) / stride[index] + 1;
        const int64_t near_volume =
            std::clamp<int64_t>((before[index] - landing) / stride[index] - 1, 0, outputs - 1);
        begin.push_back(dice.from(0, 2) == 0 ? dice.from(0, 1) * std::max<int64_t>(outputs - 3, 0)
                                             : near_volume);
        count.push_back(std::min(outputs - begin[index], dice.from(1, axis == 1 ? 40 : 4)));
    }
    std::string keys =
        concat("shape=", shape, " kernel=", kernel, " stride=", stride, " dilation=", dilation,
               " pad_begin=", before, " pad_end=", after, " output_begin=", begin, " output_count=", count);
    keys += dice.pick({"", " average=true"});
    return keys + dice.pick({"", " layout=nhwc"});
}

/// Only col2vol adds and averages.
Problem for_either(const Problem& keys) {
    Problem problem(keys.name());
    for (const auto& [key, value] : keys.settings()) {
        if (keys.name() == "col2vol" || (key != "accumulate" && key != "average")) {
            problem.set(key, value);
        }
    }
    return problem;
}

}  // namespace

const FamilyProblems& vol2col_problems() {
    static const FamilyProblems problems = {
        {"shape=2x3x4x5x19 kernel=3,2,4 padding=1,0,2",
         "shape=1x2x7x9x11 kernel=2,3,4 stride=3,2,2 dilation=2,1,3 pad_end=1 average=true",
         "shape=2x2x101 kernel=5 accumulate=true"},
        {"shape=1x2x3x35 kernel=2 stride=2,1 padding=1"},
        edge_problems(),
        {"shape=2x30x6x20x22 kernel=3 padding=1",
         "shape=1x2x50x60x70 kernel=8 stride=4 layout=nhwc average=true accumulate=true",
         "shape=1x3x300x400 kernel=3 dilation=2"},
        random_problem,
        extreme_problem,
        true,
        for_either,
        "shape=1x256x4x14x14 kernel=3 padding=1"};
    return problems;
}

}  // namespace saltern::test
