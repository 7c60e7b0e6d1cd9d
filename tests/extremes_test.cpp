// Every implementation at the ends of its ranges: empty tensors, huge keys, and strides near 32 bits.

#include <sys/mman.h>

#include <cstring>

#include "runtime/problem/text.h"
#include "tests/support/sweeping.h"

namespace saltern::test {
namespace {

/// A dense tensor, except along one axis. Only the pages that hold elements are ever touched.
class Stretched {
public:
    Stretched(const HostTensor& tensor, int axis, int64_t stride)
        : view_{.type = tensor.type(), .shape = tensor.shape()} {
        view_.strides[axis] = stride;
        bytes_ = (tensor.size() + (view_.shape[axis] - 1) * stride) * size_of(view_.type);
        view_.data =
            mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        for (int64_t index = 0; index < tensor.size(); ++index) {
            std::memcpy(element(index),
                        static_cast<const char*>(tensor.view().data) + index * size_of(view_.type),
                        size_of(view_.type));
        }
    }
    Stretched(const Stretched&) = delete;
    Stretched& operator=(const Stretched&) = delete;
    ~Stretched() { munmap(view_.data, bytes_); }

    [[nodiscard]] const View& view() const { return view_; }

    void copy_to(HostTensor& tensor) const {
        for (int64_t index = 0; index < tensor.size(); ++index) {
            std::memcpy(static_cast<char*>(tensor.view().data) + index * size_of(view_.type), element(index),
                        size_of(view_.type));
        }
    }

private:
    [[nodiscard]] char* element(int64_t index) const {
        int64_t place = 0;
        for (int axis = view_.shape.rank() - 1; axis >= 0; index /= view_.shape[axis--]) {
            place += index % view_.shape[axis] * view_.strides[axis];
        }
        return static_cast<char*>(view_.data) + place * size_of(view_.type);
    }

    View view_;
    size_t bytes_;
};

/// `which` counts the inputs, and then the outputs.
std::string fault_when_stretched(const Plan& plan, size_t which, int axis, int64_t reach) {
    const reference::Trial& trial = trial_for(plan.signature(), 256);
    std::vector<HostTensor> results = reference::blank_outputs(plan.signature());
    std::vector<ConstView> inputs;
    std::vector<View> outputs;
    std::ranges::transform(trial.inputs(), std::back_inserter(inputs),
                           [](const HostTensor& input) { return input.view(); });
    std::ranges::transform(results, std::back_inserter(outputs),
                           [](HostTensor& result) { return result.view(); });

    const bool is_input = which < inputs.size();
    const HostTensor& tensor = is_input ? trial.inputs()[which] : results[which - inputs.size()];
    const Stretched far(tensor, axis, (reach - tensor.size()) / tensor.shape()[axis]);
    is_input ? void(inputs[which] = far.view()) : void(outputs[which - inputs.size()] = far.view());
    plan.run(inputs, outputs);
    if (!is_input) {
        far.copy_to(results[which - inputs.size()]);
    }
    return trial.judge(results).fault;
}

class AtExtremes : public Sweeping {};

TEST_P(AtExtremes, IsRightWithHugeKeys) {
    if (problems().extreme == nullptr) {
        GTEST_SKIP() << "the family has no key that can be huge while its tensors are small";
    }
    std::mt19937 random(4);
    std::ranges::for_each(random_plans(30, random, shared_context(backend()), problems().extreme),
                          expect_right);
}

// A kernel takes the first of these views as it is, and the second in pieces or as a copy.
TEST_P(AtExtremes, IsRightWithStridesThatNearlyFill32BitsOrPassThem) {
    if (backend() != Backend::cpu) {
        GTEST_SKIP() << "only the CPU can leave most of a tensor's memory unmapped";
    }
    const Plan plan = plans(problems().small).at(0);
    std::vector<TensorSpec> tensors = plan.signature().inputs;
    std::ranges::copy(plan.signature().outputs, std::back_inserter(tensors));
    for (size_t which = 0; which < tensors.size(); ++which) {
        for (int axis = 0; axis < tensors[which].shape.rank(); ++axis) {
            for (const int64_t reach : {int64_t{INT32_MAX}, int64_t{1} << 32}) {
                EXPECT_EQ(fault_when_stretched(plan, which, axis, reach), "")
                    << plan.signature().problem.text() << ": axis " << axis << " of " << tensors[which].name
                    << " reaches " << reach;
            }
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, AtExtremes, testing::ValuesIn(hand_written_subjects_of("")), subject_name);

class EmptyBatch : public Sweeping {
    void TearDown() override {}  // No kernel needs to run.
};

TEST_P(EmptyBatch, IsTakenWhereverAFullOneIs) {
    for (const char* more : {"", " layout=nhwc"}) {
        for (const std::string& keys : or_sizes_of_class(problems().typical)) {
            const size_t batch = keys.find("shape=") + std::strlen("shape=");
            const std::string emptied = keys.substr(0, batch) + "0" + keys.substr(keys.find('x', batch));
            const std::optional<Plan> plan = try_plan(adapted(emptied, more));
            // A weights' gradient still has to run, and an autoscheduler's tiles may need a batch.
            const bool may_not_fit =
                !GetParam().row.definition.empty() &&
                (op().name.ends_with("weights") || &op() == &deformable_convolution_backward_operator);
            EXPECT_TRUE(plan || may_not_fit || !try_plan(adapted(keys, more))) << emptied << more;
            if (plan) {
                expect_right(*plan);
            }
        }
    }
}

INSTANTIATE_TEST_SUITE_P(, EmptyBatch, testing::ValuesIn(subjects_of("")), subject_name);

}  // namespace
}  // namespace saltern::test
