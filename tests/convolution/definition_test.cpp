// Results worked out by hand, and the problems that have none.

#include "tests/support/support.h"

namespace saltern::test {
namespace {

using testing::ElementsAre;

/// Of one channel along one axis.
std::vector<double> along_a_line(const std::string& problem, const std::vector<double>& x,
                                 const std::vector<double>& weights) {
    const Dims x_shape = {1, 1, std::ssize(x)};
    const Plan plan = plan_for(problem + " out_channels=1 shape=1x1x" + std::to_string(x.size()) +
                               " kernel=" + std::to_string(weights.size()));
    expect_right(plan);
    return values_of(evaluate(
        plan, std::array{tensor_of(x_shape, x), tensor_of({1, 1, std::ssize(weights)}, weights)})[0]);
}

std::vector<double> deconvolved(const std::string& keys) {
    return along_a_line("deconvolution stride=2 " + keys, {1, 10}, {1, 2, 3});
}

TEST(Deconvolution, AddsAScaledKernelAtEachStride) {
    EXPECT_THAT(deconvolved(""), ElementsAre(1, 2, 13, 20, 30));
    EXPECT_THAT(deconvolved("dilation=2"), ElementsAre(1, 0, 12, 0, 23, 0, 30));
    EXPECT_THAT(deconvolved("pad_begin=2 pad_end=1"), ElementsAre(13, 20));
}

TEST(Deconvolution, ComputesItsOutputPadding) {
    EXPECT_THAT(deconvolved("padding=1 output_padding=1"), ElementsAre(2, 13, 20, 30));
    EXPECT_THAT(deconvolved("output_padding=1"), ElementsAre(1, 2, 13, 20, 30, 0));
}

TEST(Deconvolution, CropsTheSideThatOnnxDoes) {
    EXPECT_THAT(deconvolved("auto_pad=same_upper"), ElementsAre(1, 2, 13, 20));
    EXPECT_THAT(deconvolved("auto_pad=same_lower"), ElementsAre(2, 13, 20, 30));
    EXPECT_THAT(deconvolved("output_shape=4 padding=9"), ElementsAre(2, 13, 20, 30));
    EXPECT_THAT(deconvolved("output_shape=7"), ElementsAre(1, 2, 13, 20, 30, 0, 0));
    EXPECT_THAT(along_a_line("deconvolution stride=3 auto_pad=same_lower", {1, 10}, {2}),
                ElementsAre(2, 0, 0, 20, 0, 0));
}

TEST(Convolution, DoesNotFlipItsKernelAndPadsTheSideThatOnnxDoes) {
    EXPECT_THAT(along_a_line("convolution", {1, 10, 100}, {1, 2}), ElementsAre(21, 210));
    EXPECT_THAT(along_a_line("convolution auto_pad=same_upper", {1, 10, 100}, {1, 2}),
                ElementsAre(21, 210, 100));
    EXPECT_THAT(along_a_line("convolution auto_pad=same_lower", {1, 10, 100}, {1, 2}),
                ElementsAre(2, 21, 210));
}

TEST(Deconvolution, HasGradientsWithAnOutputShapeOrOutputPadding) {
    for (const std::string pass : {"", "_backward_data", "_backward_weights"}) {
        for (const char* keys : {" output_padding=2,1 padding=1,2", " output_shape=20,7",
                                 " output_shape=3,30 auto_pad=same_upper"}) {
            expect_right(plan_for("deconvolution" + pass +
                                  " shape=2x5x4x6 out_channels=3 kernel=3 stride=3,2 bias=true" + keys));
        }
    }
}

TEST(Deconvolution, OfAnEmptyBatchHasZeroWeightsGradients) {
    const Plan plan =
        plan_for("deconvolution_backward_weights shape=0x1x3 out_channels=2 kernel=2 bias=true");
    const std::vector<HostTensor> gradients = evaluate(plan, random_inputs(plan.signature()));
    EXPECT_THAT(values_of(gradients[0]), ElementsAre(0, 0, 0, 0));
    EXPECT_THAT(values_of(gradients[1]), ElementsAre(0, 0));
}

TEST(InvalidConvolution, IsRefusedByName) {
    for (const auto& [problem, cause] : std::to_array<std::pair<std::string, const char*>>({
             {"deconvolution shape=1x2x2 kernel=2 padding=3", "padding=3"},
             {"convolution shape=1x2x2 kernel=3", "would be 0"},
             {"deconvolution shape=1x2x4", "kernel= is required"},
             {"deconvolution shape=1x2 kernel=2", "3 to 5 extents"},
             {"deconvolution shape=1x3x4 kernel=2 groups=2", "groups=2 must divide"},
             {"deconvolution shape=1x2x4 kernel=2 stride=0", "stride=0"},
             {"deconvolution shape=1x2x4 kernel=2 stride=2 output_padding=2", "output_padding=2"},
             {"convolution shape=1x2x4 kernel=2 output_padding=1", "unknown key"},
             {"deconvolution shape=1x2x4 kernel=2 padding=1 pad_end=1", "together"},
             {"deconvolution shape=1x2x4 kernel=2 padding=1 auto_pad=valid", "auto_pad=valid"},
             {"deconvolution shape=1x2x4 kernel=2 stride=2147483647", "stride=2147483647"},
             {"deconvolution shape=1x2x4 kernel=3 dilation=2147483647", "dilation=2147483647"},
             {"deconvolution shape=1x2x4x4x4 kernel=2000000", "2^48"},
             {"deconvolution shape=1x2x4 kernel=2 groups=2 weights_layout=onednn_ungrouped", "no group axis"},
             {"deconvolution_backward_data shape=1x2x4 kernel=2 activation=relu", "activation=relu"},
         })) {
        EXPECT_THAT([text = problem] { plan_for(text + " out_channels=4"); },
                    Fails(ErrorKind::invalid, cause))
            << problem;
    }
}

TEST(UnsupportedConvolution, IsToldFromAnInvalidOne) {
    EXPECT_THAT([] { plan_for("deconvolution shape=1x2x8 kernel=2 out_channels=1 dtype=f64"); },
                Fails(ErrorKind::unsupported, "dtype=f64"));
    EXPECT_THAT([] { plan_for("deconvolution shape=1x65536x1 kernel=2 out_channels=65536"); },
                Fails(ErrorKind::unsupported, "2147483647"));
}

}  // namespace
}  // namespace saltern::test
