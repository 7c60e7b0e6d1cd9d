#include <algorithm>
#include <array>

#include "runtime/problem/text.h"
#include "saltern/dims.h"
#include "tests/support/family_problems.h"

namespace saltern::test {
namespace {

using detail::concat;

struct Extents {
    int batch = 1;
    int channels = 3;
    int height = 4;
    int width = 6;
    int count_y = 2;
    int count_x = 5;
};

struct Kind {
    int stride;
    const char* keys;
};

constexpr auto kinds =
    std::to_array<Kind>({{1, ""}, {2, "step=2"}, {1, "window=2,3"}, {1, "window=3,2 is_multiply=false"}});

std::string keys_of(const Extents& extents, const Kind& kind) {
    const auto& [batch, channels, height, width, count_y, count_x] = extents;
    return concat("convention=general shape=",
                  Dims{batch, channels, int64_t{height} * kind.stride, int64_t{width} * kind.stride},
                  " output=", height, ",", width, " count=", count_y, ",", count_x, " first=", -count_y / 2,
                  ",", -count_x / 2, " stride=", kind.stride, " scale=0.25 ", kind.keys);
}

std::vector<std::string> each_kind(const Extents& extents) {
    std::vector<std::string> problems;
    problems.reserve(kinds.size());
    for (const Kind& kind : kinds) {
        problems.push_back(keys_of(extents, kind));
    }
    return problems;
}

std::vector<std::string> typical_problems() {
    return each_kind({.batch = 2, .channels = 5, .height = 7, .width = 19, .count_y = 3, .count_x = 4});
}

std::vector<std::string> small_problems() {
    return each_kind({.channels = 13, .height = 3, .width = 9, .count_y = 2, .count_x = 3});
}

std::vector<std::string> edge_problems() {
    std::vector<std::string> problems;
    const auto vary = [&](int Extents::* axis, std::initializer_list<int> values) {
        for (const int value : values) {
            Extents extents;
            extents.*axis = value;
            std::ranges::move(each_kind(extents), std::back_inserter(problems));
        }
    };
    vary(&Extents::width, {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129});
    vary(&Extents::height, {1, 2, 3, 5, 6, 7, 8, 9, 17, 33});
    vary(&Extents::channels, {1, 2, 4, 5, 7, 8, 9, 16, 17, 33, 65});
    vary(&Extents::count_y, {1, 3, 4, 5, 6, 9, 10, 46});
    vary(&Extents::count_x, {1, 2, 3, 4, 6, 7, 8, 9, 10, 17, 19});
    return problems;
}

std::string random_problem(std::mt19937& random) {
    const auto from = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
    const auto pick = [&](std::initializer_list<const char*> choices) {
        return choices.begin()[random() % choices.size()];
    };
    std::string keys = "convention=general";
    const auto per_axis = [&](const char* key, int low, int high) {
        keys += concat(" ", key, "=", from(low, high));
        keys += concat(",", from(low, high));
    };

    const int groups = from(1, 3);
    keys += concat(" groups=", groups,
                   " shape=", Dims{from(1, 2), int64_t{groups} * from(1, 5), from(1, 12), from(1, 40)});
    keys += concat(" output=", Dims{from(1, 9), from(1, 36)});
    per_axis("origin", -4, 2);
    per_axis("first", -5, 2);
    per_axis("count", 1, 6);
    keys += pick({"", " step=2", " step=-1", " step=3,-2", " step=-2,5"});
    keys += pick({"", "", " stride=2", " stride=2,1", " stride=3,4"});
    if (from(0, 1) == 1) {
        per_axis("window", 1, 4);
        per_axis("dilation", 1, 3);
    }
    keys += pick({"", " scale=-0.3"});
    keys += pick({"", "", " is_multiply=false"});
    keys += pick({"", "", " layout=nhwc"});
    keys += pick({"", "", " dtype=f16", " dtype=bf16"});
    return keys;
}

std::string extreme_problem(std::mt19937& random) {
    const Dice dice{random};
    Dims output, window, dilation, stride, origin, first, count, step;
    // Most kernels take only small strides and steps, and some no window.
    const bool sparse = dice.from(0, 2) == 0;
    const bool windowed = dice.from(0, 1) == 0;
    const int64_t usual_stride = dice.from(1, 2);
    for (int axis = 0; axis < 2; ++axis) {
        const auto spacing = [&](int64_t usual) { return sparse ? dice.huge_or(usual) : usual; };
        output.push_back(dice.from(1, axis == 0 || sparse ? 3 : 70));
        window.push_back(windowed ? dice.huge_or(dice.from(1, 3)) : 1);
        count.push_back(dice.from(1, 3));
        dilation.push_back(window[axis] > 3 ? dice.from(1, 2) : spacing(1));
        stride.push_back(spacing(usual_stride));
        step.push_back(spacing(usual_stride) * (dice.from(0, 1) == 0 ? 1 : -1));
        // Some tap of some output and some displacement land on the images, or they start anywhere.
        const auto anywhere_or = [&](int64_t landing) {
            return dice.from(0, 3) == 0 ? dice.huge() * dice.from(-1, 1) : landing;
        };
        origin.push_back(anywhere_or(-dice.from(0, window[axis] - 1) * dilation[axis] -
                                     dice.from(0, std::min<int64_t>(output[axis] - 1, 2)) * stride[axis]));
        // A huge window between two images that are far apart would really be summed.
        step[axis] = window[axis] > 3 ? usual_stride : step[axis];
        const int64_t landing = -dice.from(0, count[axis] - 1) * step[axis];
        first.push_back(window[axis] > 3 ? landing : anywhere_or(landing));
    }
    std::string keys =
        concat("convention=general shape=", Dims{1, dice.from(1, 3), dice.from(1, 5), dice.from(1, 9)},
               " output=", output, " window=", window, " dilation=", dilation, " stride=", stride,
               " origin=", origin, " first=", first, " count=", count, " step=", step);
    return keys + dice.pick({"", " is_multiply=false"});
}

std::vector<std::string> large_problems() {
    return {"shape=1x70x23x150 max_displacement=4 pad_size=4",
            "shape=1x9x30x90 max_displacement=6 stride1=2 stride2=2 pad_size=6",
            "shape=1x2x6x40 convention=sampler patch_size=47,45 dtype=bf16",
            "shape=2x9x300x4 kernel_size=3 max_displacement=2 pad_size=2",
            "shape=1x4x70x200 convention=stereo disparities=9 kernel_size=5 groups=2",
            "shape=1x3x70x200 convention=stereo disparities=9 kernel_size=3 is_multiply=false"};
}

}  // namespace

const FamilyProblems& correlation_problems() {
    static const FamilyProblems problems = {.typical = typical_problems(),
                                            .small = small_problems(),
                                            .edges = edge_problems(),
                                            .large = large_problems(),
                                            .random = random_problem,
                                            .extreme = extreme_problem,
                                            .whatever_the_threads = true,
                                            .classes = 4};
    return problems;
}

}  // namespace saltern::test
