// Winograd's method inside convolution and deconvolution: each tile forced, and the choice among them.

#include "runtime/convolution/winograd/tiled_image.h"
#include "tests/convolution/expectations.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

using convolution::winograd::tile_shapes;
using convolution::winograd::TileShape;
using detail::concat;

std::vector<Subject> products_on_cpus() {
    std::vector<Subject> subjects = hand_written_subjects_of("convolution");
    std::erase_if(subjects, [](const Subject& subject) {
        return subject.row.backend != Backend::cpu || subject.row.name.find("depthwise") != std::string::npos;
    });
    return subjects;
}

class Tiled : public Sweeping {
protected:
    [[nodiscard]] bool gives_weights() const { return op().name.ends_with("weights"); }

    /// Makes the row one that has only this tile, as `saltern try --set tile=...` would compile it.
    void force(const TileShape& shape) {
        const auto common = kernels().first(convolution::activate_kernel.index + 1);
        const size_t first =
            convolution::winograd::transform_slots({}, detail::find_target(GetParam().row.target), shape)
                .input.index;
        own_kernels_.assign(common.begin(), common.end());
        std::ranges::copy(kernels().subspan(first, 3), std::back_inserter(own_kernels_));
        set_kernels(own_kernels_);
        set_knob("tile", shape.name);
    }

    /// A kernel's length along an axis that the tile filters. Its last phase or part may lack a tap.
    [[nodiscard]] int64_t draw_taps(const TileShape& shape, int64_t stride, const Dice& dice) const {
        const int64_t taps = gives_weights() ? shape.along.outputs : shape.along.taps;
        const int64_t parts = shape.along.takes_parts() ? dice.from(1, 2) : 1;
        return parts * taps * stride - dice.from(0, taps > 2 ? 1 : stride - 1);
    }

    /// A layer that the tile fits, with a stride or a dilation on some axes, and a last tile of any width.
    [[nodiscard]] std::string draw(const TileShape& shape, std::mt19937& random) const {
        const Dice dice{random};
        const auto rank = static_cast<int>(dice.from(shape.axes, dice.from(0, 2) == 0 ? 3 : 2));
        const int main_axis = static_cast<int>(dice.from(0, rank - 1));
        const int64_t groups = gives_weights() || dice.from(0, 3) > 0 ? 1 : 2;
        const auto channels = [&] {
            return groups * dice.from(gives_weights() ? 16 : 1, rank == 3 ? 17 : 37);
        };
        Dims extents = {dice.from(1, 2), channels()};
        Dims kernel, stride, dilation, before, after;
        for (int axis = 0; axis < rank; ++axis) {
            const bool filters = shape.axes == 2 ? axis >= rank - 2 : axis == main_axis;
            const int64_t kind = rank == 3 && !filters ? 0 : dice.from(0, 2);
            stride.push_back(kind == 1 && groups == 1 ? 2 : 1);
            dilation.push_back(kind == 2 ? 2 : 1);
            kernel.push_back(filters ? draw_taps(shape, stride[axis], dice) : dice.from(1, 2));
            const int64_t span = (kernel[axis] - 1) * dilation[axis] + 1;
            before.push_back(dice.from(0, span / 2));
            after.push_back(dice.from(0, (span - 1) / 2));
            extents.push_back(span - before[axis] - after[axis] +
                              dice.from(0, filters ? 2 * shape.along.points() : 2));
        }
        return concat("shape=", extents, " out_channels=", channels(), " groups=", groups, " kernel=", kernel,
                      " stride=", stride, " dilation=", dilation, " pad_begin=", before, " pad_end=", after,
                      dice.pick({"", " layout=nhwc"}));
    }

    /// Calls `visit` with that many plans for each tile, of which a sampled run takes a few.
    void for_each_plan(int count, const std::string& more, const std::function<void(const Plan&)>& visit) {
        std::mt19937 random(more.size());
        for (const TileShape& shape : tile_shapes) {
            if (sampling() && !must_run_each_kernel && random() % 8 != 0 && shape.id != 2) {
                continue;
            }
            force(shape);
            for (int found = 0; found < (sampling() ? 1 : count);) {
                const Problem problem = adapted(draw(shape, random), more);
                if (signature_of(op(), problem).flops < 2e7) {
                    const Plan plan = forced_plan(problem);
                    EXPECT_EQ(plan.method(), convolution::winograd::name_of(shape));
                    visit(plan);
                    ++found;
                }
            }
        }
    }

    bool must_run_each_kernel = false;

private:
    std::vector<Kernel> own_kernels_;
};

TEST_P(Tiled, IsRightWithEveryTile) {
    // A target's rows share their transforms.
    must_run_each_kernel = GetParam().row.name.ends_with("general") && op().name == "deconvolution";
    for_each_plan(4, "", expect_right);
}

TEST_P(Tiled, IsRightInPiecesWithinItsScratchBound) {
    set_knob("cache_kb", "32");
    for_each_plan(1, " dtype=bf16 scale=0.5", [&](const Plan& first) {
        const Context context({.threads = 1, .poison_scratch = true});
        const Plan plan = forced_plan(first.signature().problem, context);
        const reference::Trial& trial = trial_for(plan.signature(), 1000);
        const std::vector<HostTensor> outputs = evaluate(first, trial.inputs());
        EXPECT_EQ(trial.judge(outputs).fault, "") << plan.signature().problem.text();
        EXPECT_TRUE(evaluate(first, trial.inputs()) == outputs);
        EXPECT_EQ(trial.judge(evaluate(plan, trial.inputs())).fault, "");
        EXPECT_LE(context.scratch_high_water(), plan.scratch_bytes()) << plan.signature().problem.text();
    });
}

