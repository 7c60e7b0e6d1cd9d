#include "generators/lowering/loops.h"
#include "generators/lowering/module.h"
#include "generators/lowering/passes.h"
#include "generators/lowering/saved_schedule.h"
#include "saltern/error.h"
#include "tests/lowering/lowering.h"

namespace saltern::test {
namespace {

using namespace Halide;
using namespace generators;
using testing::HasSubstr;
using testing::Not;

class ForGpus : public testing::Test {
protected:
    ForGpus() {
        stage(x) = input(x) * 2;
        output(x) = stage(x) + 1;
        output.gpu_tile(x, block, thread, 32);
    }

    [[nodiscard]] Pipeline with(void (*pass)(Pipeline&)) const {
        Pipeline pipeline(output);
        pass(pipeline);
        return pipeline;
    }

    const Var x{"x"};
    const Var block{"block"};
    const Var thread{"thread"};
    ImageParam input{Float(32), 1, "input"};
    Func stage{"stage"};
    Func output{"output"};
};

TEST_F(ForGpus, EachThreadGetsRegistersForItsWholeGroup) {
    stage.compute_at(output, block).store_in(MemoryType::Register).gpu_threads(x);
    EXPECT_THAT(stmt_of(output, opencl), HasSubstr("allocate stage.0[float32 * 32] in Register"));
    EXPECT_THAT(stmt_of(with(keep_each_threads_own_registers), opencl),
                HasSubstr("allocate stage.0[float32 * 1] in Register"));
}

TEST_F(ForGpus, BarriersGuardNothingButRegistersAndChecks) {
    stage.compute_at(output, block).store_in(MemoryType::Register).gpu_threads(x);
    EXPECT_THAT(opencl_of(output), HasSubstr("barrier("));
    EXPECT_THAT(opencl_of(with(drop_needless_barriers)), Not(HasSubstr("barrier(")));
}

TEST_F(ForGpus, ABarrierAfterLocalMemoryStays) {
    stage.compute_at(output, block).store_in(MemoryType::GPUShared).gpu_threads(x);
    EXPECT_THAT(opencl_of(with(drop_needless_barriers)), HasSubstr("CLK_LOCAL_MEM_FENCE)"));
}

TEST_F(ForGpus, ASliceIsOnlyLoadedOnceTheLastHasBeenUsed) {
    const RDom terms(0, 32, 0, input.width() / 32, "terms");
    const RVar ahead = fetching_ahead();
    Func sums("sums");
    sums(x) = 0.0F;
    sums(x) += stage(terms.y * 32 + terms.x) * x;
    sums.gpu_tile(x, block, thread, 32, TailStrategy::RoundUp);
    sums.update()
        .split(x, block, thread, 32)
        .split(terms.y, ahead, RVar("once"), 1)
        .reorder(terms.x, thread, ahead);
    sums.update().gpu_threads(thread).gpu_blocks(block);
    stage.compute_at(sums, ahead).gpu_threads(x);
    const auto loads_between_the_barriers = [](const Pipeline& pipeline) {
        const std::string source = opencl_of(pipeline);
        const size_t first = source.find("barrier(");
        return occurrences(source.substr(first, source.rfind("barrier(") - first), "_input");
    };
    EXPECT_EQ(loads_between_the_barriers(sums), 0);
    Pipeline mended(sums);
    fetch_slices_ahead(mended);
    EXPECT_GT(loads_between_the_barriers(mended), 0);
}

TEST_F(ForGpus, AGridIsLaunchedWholeHoweverTallItIs) {
    const Var y("y");
    Func rows("rows");
    rows(x, y) = input(x) + y;
    rows.gpu_tile(x, block, thread, 32).gpu_blocks(y);
    EXPECT_THAT(stmt_of(rows, opencl), Not(HasSubstr("65535")));
    Pipeline mended(rows);
    split_tall_grids(mended);
    EXPECT_THAT(stmt_of(mended, opencl), HasSubstr("65535"));
}

TEST_F(ForGpus, LocalMemoryIsNamedAfterAllItsStages) {
    Func other("other"), both("both");
    other(x) = input(x) + 3;
    both(x) = stage(x) + other(x);
    both.gpu_tile(x, block, thread, 32);
    for (Func staged : {stage, other}) {
        staged.compute_at(both, block).gpu_threads(x);
    }
    EXPECT_THAT(opencl_of(both), testing::ContainsRegex(R"(allocgroup_\w+(stage\w+other|other\w+stage))"));
    Pipeline mended(both);
    shorten_local_names(mended);
    EXPECT_THAT(opencl_of(mended), Not(HasSubstr("allocgroup")));
}

TEST_F(ForGpus, PtxUsesSharedMemoryWithoutDeclaringIt) {
    const Target cuda("x86-64-linux-cuda-cuda_capability_50-no_runtime");
    stage.compute_at(output, block).gpu_threads(x);
    const std::string stock = device_code(module_of(output, cuda));
    EXPECT_THAT(stock, testing::AllOf(HasSubstr("st.shared"), Not(HasSubstr(".extern .shared"))));
    const std::string mended = device_code(lower({output, {input}}, "mended", cuda, true));
    EXPECT_THAT(mended, HasSubstr(".extern .shared"));
    EXPECT_EQ(occurrences(mended, "[place"), occurrences(stock, ".shared"));
}

TEST_F(ForGpus, OpenclKernelsTakeNoOffsetIntoTheirMemory) {
    EXPECT_THAT(opencl_of(output), Not(testing::ContainsRegex("offset|_first")));
    const std::string mended = opencl_of(with(index_opencl_views));
    EXPECT_THAT(mended, testing::ContainsRegex(R"(saltern_index\(\w+, _input\w*_first)"));
    EXPECT_THAT(mended, testing::ContainsRegex(R"(saltern_index\(\w+, _output\w*_first)"));
}

TEST_F(ForGpus, AStageWithoutAGpuScheduleQuietlyRunsOnTheHost) {
    stage.compute_root();
    EXPECT_THAT(stmt_of(output, opencl), HasSubstr("halide_copy_to_host"));
    const Pipeline checked = with([](Pipeline& pipeline) { refuse_unbounded_gpu_stages(pipeline, true); });
    EXPECT_THROW(stmt_of(checked, opencl), saltern::Error);
}

TEST_F(ForGpus, AWrongBoundIsNotCheckedInsideAKernel) {
    const Param<int> apart("apart");
    Func pairs("pairs");
    pairs(x) = stage(x) + stage(x + apart);
    pairs.gpu_tile(x, block, thread, 32);
    stage.compute_at(pairs, thread).bound_extent(x, 2);
    EXPECT_THAT(opencl_of(pairs), Not(HasSubstr("halide_error")));
    Pipeline checked(pairs);
    refuse_unbounded_gpu_stages(checked, false);
    EXPECT_THROW(stmt_of(checked, opencl), saltern::Error);
}

TEST_F(ForGpus, EveryModulesDeviceCodeHasOneName) {
    const auto name_in = [](const Module& module) { return module.buffers().at(0).name(); };
    EXPECT_EQ(name_in(module_of(output, opencl, "one")), name_in(module_of(output, opencl, "other")));
    EXPECT_NE(name_in(lower({output, {input}}, "one", opencl, true)),
              name_in(lower({output, {input}}, "other", opencl, true)));
}

TEST(Modules, LinkingForgetsStrictFloats) {
    const Var x("x");
    const ImageParam input(Float(32), 1, "input");
    Func output("output");
    output(x) = strict_float(input(x) + 1);
    const Module module = module_of(output, avx2);
    ASSERT_TRUE(module.any_strict_float());
    EXPECT_FALSE(link_modules("linked", {module}).any_strict_float());
    EXPECT_TRUE(link("linked", {module}).any_strict_float());
}

TEST(SavedSchedules, HalidesOwnFindStagesByTheirIndex) {
    ImageParam input(Float(32), 1, "input");
    const auto blur = [&] {
        const Var x("x");
        Func output("blurred");
        output(x) = input(x) + input(x + 1);
        input.set_estimates({{0, 1001}});
        return Pipeline(output.set_estimates({{0, 1000}}));
    };
    const Pipeline searched = blur();
    const std::string saved = autoschedule(searched, avx2, "Mullapudi2016");
    EXPECT_THAT(blur().apply_autoscheduler(avx2, {"Mullapudi2016"}).schedule_source, HasSubstr("get_func("));

    EXPECT_THAT(saved, HasSubstr("\nblurred\n"));
    const Pipeline replayed = blur();
    apply_schedule(saved, replayed);
    EXPECT_THAT(loop_nest(replayed), testing::AllOf(HasSubstr("parallel"), HasSubstr("vectorized")));
}

}  // namespace
}  // namespace saltern::test
