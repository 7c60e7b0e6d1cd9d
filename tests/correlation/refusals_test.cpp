#include "tests/support/support.h"

namespace saltern::test {
namespace {

struct Refusal {
    const char* keys;
    const char* cause;
    const char* rule;

    friend std::ostream& operator<<(std::ostream& stream, const Refusal& refusal) {
        return stream << refusal.keys;
    }
};

class InvalidCorrelation : public testing::TestWithParam<Refusal> {};

TEST_P(InvalidCorrelation, IsRefusedByName) {
    EXPECT_THAT([] { plan_for(std::string("correlation ") + GetParam().keys); },
                Fails(ErrorKind::invalid, "correlation", GetParam().cause, GetParam().rule));
}

INSTANTIATE_TEST_SUITE_P(
    , InvalidCorrelation,
    testing::ValuesIn(std::to_array<Refusal>({
        {"pad_size=1", "shape=", "required"},
        {"shape=1x2x8", "shape=1x2x8", "4 extents"},
        {"shape=1x0x8x8", "shape=1x0x8x8", "at least 1"},
        {"shape=1x2x8x2147483648", "2147483648", "limit"},
        {"shape=2147483647x2147483647x8x8", "shape=", "2^48"},
        {"shape=1x2x8x8 pad_sise=1", "pad_sise", "pad_size"},
        {"shape=1x2x8x8 patch_size=3", "patch_size", "unknown key"},
        {"shape=1x2x8x8 stride1=0", "stride1=0", "at least 1"},
        {"shape=1x2x8x8 stride1=1.5", "stride1=1.5", "whole number"},
        {"shape=1x2x8x8 pad_size=-1", "pad_size=-1", "at least 0"},
        {"shape=1x2x8x8 max_displacement=4", "max_displacement=4", "empty"},
        {"shape=1x2x8x8 pad_size=2147483647", "pad_size=2147483647", "limit"},
        {"shape=1x2x8x8 max_displacement=40000 pad_size=40000", "max_displacement=40000", "channels"},
        {"shape=1x2x8x8 is_multiply=maybe", "is_multiply=maybe", "true"},
        {"shape=1x2x8x8 convention=caffe", "convention=caffe", "megengine"},
        {"shape=1x2x8x8 convention=sampler stride=1,2,3", "stride=1,2,3", "each axis"},
        {"shape=1x2x8x8 convention=stereo", "disparities=", "required"},
        {"shape=1x2x8x8 convention=stereo disparities=2 groups=3", "groups=3", "divide"},
        {"shape=1x2x8x8 convention=stereo disparities=2 kernel_size=2", "kernel_size=2", "odd"},
        {"shape=1x2x8x8 convention=general output=2 step=0", "step=0", "not be 0"},
        {"shape=1x2x8x8 activation=relux", "relux_max_limit=", "required"},
        {"shape=1x2x8x8 activation=leaky_relu slope=nan", "slope=nan", "number"},
        {"shape=1x2x8x8 activation=relu slope=0.1", "slope=0.1", "unknown key"},
    })));

TEST(InvalidCorrelationGradient, TakesNoActivation) {
    EXPECT_THAT([] { plan_for("correlation_backward_data1 shape=1x2x8x8 activation=relu"); },
                Fails(ErrorKind::invalid, "activation=relu"));
}

TEST(UnsupportedCorrelation, IsToldFromAnInvalidOne) {
    EXPECT_THAT([] { plan_for("correlation shape=1x2x8x8 dtype=f64"); },
                Fails(ErrorKind::unsupported, "dtype=f64"));
    EXPECT_THAT([] { plan_for("correlation shape=1x4096x1024x1024"); },
                Fails(ErrorKind::unsupported, "2147483647"));
}

}  // namespace
}  // namespace saltern::test
