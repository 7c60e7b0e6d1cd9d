// The C interface. tests/package compiles a program in C against it.

#include "saltern/c_api.h"

#include "tests/support/support.h"

namespace saltern::test {
namespace {

std::vector<DLTensor> dlpack_of(const std::vector<HostTensor>& tensors, const saltern_tensor_spec* specs,
                                DLDataType type) {
    std::vector<DLTensor> described;
    for (const HostTensor& tensor : tensors) {
        const saltern_tensor_spec& spec = specs[described.size()];
        described.push_back({const_cast<void*>(tensor.view().data),
                             {kDLCPU, 0},
                             spec.ndim,
                             type,
                             const_cast<int64_t*>(spec.shape),
                             nullptr,
                             0});
    }
    return described;
}

class CApi : public testing::Test {
protected:
    void SetUp() override {
        options.size = sizeof(options);
        options.threads = strict.threads;
        open();
    }

    void TearDown() override {
        saltern_context_destroy(context);
        saltern_plan_destroy(plan);
    }

    void open() {
        saltern_context_destroy(context);
        ASSERT_EQ(saltern_context_create(&options, &context), SALTERN_OK) << saltern_last_error();
    }

    void prepare(const std::string& problem) {
        saltern_plan_destroy(plan);
        ASSERT_EQ(saltern_plan_create(context, saltern_all_operators(), problem.c_str(), &plan), SALTERN_OK)
            << saltern_last_error();
        const Plan twin = plan_for(problem);
        inputs = random_inputs(twin.signature());
        outputs = reference::blank_outputs(twin.signature());
        expected = evaluate(twin, inputs);
        info = saltern_plan_describe(plan);
        in = dlpack_of(inputs, info->inputs, info->dtype);
        out = dlpack_of(outputs, info->outputs, info->dtype);
        EXPECT_EQ(info->implementation, twin.implementation().name);
    }

    saltern_status run() { return saltern_plan_run(plan, in.data(), in.size(), out.data(), out.size()); }

    static void expect_failure(saltern_status status, saltern_status wanted, const char* cause) {
        EXPECT_EQ(status, wanted);
        EXPECT_THAT(saltern_last_error(), HasSubstr(cause));
    }

    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): zero is the CPU.
    saltern_context_options options = {};
    saltern_context* context = nullptr;
    saltern_plan* plan = nullptr;
    const saltern_plan_info* info = nullptr;
    std::vector<HostTensor> inputs, outputs, expected;
    std::vector<DLTensor> in, out;
};

TEST_F(CApi, RunsEveryOperatorAsTheLibraryDoes) {
    for (const std::string& problem : a_large_problem_of_each_operator()) {
        prepare(problem);
        EXPECT_EQ(run(), SALTERN_OK) << saltern_last_error();
        EXPECT_EQ(saltern_context_wait(context), SALTERN_OK);
        EXPECT_TRUE(outputs == expected) << problem;
    }
}

TEST_F(CApi, TakesEveryTypeAndStridesWithAnOffset) {
    for (const char* type : {"f16", "bf16", "f64", "f32"}) {
        prepare(std::string("vol2col shape=1x1x6 kernel=1 dtype=") + type);
        std::array<int64_t, 3> reversed = {6, 6, -1};
        in[0].strides = reversed.data();
        in[0].byte_offset = 5 * info->dtype.bits / 8;
        ASSERT_EQ(run(), SALTERN_OK) << saltern_last_error();
        const std::vector<double> given = values_of(inputs[0]);
        EXPECT_THAT(values_of(outputs[0]), testing::ElementsAreArray(given.rbegin(), given.rend()));
    }
}

TEST_F(CApi, RunsOnPackedWeights) {
    prepare("deconvolution shape=1x5x4x6 out_channels=3 kernel=3 stride=2 bias=true");
    ASSERT_EQ(info->weights, 1);
    EXPECT_STREQ(info->inputs[2].name, "bias");
    saltern_weights* packed = nullptr;
    ASSERT_EQ(saltern_plan_pack(plan, &in[1], &packed), SALTERN_OK);
    in.erase(in.begin() + 1);
    EXPECT_EQ(saltern_plan_run_packed(plan, in.data(), in.size(), packed, out.data(), out.size()),
              SALTERN_OK);
    EXPECT_TRUE(outputs == expected);
    saltern_weights_destroy(packed);
}

TEST_F(CApi, ReportsTheCallersAllocatorRunningOut) {
    GuardedScratch scratch(Edge::last);
    const Allocator allocator = scratch.allocator();
    options.allocate = allocator.allocate;
    options.release = allocator.release;
    options.user = allocator.user;
    open();
    prepare("correlation shape=1x4x9x17 dtype=f16");
    scratch.fail_after(0);
    expect_failure(run(), SALTERN_OUT_OF_MEMORY, "allocate");
    EXPECT_EQ(run(), SALTERN_OK);
    EXPECT_TRUE(outputs == expected);
}

TEST_F(CApi, RefusesABadPlanOrContext) {
    const auto create = [&](const char* problem) {
        return saltern_plan_create(context, saltern_lrn_operators(), problem, &plan);
    };
    expect_failure(create("lrn shape=1x2x3 size=0"), SALTERN_INVALID, "size=0");
    expect_failure(create("lrn shape=1x2x3 size=3 dtype=f64"), SALTERN_UNSUPPORTED, "f64");
    expect_failure(create("vol2col shape=1x2x3 kernel=1"), SALTERN_INVALID,
                   "the operators are lrn, lrn_backward");
    expect_failure(create(nullptr), SALTERN_INVALID, "problem is a null pointer");
    EXPECT_EQ(plan, nullptr);
    expect_failure(run(), SALTERN_INVALID, "plan is a null pointer");

    saltern_context* other = context;
    options.device.device_type = kDLMetal;
    expect_failure(saltern_context_create(&options, &other), SALTERN_UNSUPPORTED, "device_type=8");
    options.size = 0;
    expect_failure(saltern_context_create(&options, &other), SALTERN_INVALID, "size=0");
    EXPECT_EQ(other, nullptr);
}

TEST_F(CApi, RefusesABadTensor) {
    prepare("lrn shape=1x2x3 size=3");
    const DLTensor good = in[0];
    const auto run_with = [&](auto change) {
        change(in[0] = good);
        return run();
    };
    expect_failure(run_with([](DLTensor& x) { x.dtype.code = kDLInt; }), SALTERN_UNSUPPORTED,
                   "code=0 bits=32");
    expect_failure(run_with([](DLTensor& x) { x.ndim = 9; }), SALTERN_INVALID, "ndim=9");
    expect_failure(run_with([](DLTensor& x) { x.ndim = 2; }), SALTERN_INVALID, "has shape 1x2");
    expect_failure(run_with([](DLTensor& x) { x.shape = nullptr; }), SALTERN_INVALID, "null pointer");
    expect_failure(run_with([](DLTensor& x) { x.byte_offset = UINT64_MAX; }), SALTERN_INVALID, "byte_offset");
    expect_failure(run_with([](DLTensor& x) { x.device.device_type = kDLCUDA; }), SALTERN_INVALID,
                   "cuda memory");
    expect_failure(saltern_plan_run(plan, nullptr, 1, out.data(), 1), SALTERN_INVALID,
                   "inputs is a null pointer");
}

}  // namespace
}  // namespace saltern::test