INSTANTIATE_TEST_SUITE_P(, Tiled, testing::ValuesIn(products_on_cpus()), subject_name);

// The rows of one target share their transforms, so one row of each stands for the rest.
class TiledGenerally : public Tiled {};

std::vector<Subject> general_products() {
    std::vector<Subject> subjects = products_on_cpus();
    std::erase_if(subjects, [](const Subject& subject) { return !subject.row.name.ends_with("general"); });
    return subjects;
}

TEST_P(TiledGenerally, CarriesNanAndInfinityToJustWhatDependsOnThem) {
    for_each_plan(1, "", expect_exact_reach);
}

TEST_P(TiledGenerally, TakesAnyStrides) {
    std::mt19937 random(4);
    for_each_plan(1, " bias=true", [&](const Plan& plan) {
        const reference::Trial& trial = trial_for(plan.signature(), 1000);
        const auto strides_of = [&](const Dims& shape) { return random_strides(shape, random); };
        EXPECT_EQ(trial.judge(evaluate_strided(plan, trial.inputs(), Edge::first, strides_of)).fault, "")
            << plan.signature().problem.text();
    });
}

INSTANTIATE_TEST_SUITE_P(, TiledGenerally, testing::ValuesIn(general_products()), subject_name);

class TiledForward : public Tiled {};

TEST_P(TiledForward, FusesBothEnds) {
    for (const char* ends : fused_ends) {
        for_each_plan(1, ends, expect_right);
    }
    for_each_plan(1, " layout=nhwc sum=0.5", expect_right_in_a_slice_of_channels);
}

INSTANTIATE_TEST_SUITE_P(, TiledForward, testing::ValuesIn(forwards_among(general_products())), subject_name);

TEST(TileChoice, IsWinogradsMethodWhereThatSavesMuchAndIsAllowed) {
    for (const std::string layer :
         {"convolution shape=1x128x40x40 out_channels=128 kernel=3 padding=1",
          "convolution shape=1x128x40x40 out_channels=128 kernel=3 dilation=2",
          "convolution shape=1x128x40x40 out_channels=128 kernel=5,1",
          "convolution shape=1x128x2000 out_channels=128 kernel=11 dilation=3",
          "convolution shape=1x64x16x16x16 out_channels=64 kernel=3",
          "convolution_backward_weights shape=8x128x40x40 out_channels=128 kernel=3",
          "deconvolution shape=1x256x40x40 out_channels=128 kernel=4 stride=2",
          "deconvolution_backward_data shape=1x256x900 out_channels=128 kernel=16 stride=8"}) {
        EXPECT_THAT(plan_for(layer).method(), testing::StartsWith("F(")) << layer;
        EXPECT_THAT(plan_for(layer + " winograd=false").method(), testing::Not(testing::StartsWith("F(")))
            << layer;
    }
    EXPECT_EQ(plan_for("convolution shape=1x3x90x90 out_channels=64 kernel=3").method(), "phases");
    EXPECT_EQ(plan_for("deconvolution shape=1x512x2x2 out_channels=256 kernel=4 stride=2 padding=1").method(),
              "phases");
}

TEST(TileChoice, LetsPlansWithOtherTilesSharePackedWeights) {
    const Context context(strict);
    const auto of_size = [&](const char* shape) {
        return plan_for(concat("convolution out_channels=64 kernel=3 padding=1 shape=", shape), context);
    };
    const Plan small = of_size("1x64x2x2");
    const Plan large = of_size("1x64x30x30");
    ASSERT_NE(small.method(), large.method());
    for (const auto& [packing, running] : {std::pair(small, large), std::pair(large, small)}) {
        const reference::Trial& trial = trial_for(running.signature(), 1000);
        std::vector<HostTensor> outputs = reference::blank_outputs(running.signature());
        running.run(std::array<ConstView, 1>{trial.inputs()[0].view()},
                    packing.pack(trial.inputs()[1].view()), std::array{outputs[0].view()});
        EXPECT_EQ(trial.judge(outputs).fault, "");
    }
}

TEST(TileChoice, TakesTheFastestMethodWhoseWeightsFitALimit) {
    const Plan plan = plan_for("convolution shape=1x64x30x30 out_channels=64 kernel=3", Context(strict));
    const reference::Trial& trial = trial_for(plan.signature(), 1000);
    const ConstView weights = trial.inputs()[1].view();
    std::vector<std::optional<std::string>> methods;
    size_t limit = plan.pack(weights).bytes();
    while (const std::optional<PackedWeights> packed = plan.pack_within(weights, limit)) {
        ASSERT_LE(packed->bytes(), limit);
        std::vector<HostTensor> outputs = reference::blank_outputs(plan.signature());
        plan.run(std::array<ConstView, 1>{trial.inputs()[0].view()}, *packed, std::array{outputs[0].view()});
        EXPECT_EQ(trial.judge(outputs).fault, "");
        methods.push_back(plan.method(*packed));
        limit = packed->bytes() - 1;
    }
    ASSERT_GE(methods.size(), 2);
    EXPECT_EQ(methods.front(), plan.method());
    EXPECT_EQ(methods.back(), "phases");
    EXPECT_EQ(plan_for("convolution shape=1x64x30x30 out_channels=32 kernel=3").method(plan.pack(weights)),
              std::nullopt);
}

}  // namespace
}  // namespace saltern::test
