// Winograd's operators as users call them.

#include <cmath>

#include "tests/support/support.h"

namespace saltern::test {
namespace {

double relative_error(const HostTensor& result, const Signature& signature,
                      const std::vector<HostTensor>& inputs) {
    const reference::Oracle oracle = reference::oracle_for(signature.problem, inputs);
    double error = 0;
    double norm = 0;
    for (int64_t index = 0; index < result.size(); ++index) {
        const double expected = oracle(0, index).value;
        error += std::pow(result.get(index) - expected, 2);
        norm += expected * expected;
    }
    return std::sqrt(error / norm);
}

/// Half as much again as docs/winograd.md gives at 512 channels. With few channels the error is a quarter.
double error_limit(int tile) {
    return tile == 2 ? 1e-6 : tile == 4 ? 7e-6 : 1.3e-5;
}

TEST(Winograd, TheFourStagesMakeTheConvolution) {
    const Context context(strict);
    const TensorDesc layer = {{2, 5, 9, 11}, DataType::f32, Layout::nhwc};
    for (const int tile : {2, 4, 6}) {
        const WinogradParams params = {.out_channels = 7,
                                       .tile = tile,
                                       .padding_total = {1, 3},
                                       .bias = true,
                                       .activation = {Activation::Kind::prelu}};
        const WinogradConvolution whole(context, params, layer);
        const std::vector<HostTensor> inputs = random_inputs(whole.signature());
        const FusedInputs fused = {.bias = inputs[2].view(), .slopes = inputs[3].view()};
        const auto result_of = [](const Plan& plan) {
            return HostTensor(DataType::f32, plan.output_shape());
        };

        const WinogradInput input(context, params, layer);
        const WinogradFilter filter(context, params, layer);
        const WinogradProduct product(context, params, layer);
        HostTensor v = result_of(input), u = result_of(filter), m = result_of(product), y = result_of(whole);
        input.run(inputs[0].view(), v.view());
        filter.run(inputs[1].view(), u.view());
        product.run(u.view(), v.view(), m.view());
        WinogradOutput(context, params, layer).run(m.view(), y.view(), fused);
        EXPECT_LT(relative_error(y, whole.signature(), inputs), error_limit(tile) / 4) << tile;

        HostTensor at_once = result_of(whole);
        whole.run(inputs[0].view(), inputs[1].view(), at_once.view(), fused);
        EXPECT_LT(relative_error(at_once, whole.signature(), inputs), error_limit(tile) / 4) << tile;
    }
}

TEST(Winograd, EveryTileIsAccurateAt512Channels) {
    for (const int tile : {0, 2, 4, 6}) {
        const std::string chosen = tile == 0 ? "" : " tile=" + std::to_string(tile);
        const Plan plan =
            plan_for("winograd_convolution shape=1x512x12x12 out_channels=4 padding=same" + chosen);
        const std::vector<HostTensor> inputs = random_inputs(plan.signature());
        EXPECT_LT(relative_error(evaluate(plan, inputs)[0], plan.signature(), inputs), error_limit(tile))
            << tile;
    }
}

TEST(Winograd, TakesTheDirectConvolutionWhereThatIsFaster) {
    const auto packed_taps = [](const std::string& shape, int64_t channels) {
        const Plan plan = plan_for("winograd_convolution out_channels=192 padding=same shape=" + shape);
        return plan.pack(random_inputs(plan.signature())[1].view()).bytes() /
               (192 * channels * sizeof(float));
    };
    EXPECT_EQ(packed_taps("1x3x64x64", 3), 9);
    EXPECT_EQ(packed_taps("1x64x1x1", 64), 9);
    EXPECT_GE(packed_taps("1x64x56x56", 64), 36);
}

TEST(Winograd, ScratchDoesNotGrowWithTheHeightOrTheBatch) {
    const auto scratch = [](const std::string& shape) {
        return plan_for("winograd_convolution out_channels=64 padding=same tile=4 shape=" + shape)
            .scratch_bytes();
    };
    EXPECT_EQ(scratch("100x64x30000x224"), scratch("1x64x3000x224"));
}

TEST(Winograd, PaddingHasOneSpelling) {
    const auto canonical = [](const std::string& keys) {
        return plan_for("winograd_input shape=1x1x4x4 " + keys).signature().problem.text();
    };
    EXPECT_EQ(canonical("padding=FULL"), canonical("padding=2"));
    EXPECT_EQ(canonical("padding=same"), canonical("padding=full padding_total=2"));
    EXPECT_EQ(canonical("padding=valid"), canonical(""));
}

TEST(Winograd, RefusesByName) {
    for (const auto& [problem, word] : std::initializer_list<std::pair<std::string, const char*>>{
             {"convolution shape=1x1x2x4 out_channels=1", "would be 0"},
             {"convolution shape=1x1x4x4 out_channels=1 tile=3", "tile=3"},
             {"convolution shape=1x1x4x4 out_channels=1 kernel=5", "kernel=5"},
             {"convolution shape=1x1x4x4 out_channels=1 padding=half", "padding=half"},
             {"convolution shape=1x1x4x4 out_channels=1 activation=relux", "relux_max_limit"},
             {"convolution shape=1x99999x4x4 out_channels=99999", "out_channels=99999"},
             {"input shape=9x1x99999x99999", "tiles"},
             {"filter shape=2x2x5x5", "2x2x3x3"},
             {"product shape=36x2x2 tiles=4", "16x2x2"},
             {"output shape=16x2x5 height=4 width=4", "16x2x4"}}) {
        EXPECT_THAT([text = "winograd_" + problem] { plan_for(text); }, Fails(ErrorKind::invalid, word));
    }
}

TEST(Winograd, AnEmptyBatchDoesNothing) {
    for (const char* problem :
         {"winograd_convolution shape=0x3x4x4 out_channels=2 tile=2", "winograd_input shape=0x3x4x4",
          "winograd_product shape=16x2x2 tiles=0", "winograd_output shape=16x2x0 batch=0 height=4 width=4"}) {
        const Plan plan = plan_for(problem);
        EXPECT_EQ(evaluate(plan, random_inputs(plan.signature()))[0].size(), 0);
    }
}

}  // namespace
}  // namespace saltern::test
