// Each library's convention, and the implementations that its usual layers get.

#include "tests/support/support.h"

namespace saltern::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;

class EachConvention : public testing::TestWithParam<const char*> {};

TEST_P(EachConvention, MatchesTheReferenceInEveryPassAndLayout) {
    for (const std::string name :
         {"correlation", "correlation_backward_data1", "correlation_backward_data2"}) {
        for (const char* layout : {"nchw", "nhwc"}) {
            expect_right(plan_for(name + " shape=2x6x11x18 layout=" + layout + " " + GetParam()));
        }
    }
}

INSTANTIATE_TEST_SUITE_P(
    , EachConvention,
    testing::Values(
        "", "max_displacement=0", "max_displacement=3 pad_size=3",
        "kernel_size=3 max_displacement=2 pad_size=1",
        "kernel_size=4 max_displacement=5 stride1=2 stride2=2 pad_size=6 is_multiply=false",
        "convention=flownet2 max_displacement=4 stride2=2 pad_size=4",
        "convention=flownet2 kernel_size=4 max_displacement=1 stride1=3 pad_size=2",
        "convention=sampler patch_size=4",
        "convention=sampler kernel_size=2,3 patch_size=3,5 stride=2,1 padding=1,2 dilation=2,1 "
        "dilation_patch=1,3",
        "convention=mmcv max_displacement=2 dilation_patch=2",
        "convention=mmcv kernel_size=3 stride=2 padding=1", "convention=stereo disparities=25 groups=3",
        "convention=stereo disparities=5 kernel_size=3 is_multiply=false",
        "convention=general output=2,3 stride=5,100 origin=-1,-95 count=2,3 step=70,-1 first=-70,1"));

std::vector<double> correlate(const std::string& keys, const Dims& shape, const std::vector<double>& a,
                              const std::vector<double>& b) {
    return values_of(
        evaluate(plan_for("correlation " + keys), std::array{tensor_of(shape, a), tensor_of(shape, b)})[0]);
}

TEST(WorkedByHand, StereoLooksLeftInTheSecondImage) {
    EXPECT_THAT(
        correlate("shape=1x1x1x3 convention=stereo disparities=2", {1, 1, 1, 3}, {1, 2, 3}, {10, 20, 30}),
        ElementsAre(10, 40, 90, 0, 20, 60));
}

TEST(WorkedByHand, TheSamplerSumsAndItsEvenPatchReachesFurtherRight) {
    EXPECT_THAT(correlate("shape=1x2x1x2 convention=sampler patch_size=1,2", {1, 2, 1, 2}, {1, 2, 3, 4},
                          {5, 6, 7, 8}),
                ElementsAre(26, 44, 30, 0));
}

TEST(WorkedByHand, AWindowThatFillsTheImageGivesOneMean) {
    const std::vector<double> image = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    EXPECT_THAT(correlate("shape=1x1x3x3 kernel_size=3 max_displacement=0", {1, 1, 3, 3}, image, image),
                ElementsAre(testing::DoubleNear(285.0 / 9, 1e-5)));
}

TEST(WorkedByHand, ATiedDifferenceTakesPlusOneAndMinusOne) {
    const std::vector inputs(3, tensor_of({1, 1, 1, 1}, {2}));
    const std::string keys = " shape=1x1x1x1 max_displacement=0 is_multiply=false";
    EXPECT_EQ(evaluate(plan_for("correlation_backward_data1" + keys), inputs)[0].get(0), 2);
    EXPECT_EQ(evaluate(plan_for("correlation_backward_data2" + keys), inputs)[0].get(0), -2);
}

template <typename Convention>
std::string problem_of(const Convention& params, const TensorDesc& images = {{1, 4, 20, 30}}) {
    return Correlation(Context(), params, images).signature().problem.text();
}

TEST(ParameterStructs, MeanWhatTheKeysMean) {
    using namespace convention;
    EXPECT_EQ(problem_of(MegEngine{3, 4, 2, 5, 6, false}),
              "correlation shape=1x4x20x30 kernel_size=3 max_displacement=4 stride1=2 stride2=5 pad_size=6 "
              "is_multiply=false");
    EXPECT_THAT(problem_of(FlowNet2{.pad_size = 2, .activation = {Activation::Kind::leaky_relu, 0.1F}}),
                EndsWith("convention=flownet2 pad_size=2 activation=leaky_relu slope=0.1"));
    EXPECT_THAT(problem_of(Sampler{2, {3, 4}, 5, 6, 7, 8}),
                EndsWith("kernel_size=2 patch_size=3,4 stride=5 padding=6 dilation=7 dilation_patch=8"));
    EXPECT_THAT(problem_of(Mmcv{.max_displacement = 4}, {{1, 4, 20, 30}, DataType::bf16, Layout::nhwc}),
                EndsWith("convention=mmcv max_displacement=4 layout=nhwc dtype=bf16"));
    EXPECT_THAT(problem_of(Stereo{8, 2, 3, false}),
                EndsWith("disparities=8 groups=2 kernel_size=3 is_multiply=false"));
    EXPECT_THAT(
        problem_of(General{9, 2, 3, 4, -5, -6, 7, 8, 2, 0.5F}),
        EndsWith(
            "output=9 window=2 dilation=3 stride=4 origin=-5 first=-6 count=7 step=8 groups=2 scale=0.5"));
}

TEST(UsualLayers, GetATunedKernelAndScratchWithinTwiceTheInputs) {
    const Context context({.threads = 2});
    constexpr size_t allowance = 2 * (size_t{2} << 20);  // 2 MiB a thread.
    for (const char* keys :
         {"shape=1x256x48x64 max_displacement=20 stride2=2 pad_size=20",
          "shape=1x32x112x256 max_displacement=4 pad_size=4",
          "shape=1x196x7x16 max_displacement=4 pad_size=4",
          "shape=1x64x224x512 max_displacement=6 stride1=2 stride2=2 pad_size=6",
          "shape=1x320x64x128 convention=stereo disparities=48 groups=40",
          "shape=1x3x500x741 convention=stereo disparities=64 kernel_size=9 is_multiply=false"}) {
        for (const std::string name : {"correlation ", "correlation_backward_data2 "}) {
            const Plan plan = plan_for(name + keys, context);
            EXPECT_THAT(std::string(plan.implementation().name), testing::Not(EndsWith("general")))
                << name << keys;
            EXPECT_LE(plan.scratch_bytes(),
                      allowance + 4 * sizeof(float) * plan.signature().inputs.back().shape.elements())
                << name << keys;
        }
    }
}

TEST(Scratch, DoesNotGrowWithTheDisplacements) {
    for (const std::string keys :
         {"correlation shape=1x16x64x64 ", "correlation_backward_data1 dtype=f16 shape=1x16x64x64 "}) {
        const size_t many = plan_for(keys + "max_displacement=40 pad_size=40").scratch_bytes();
        EXPECT_LE(plan_for(keys + "max_displacement=400 pad_size=400").scratch_bytes(), 2 * many) << keys;
    }
}

}  // namespace
}  // namespace saltern::test
