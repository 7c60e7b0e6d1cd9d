// A grid splits its sums by the device's size, so these tests force each way of doing that.

#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

/// The code that splits is the same in every tile, so a sample has the smallest of each method.
std::vector<Subject> grids() {
    std::vector<Subject> subjects = unsampled_subjects_of("convolution");
    std::erase_if(subjects, [](const Subject& subject) {
        const std::string_view name = subject.row.name;
        const bool is_sampled =
            name == "opencl/direct" || name == "opencl/64x16" || name.starts_with("cuda/");
        return !is_grid(subject.row) || (sampling() && !is_sampled);
    });
    return subjects;
}

class Grid : public Sweeping {
protected:
    void expect_each_right(std::initializer_list<const char*> keys, const char* more) {
        for (const char* each : keys) {
            expect_right(forced_plan(adapted(each, more)));
        }
    }
};

TEST_P(Grid, IsRightInAnyNumberOfParts) {
    for (const char* parts : {"1", "3", "41"}) {
        SCOPED_TRACE(parts);
        set_knob("parts", parts);
        // The first has more terms than a chunk, in each pass. The second has phases of three lengths.
        for (const char* layout : {" bias=true", " bias=true layout=nhwc scale=0.5"}) {
            expect_each_right(
                {"shape=1x77x700 out_channels=67 kernel=9 padding=4",
                 "shape=2x6x9x8 out_channels=10 groups=2 kernel=2,3 stride=3,2 dilation=1,3 padding=1"},
                layout);
        }
    }
}

TEST_P(Grid, IsRightWhereFoldedCellsOverhangEitherEnd) {
    set_knob("form", "folded");
    expect_each_right(
        {"shape=2x3x5x6x7 out_channels=5 kernel=2,6,4 stride=2,3,2 pad_begin=1,2,3 pad_end=0,4,0",
         "shape=1x2x40 out_channels=3 kernel=32 stride=16 padding=21 layout=nhwc"},
        " bias=true");
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Grid);  // A build for CPUs alone has no grids.
INSTANTIATE_TEST_SUITE_P(, Grid, testing::ValuesIn(grids()), subject_name);

}  // namespace
}  // namespace saltern::test
