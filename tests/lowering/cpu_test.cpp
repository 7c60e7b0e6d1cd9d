#include "generators/common/storage.h"
#include "generators/lowering/expressions.h"
#include "generators/lowering/loops.h"
#include "generators/lowering/passes.h"
#include "generators/lowering/prefetch.h"
#include "generators/lowering/turned_lanes.h"
#include "tests/lowering/lowering.h"

namespace saltern::test {
namespace {

using namespace Halide;
using namespace generators;
using testing::HasSubstr;
using testing::Not;

class ForCpus : public testing::Test {
protected:
    /// One loop of vectors, with no ends peeled off.
    [[nodiscard]] Func vectors_of(const Expr& value, TailStrategy tail = TailStrategy::RoundUp) const {
        Func output("output");
        output(x) = value;
        output.vectorize(x, 8, tail).never_partition_all();
        return output;
    }

    const Var x{"x"};
    const Var y{"y"};
    ImageParam input{Float(32), 1, "input"};
    const Param<int> shift{"shift"};
    const Expr last = input.dim(0).extent() - 1;
};

TEST_F(ForCpus, AClampedIndexLoadsLaneByLane) {
    EXPECT_THAT(stmt_of(vectors_of(input(clamp(x + shift, 0, last)))), Not(HasSubstr("input[ramp(")));
    EXPECT_THAT(stmt_of(vectors_of(input(promised_within(x + shift, 0, last)))), HasSubstr("input[ramp("));
}

TEST_F(ForCpus, APermutedIndexLoadsSeveralVectors) {
    const auto loads = [&](const Expr& value) {
        Pipeline pipeline(vectors_of(value));
        add_lane_shuffles(pipeline);
        return occurrences(stmt_of(pipeline), "input[");
    };
    EXPECT_GT(loads(input(x / 2 * 2 + (x + 1) % 2)), 1);
    EXPECT_EQ(loads(turned_lanes(input(x), 2, 1)), 1);
}

TEST_F(ForCpus, TheLastTwoTasksOverlap) {
    Func output("output");
    output(x) = input(x);
    const Var task("task"), lane("lane");
    output.split(x, task, x, 64).parallel(task).split(x, x, lane, 8).vectorize(lane);
    const auto is_shifted = [&] {
        return stmt_of(output).find("output.extent.0 + -64") != std::string::npos;
    };
    EXPECT_TRUE(is_shifted());
    make_repeatable(output);
    EXPECT_FALSE(is_shifted());
}

TEST_F(ForCpus, ABoundaryConditionIsNoMaskedLoad) {
    const Expr at = x + shift;
    const Expr exterior = BoundaryConditions::constant_exterior(input, 0.0F)(at);
    EXPECT_THAT(assembly_of(vectors_of(exterior)), Not(HasSubstr("vmaskmovps")));
    const Expr masked = load_if(at >= 0 && at <= last, input(promised_within(at, 0, last)));
    EXPECT_THAT(assembly_of(vectors_of(masked)), HasSubstr("vmaskmovps"));
}

TEST_F(ForCpus, AConditionOnAnInputJoinsThoseOfTheInnermostLoop) {
    const auto passes_over_the_inner_loop = [&](const auto& read) {
        RDom terms(0, 8, 0, 8, "terms");
        const Expr term = input(x + terms.x);
        terms.where(read(terms.y) > 0);
        terms.where(term < 5);
        Func sums("sums");
        sums(x) += term;
        const std::string code = stmt_of(sums);
        return code.find("< input[") < code.find("terms$x, 0, 8");
    };
    EXPECT_FALSE(passes_over_the_inner_loop([&](const Expr& index) { return input(index); }));
    EXPECT_TRUE(
        passes_over_the_inner_loop([&](const Expr& index) { return for_a_condition(input, {index}); }));
}

TEST_F(ForCpus, AConditionNarrowsTheRegionOfAProducer) {
    const auto lowered = [&](const auto& hide) {
        Func tile("tile"), sums("sums");
        tile(x) = input(x) * 2;
        RDom terms(0, 8, "terms");
        terms.where(hide(terms < shift));
        sums(x) += tile(terms);
        tile.compute_root();
        return stmt_of(sums);
    };
    EXPECT_THAT(lowered(std::identity()), Not(HasSubstr("for (tile.s0.x, 0, 8)")));
    EXPECT_THAT(lowered(opaque), HasSubstr("for (tile.s0.x, 0, 8)"));
}

TEST_F(ForCpus, AFactorOfOneOrZeroBecomesAChoice) {
    const auto has_choice_of_loads = [&](const Expr& factor) {
        return assembly_of(vectors_of(factor * input(x))).find("vmulps") == std::string::npos;
    };
    EXPECT_TRUE(has_choice_of_loads(select(shift > 0, 1.0F, 0.0F)));
    EXPECT_FALSE(has_choice_of_loads(one_if(shift > 0)));
}

TEST_F(ForCpus, FusedLoopsLoseTheirBounds) {
    const Var z("z"), w("w"), task("task");
    const auto holds_one_row = [&](const auto& fuse) {
        Func row("row"), output("output");
        row(x, y, z, w) = input(x) + y + z + w;
        output(x, y, z, w) = row(x, y, z, w) + row(x + 1, y, z, w);
        row.compute_at(output, fuse(output.bound(x, 0, 8)));
        return stmt_of(output).find("allocate row[float32 * 9]") != std::string::npos;
    };
    EXPECT_FALSE(holds_one_row([&](Func& output) {
        output.fuse(y, z, task).fuse(task, w, task);
        return Var(task);
    }));
    EXPECT_TRUE(holds_one_row([&](Func& output) { return fuse_loops(output, {y, z, w}, task); }));
}

TEST_F(ForCpus, AScattersLoopsCannotBeReordered) {
    const RDom r(0, 4, 0, 4, "r");
    Func target("target");
    target(x) = undef<float>();
    target(clamp(r.x * shift + r.y, 0, 99)) = input(r.x + r.y);
    EXPECT_THROW(target.update().reorder(r.y, r.x), CompileError);
    EXPECT_NO_THROW(scatter_of(target).reorder(r.y, r.x));
}

TEST_F(ForCpus, AFullVectorIsStoredUnderAMask) {
    const auto stores = [&](bool mended) {
        Pipeline pipeline(vectors_of(store_if(x < shift, input(x))));
        if (mended) {
            store_whole_vectors_unmasked(pipeline);
        }
        const std::string stmt = stmt_of(pipeline);
        return occurrences(stmt, "output[ramp(") - occurrences(stmt, "predicate (");
    };
    EXPECT_EQ(stores(false), 0);
    EXPECT_EQ(stores(true), 1);
}

TEST_F(ForCpus, PrefetchesAreNonTemporal) {
    EXPECT_THAT(assembly_of(vectors_of(input(x)).prefetch(input, x, x, 64)), HasSubstr("prefetchnta"));
    Pipeline pipeline(vectors_of(input(x)));
    add_prefetches(pipeline, {{"input", 64}});
    EXPECT_THAT(assembly_of(pipeline), HasSubstr("prefetcht0"));
}

TEST_F(ForCpus, APrefetchMayUseALoopThatHasOneIteration) {
    Func output("output");
    output(x, y) = input(x);
    Pipeline pipeline(output.bound(y, 0, 1).vectorize(x, 8));
    add_prefetches(pipeline, {{"input", 64 + y}});
    EXPECT_THAT(assembly_of(pipeline), HasSubstr("prefetcht0"));
}

TEST_F(ForCpus, Float16IsEmulatedOnArmThoughEveryAArch64ConvertsIt) {
    const ImageParam stored(UInt(16), 1, "stored");
    const auto widened = [&](const char* target) {
        return vectors_of(Storage(DataType::f16, detail::find_target(target)).widen(stored(x)));
    };
    EXPECT_THAT(assembly_of(widened("x86-avx2"), Target("arm-64-linux-no_runtime")), Not(HasSubstr("fcvtl")));
    EXPECT_THAT(assembly_of(widened("x86-avx2")), HasSubstr("vcvtph2ps"));
}

TEST_F(ForCpus, NarrowingToBfloat16LosesANan) {
    Param<uint32_t> bits("bits");
    bits.set(0x7fffffff);
    const Expr nan = reinterpret<float>(bits);
    const Storage storage(DataType::bf16, detail::find_target("x86-baseline"));
    EXPECT_EQ(evaluate<uint16_t>(reinterpret<uint16_t>(cast(BFloat(16), nan))), 0x8000);
    EXPECT_EQ(evaluate<uint16_t>(storage.narrow(nan)), 0x7fff);
}

}  // namespace
}  // namespace saltern::test
