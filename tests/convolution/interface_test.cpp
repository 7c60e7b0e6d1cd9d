// The typed classes, and packed weights.

#include "tests/support/support.h"

namespace saltern::test {
namespace {

using testing::ElementsAre;

class Typed : public testing::Test {
protected:
    const Context context_{strict};
    const ConvolutionParams params_ = {.out_channels = 1, .kernel = {3}, .stride = {2}};
    const HostTensor x_ = tensor_of({1, 1, 2}, {1, 10});
    const HostTensor weights_ = tensor_of({1, 1, 3}, {1, 2, 3});
    HostTensor y_ = tensor_of({1, 1, 5}, {1, 1, 1, 1, -100});
};

TEST_F(Typed, PackedWeightsOutliveTheOriginalAndServeOtherSizes) {
    HostTensor weights = weights_;
    const PackedWeights packed = Deconvolution(context_, params_, {{4, 1, 2}}).pack(weights.view());
    weights.set(0, 99);
    Deconvolution(context_, params_, {x_.shape()}).run(x_.view(), packed, y_.view());
    EXPECT_THAT(values_of(y_), ElementsAre(1, 2, 13, 20, 30));
}

TEST_F(Typed, WeightsPackedForAnotherPassAreRefused) {
    const PackedWeights packed =
        DeconvolutionBackwardData(context_, params_, {x_.shape()}).pack(weights_.view());
    EXPECT_THAT([&] { Deconvolution(context_, params_, {x_.shape()}).run(x_.view(), packed, y_.view()); },
                Fails(ErrorKind::invalid, "deconvolution_backward_data weights"));
}

TEST_F(Typed, OnlyWeightsOfTheRightShapeArePacked) {
    EXPECT_THAT([&] { return Deconvolution(context_, params_, {x_.shape()}).pack(x_.view()); },
                Fails(ErrorKind::invalid, "weights has shape 1x1x2"));
    EXPECT_THAT([&] { return DeconvolutionBackwardWeights(context_, params_, {x_.shape()}).pack(x_.view()); },
                Fails(ErrorKind::invalid, "no weights"));
}

TEST_F(Typed, AForwardSumsIntoItsOutput) {
    ConvolutionParams fused = params_;
    fused.bias = true;
    fused.scale = 2;
    fused.sum = 3;
    fused.activation = {Activation::Kind::relu};
    const HostTensor bias = tensor_of({1}, {0.5});
    const Deconvolution plan(context_, fused, {x_.shape()});
    plan.run(x_.view(), weights_.view(), y_.view(), {.bias = bias.view(), .addend = y_.view()});
    EXPECT_THAT(values_of(y_), ElementsAre(6, 8, 30, 44, 0));
    EXPECT_THAT([&] { plan.run(x_.view(), weights_.view(), y_.view(), {.bias = bias.view()}); },
                Fails(ErrorKind::invalid, "addend is missing"));
}

TEST_F(Typed, GradientsTakeTheForwardsParameters) {
    HostTensor grad_x(DataType::f32, x_.shape());
    DeconvolutionBackwardData(context_, params_, {x_.shape()}).run(y_.view(), weights_.view(), grad_x.view());
    EXPECT_THAT(values_of(grad_x), ElementsAre(6, -297));

    ConvolutionParams biased = params_;
    biased.bias = true;
    HostTensor grad_weights(DataType::f32, weights_.shape());
    HostTensor grad_bias(DataType::f32, {1});
    DeconvolutionBackwardWeights(context_, biased, {x_.shape()})
        .run(y_.view(), x_.view(), grad_weights.view(), grad_bias.view());
    EXPECT_THAT(values_of(grad_weights), ElementsAre(11, 11, -999));
    EXPECT_THAT(values_of(grad_bias), ElementsAre(-96));
}

TEST(Convolution, SharesPackedWeightsWithEverySizeOfImage) {
    const Context context(strict);
    for (const int channels : {2, 8, 12, 64}) {
        const auto of_size = [&](int64_t side) {
            return Convolution(context, {.out_channels = channels, .kernel = {3}, .padding = {1}},
                               {{1, 64, side, side}});
        };
        const Convolution large = of_size(64);
        const std::vector<HostTensor> inputs = random_inputs(large.signature());
        HostTensor y(DataType::f32, large.output_shape());
        EXPECT_NO_THROW(large.run(inputs[0].view(), of_size(2).pack(inputs[1].view()), y.view())) << channels;
    }
}

TEST(Convolution, KeepsToItsScratchBoundWithALongKernelOrInASliceOfChannels) {
    for (const char* problem :
         {"convolution shape=1x16x9000 groups=16 out_channels=16 kernel=8001 layout=nhwc",
          "deconvolution shape=1x8x150x150 out_channels=3 kernel=4 stride=2 layout=nhwc"}) {
        const Context context({.threads = 1});
        const Plan plan = plan_for(problem, context);
        const std::vector<HostTensor> inputs = random_inputs(plan.signature());
        Dims wider = plan.output_shape();
        ++wider[wider.rank() - 1];
        HostTensor memory(DataType::f32, wider);
        View y = memory.view();
        y.shape = plan.output_shape();
        plan.run(std::array{inputs[0].view()}, plan.pack(inputs[1].view()), {&y, 1});
        EXPECT_LE(context.scratch_high_water(), plan.scratch_bytes()) << problem;
    }
}

TEST(Convolution, NeedsLittleScratchForAStrideOrADilationFarPastTheImage) {
    for (const char* pass : {"", "_backward_data", "_backward_weights"}) {
        const Plan plan = plan_for(
            std::string("deconvolution") + pass +
            " shape=2x3x7 out_channels=1 kernel=5 stride=33554433 dilation=16777217 output_shape=25");
        ASSERT_LT(plan.scratch_bytes(), 1 << 26) << pass;
        expect_right(plan);
    }
}

}  // namespace
}  // namespace saltern::test
