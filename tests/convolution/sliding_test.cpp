// Each window of the sliding kernel, forced by a problem that takes it.

#include "runtime/convolution/sliding.h"

#include "runtime/problem/text.h"
#include "tests/convolution/expectations.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

using convolution::sliding_windows;
using convolution::SlidingWindow;
using detail::concat;

/// The passes that gather or scatter, of the CPUs' depthwise rows.
std::vector<Subject> sliding_subjects() {
    std::vector<Subject> subjects = hand_written_subjects_of("convolution");
    std::erase_if(subjects, [](const Subject& subject) {
        return subject.row.backend != Backend::cpu ||
               subject.row.name.find("depthwise") == std::string::npos ||
               subject.op->name.ends_with("weights");
    });
    return subjects;
}

class Sliding : public Sweeping {
protected:
    [[nodiscard]] bool scatters() const {
        return op().name == "deconvolution" || op().name == "convolution_backward_data";
    }

    /// A layer that takes that window and no earlier one, with these many targets along z, y and x.
    [[nodiscard]] std::string draw(const SlidingWindow& window, const Dims& targets, const Dice& dice) const {
        const auto [group, taps, stride, square] = window;
        const int64_t known_step = scatters() ? dice.from(1, 2) : stride;
        const int64_t step = taps == 0 ? 3 : known_step;
        const int64_t width = taps == 0 ? 4 : taps * step / stride;
        const Dims kernel = {dice.from(1, 2), square ? width : 1 + 4 * dice.from(0, 1), width};
        const Dims steps = {1, square ? step : 3, step};
        const Dims padding = {0, dice.from(0, (kernel[1] - 1) / 2), dice.from(0, (width - 1) / 2)};
        const int64_t groups = dice.from(2, 37 / group + 1);
        Dims shape = {dice.from(1, 2), groups * group};
        for (int axis = 0; axis < 3; ++axis) {
            const int64_t large = (targets[axis] - 1) * steps[axis] + kernel[axis] - 2 * padding[axis];
            shape.push_back(op().name.starts_with("de") ? targets[axis] : large);
        }
        return concat("shape=", shape, " out_channels=", shape[1], " groups=", groups, " kernel=", kernel,
                      " stride=", steps, " padding=", padding, " winograd=false",
                      dice.pick({"", " layout=nhwc"}));
    }

    /// Calls `visit` with plans for each window, whose images are from 1 to `sizes` targets across.
    void for_each_plan(int sizes, const std::string& more, const std::function<void(const Plan&)>& visit) {
        const detail::TargetInfo& target = detail::find_target(GetParam().row.target);
        std::mt19937 random(more.size());
        for (size_t index = 0; index < sliding_windows.size(); ++index) {
            const SlidingWindow& window = sliding_windows.at(index);
            // A scatter's phases have no stride.
            if (window.group > target.lanes || (window.stride > 1 && scatters())) {
                continue;
            }
            for (int size = sizes; size > 0; size -= sampling() ? 9 : 1) {
                const Problem problem =
                    adapted(draw(window, {1 + size % 2, sizes + 1 - size, size}, {random}), more);
                EXPECT_EQ(sliding_window_for(convolution::Spec::read(problem), target), index)
                    << problem.text();
                const Plan plan = forced_plan(problem);
                EXPECT_EQ(plan.method(), "sliding");
                visit(plan);
            }
        }
    }
};

TEST_P(Sliding, IsRightAtEveryTileEdge) {
    for_each_plan(10, "", expect_right);
}

TEST_P(Sliding, TakesADilatedRowAsInterleavedOnes) {
    if (scatters()) {
        GTEST_SKIP() << "only a gather is interleaved";
    }
    std::mt19937 random(1);
    const Dice dice{random};
    for (int64_t extra = 0; extra < 20; extra += sampling() ? 7 : 1) {
        const int64_t taps = 3 + 2 * dice.from(0, 2), dilation = dice.from(2, 4),
                      targets = 6 * dilation + extra;
        // The last of these leaves the image narrower than the dilation.
        const int64_t large = targets + (taps - 1) * dilation,
                      padding = std::array{int64_t{0}, dilation + 1, (large - 1) / 2}.at(extra % 3);
        const Problem problem =
            adapted(concat("shape=2x19x5x", op().name.starts_with("de") ? targets : large - 2 * padding,
                           " out_channels=19 groups=19 kernel=2,", taps, " dilation=", dilation,
                           " padding=1,", padding, dice.pick({"", " layout=nhwc"})),
                    "");
        EXPECT_EQ(interleaved_rows(convolution::Spec::read(problem)), dilation) << problem.text();
        expect_right(forced_plan(problem));
    }
}

TEST_P(Sliding, CarriesNanAndInfinityToJustWhatDependsOnThem) {
    for_each_plan(2, "", expect_exact_reach);
}

INSTANTIATE_TEST_SUITE_P(, Sliding, testing::ValuesIn(sliding_subjects()), subject_name);

class SlidingForward : public Sliding {};

TEST_P(SlidingForward, FusesBothEnds) {
    for (const char* ends : fused_ends) {
        for_each_plan(3, ends, expect_right);
    }
    for_each_plan(3, " layout=nhwc sum=0.5", expect_right_in_a_slice_of_channels);
}

INSTANTIATE_TEST_SUITE_P(, SlidingForward, testing::ValuesIn(forwards_among(sliding_subjects())),
                         subject_name);

}  // namespace
}  // namespace saltern::test
