#include "tests/support/strided.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace saltern::test {

Strided::Strided(const Context& context, const HostTensor& tensor, const Dims& strides, Edge edge)
    : view_{.type = tensor.type(), .shape = tensor.shape(), .strides = strides},
      bytes_(size_of(tensor.type())) {
    const auto element = static_cast<int64_t>(size_of(view_.type));
    for (int axis = 0; axis < strides.rank(); ++axis) {
        const int64_t reach = (view_.shape[axis] - 1) * strides[axis] * element;
        bytes_ += std::abs(reach);
        view_.byte_offset -= std::min<int64_t>(reach, 0);
    }

    storage_ = guarded_memory(bytes_, edge);
    char* storage = storage_.get();
    view_.data = storage;

    std::memset(storage, 0xff, bytes_);
    for (int64_t i = 0, run = run_length(); i < tensor.size(); i += run) {
        std::memcpy(storage + position(i), static_cast<const char*>(tensor.view().data) + i * element,
                    run * element);
    }
    if (context.backend() != Backend::cpu) {
        on_device_.emplace(context, view_.type, Dims{static_cast<int64_t>(bytes_) / element}).upload(storage);
        view_.data = on_device_->view().data;
        view_.backend = context.backend();
    }
}

int64_t Strided::run_length() const {
    int64_t run = 1;
    for (int axis = view_.shape.rank() - 1; axis >= 0 && view_.strides[axis] == run; --axis) {
        run *= view_.shape[axis];
    }
    return run;
}

int64_t Strided::position(int64_t index) const {
    int64_t offset = 0;
    for (int axis = view_.shape.rank() - 1; axis >= 0; --axis) {
        offset += index % view_.shape[axis] * view_.strides[axis];
        index /= view_.shape[axis];
    }
    return view_.byte_offset + offset * static_cast<int64_t>(size_of(view_.type));
}

HostTensor Strided::gather() const {
    std::string storage(bytes_, 0);
    if (on_device_) {
        on_device_->download(storage.data());
    } else {
        std::memcpy(storage.data(), view_.data, bytes_);
    }
    HostTensor tensor(view_.type, view_.shape);
    const size_t element = size_of(view_.type);
    for (int64_t i = 0, run = run_length(); i < tensor.size(); i += run) {
        const int64_t at = position(i);
        storage.copy(static_cast<char*>(tensor.view().data) + i * element, run * element, at);
        std::memset(&storage[at], 0xff, run * element);
    }
    EXPECT_EQ(storage.find_first_not_of('\xff'), std::string::npos) << "a gap in the view was written";
    return tensor;
}

std::vector<HostTensor> evaluate_strided(const Plan& plan, std::span<const HostTensor> inputs, Edge edge,
                                         const std::function<Dims(const Dims&)>& strides_of) {
    std::vector<Strided> copies;
    const auto copy = [&](const HostTensor& tensor) {
        return copies.emplace_back(plan.context(), tensor, strides_of(tensor.shape()), edge).view();
    };
    std::vector<ConstView> input_views;
    std::vector<View> output_views;
    std::ranges::transform(inputs, std::back_inserter(input_views), copy);
    std::ranges::transform(reference::blank_outputs(plan.signature()), std::back_inserter(output_views),
                           copy);
    plan.run(input_views, output_views);
    std::vector<HostTensor> results;
    std::ranges::transform(std::span(copies).subspan(inputs.size()), std::back_inserter(results),
                           &Strided::gather);
    return results;
}

Dims random_strides(const Dims& shape, std::mt19937& random) {
    std::vector<int> order(shape.rank());
    std::iota(order.rbegin(), order.rend(), 0);
    // Half the time the last axis stays dense, and the other strides reach the kernel.
    const bool dense_rows = random() % 2 == 0;
    std::shuffle(order.begin() + (dense_rows ? 1 : 0), order.end(), random);

    Dims strides = shape;
    int64_t stride = dense_rows ? 1 : 1 + static_cast<int64_t>(random() % 2);
    for (const int axis : order) {
        strides[axis] = random() % 3 == 0 && (!dense_rows || axis != order[0]) ? -stride : stride;
        stride = stride * shape[axis] + static_cast<int64_t>(random() % 3);
    }
    return strides;
}

}  // namespace saltern::test
