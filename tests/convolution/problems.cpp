#include "runtime/problem/text.h"
#include "saltern/dims.h"
#include "tests/support/family_problems.h"

namespace saltern::test {
namespace {

using detail::concat;

// Every one of these is valid for both a deconvolution and a convolution.

/// The plain sum is held to a tighter bound than Winograd's method, which has its own problems in
/// tiles_test.cpp.
std::vector<std::string> by_plain_sum(std::vector<std::string> problems) {
    for (std::string& keys : problems) {
        keys += " winograd=false";
    }
    return problems;
}

std::vector<std::string> typical_problems() {
    return {
        "shape=2x19x7x10 out_channels=70 kernel=4,3 stride=2 padding=1,0",
        "shape=1x45x9x13 out_channels=2 kernel=4 stride=2 padding=1",
        "shape=1x6x40 out_channels=1 kernel=32 stride=8",
        "shape=2x51x5x6 out_channels=34 groups=17 kernel=3,2 stride=2",
        "shape=1x6x4x5x7 out_channels=9 groups=3 kernel=2,3,2 stride=1,2,3 dilation=2,1,2 pad_begin=0,1,2",
        "shape=2x21x6x9 out_channels=21 groups=21 kernel=4,3 stride=2 padding=1"};
}

std::vector<std::string> small_problems() {
    return {"shape=1x35x2x4 out_channels=34 kernel=1,2 stride=1,2 bias=true",
            "shape=1x3x2x5 out_channels=3 groups=3 kernel=1,3 stride=1,2 bias=true"};
}

std::vector<std::string> edge_problems() {
    std::vector<std::string> problems;
    // Past the widest panel of a CPU, and then around those of a GPU.
    for (int channels = 1; channels <= 130; channels += channels < 66 || channels > 126 ? 1 : 61) {
        problems.push_back(concat("shape=1x3x4 out_channels=", channels, " kernel=3 stride=2 layout=nhwc"));
        problems.push_back(concat("shape=1x", channels, "x4 out_channels=2 kernel=3 stride=2 layout=nhwc"));
        problems.push_back(concat("shape=1x", channels, "x4 out_channels=", channels, " groups=", channels,
                                  " kernel=2 layout=nhwc"));
    }
    for (int pixels = 1; pixels <= 66; ++pixels) {
        const char* channels = pixels % 2 == 0 ? " out_channels=5" : " out_channels=3 groups=3";
        problems.push_back(concat("shape=1x3x", pixels, channels, " kernel=3 padding=1 layout=nhwc"));
    }
    return problems;
}

std::vector<std::string> large_problems() {
    std::vector<std::string> problems =
        by_plain_sum({"shape=2x24x70x90 out_channels=20 kernel=4 stride=2 padding=1 bias=true",
                      "shape=1x16x150x140 out_channels=2 kernel=5 stride=3 padding=2 layout=nhwc bias=true",
                      "shape=1x40x90x100 out_channels=40 groups=40 kernel=4 stride=2 padding=1 dtype=bf16",
                      "shape=1x38x50x60 out_channels=57 groups=19 kernel=3 stride=2 layout=nhwc bias=true"});
    problems.emplace_back("shape=1x64x44x70 out_channels=48 kernel=3 padding=1 layout=nhwc");
    return problems;
}

std::string random_problem(std::mt19937& random) {
    const Dice dice{random};
    const bool depthwise = dice.from(0, 4) == 0;
    const int64_t groups = depthwise ? dice.from(1, 20) : std::max<int64_t>(dice.from(-2, 3), 1);
    const auto channels = [&] { return groups * (depthwise ? 1 : dice.from(1, 20 / groups)); };
    Dims shape = {dice.from(1, 2), channels()};
    const bool padded = dice.from(0, 3) > 0;
    Dims kernel, stride, dilation, before, after;
    for (int64_t axis = dice.from(1, 3); axis > 0; --axis) {
        kernel.push_back(dice.from(1, axis == 3 ? 3 : 5));
        stride.push_back(dice.from(1, axis == 3 ? 2 : 4));
        dilation.push_back(std::max<int64_t>(dice.from(-3, 3), 1));
        before.push_back(padded ? dice.from(0, 3) : 0);
        after.push_back(padded ? dice.from(0, 3) : 0);
        const int last = kernel.rank() - 1;
        const int64_t surplus = (kernel[last] - 1) * dilation[last] - before[last] - after[last];
        shape.push_back((surplus >= 0 ? surplus : (stride[last] - 1 - surplus) / stride[last]) +
                        dice.from(1, axis == 1 ? 9 : 3));
    }
    std::string keys =
        concat("shape=", shape, " out_channels=", channels(), " groups=", groups, " kernel=", kernel,
               " stride=", stride, " dilation=", dilation, " pad_begin=", before, " pad_end=", after);
    keys += padded ? "" : dice.pick({"", " auto_pad=same_upper", " auto_pad=same_lower"});
    keys += dice.pick({"", " bias=true"});
    keys += dice.pick({"", "", " scale=-0.3"});
    keys += dice.pick({"", "", " sum=0.7"});
    keys += dice.pick({"", " weights_layout=onednn"});
    keys += dice.pick({"", " layout=nhwc"});
    keys += dice.pick({"", "", "", " dtype=f16", " dtype=bf16"});
    return keys + " winograd=false";
}

std::string extreme_problem(std::mt19937& random) {
    const Dice dice{random};
    const int64_t groups = dice.from(0, 1) == 0 ? 1 : 3;
    const auto channels = [&] { return groups == 1 ? dice.from(1, 5) : groups; };
    Dims shape = {dice.from(1, 2), channels()};
    Dims kernel, stride, dilation, before, after;
    // The padding leaves a few outputs, of either a deconvolution or a convolution.
    const bool transposed = dice.from(0, 1) == 0;
    for (int64_t axis = dice.from(1, 3); axis > 0; --axis) {
        const int index = kernel.rank();
        shape.push_back(dice.from(1, 4));
        kernel.push_back(dice.from(1, 3));
        stride.push_back(dice.huge_or(dice.from(1, 3)));
        dilation.push_back(std::max<int64_t>(dice.huge_or(1) / std::max<int64_t>(kernel[index] - 1, 1), 1));
        const int64_t span = (kernel[index] - 1) * dilation[index] + 1;
        const int64_t steps = transposed ? shape[2 + index] - 1 : dice.from(0, 3);
        const int64_t total = std::max<int64_t>(
            steps * stride[index] + span - (transposed ? dice.from(1, 9) : shape[2 + index]), 0);
        const int64_t landing =
            dice.from(0, kernel[index] - 1) * dilation[index] + dice.from(0, steps) * stride[index];
        before.push_back(std::min(dice.huge_or(landing), total));
        after.push_back(total - before[index]);
    }
    std::string keys =
        concat("shape=", shape, " out_channels=", channels(), " groups=", groups, " kernel=", kernel,
               " stride=", stride, " dilation=", dilation, " pad_begin=", before, " pad_end=", after);
    return keys + dice.pick({" bias=true", " layout=nhwc"});
}

}  // namespace

const FamilyProblems& convolution_problems() {
    static const FamilyProblems problems = {.typical = by_plain_sum(typical_problems()),
                                            .small = by_plain_sum(small_problems()),
                                            .edges = by_plain_sum(edge_problems()),
                                            .large = large_problems(),
                                            .random = random_problem,
                                            .extreme = extreme_problem,
                                            .whatever_the_threads = false,
                                            .classes = 5};
    return problems;
}

}  // namespace saltern::test
