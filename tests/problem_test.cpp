#include <locale>

#include "tests/support/support.h"

namespace saltern::test {
namespace {

std::string canonical(const char* text) {
    return signature_of(correlation_operator, Problem::parse(text)).problem.text();
}

TEST(Problem, HasOneCanonicalSpelling) {
    EXPECT_EQ(canonical("  Correlation\tPAD_SIZE=+4 stride1=1 Shape=1,2,8X9 dtype=F32 layout=NDHWC\r\n"),
              "correlation shape=1x2x8x9 pad_size=4 layout=nhwc");
}

TEST(Problem, RefusesBrokenSyntax) {
    EXPECT_THAT([] { Problem::parse(""); }, Fails(ErrorKind::invalid, "operator's name"));
    EXPECT_THAT([] { Problem::parse("shape=1"); }, Fails(ErrorKind::invalid, "operator's name"));
    EXPECT_THAT([] { Problem::parse("correlation pad_size = 1"); }, Fails(ErrorKind::invalid, "'pad_size'"));
    EXPECT_THAT([] { Problem::parse("correlation stride1=1 STRIDE1=2"); },
                Fails(ErrorKind::invalid, "stride1=2", "once"));
    EXPECT_THAT([] { find_operator("corelation"); }, Fails(ErrorKind::invalid, "corelation", "correlation"));
}

TEST(Problem, IgnoresTheProgramsLocale) {
    struct Grouped : std::numpunct<char> {
        [[nodiscard]] std::string do_grouping() const override { return "\3"; }
    };
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Grouped));
    EXPECT_EQ(canonical("correlation shape=1x2x1000x2000"), "correlation shape=1x2x1000x2000");
    std::locale::global(before);
}

TEST(Dims, RefusesWhatItCannotHoldOrCount) {
    EXPECT_THAT([] { return Dims({1, 2, 3, 4, 5, 6, 7, 8, 9}); }, Fails(ErrorKind::invalid, "8"));
    EXPECT_THAT([] { return Dims({1LL << 40, 1LL << 40}).elements(); },
                Fails(ErrorKind::invalid, "elements"));
}

}  // namespace
}  // namespace saltern::test
