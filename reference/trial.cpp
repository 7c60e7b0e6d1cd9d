#include "reference/trial.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>
#include <utility>

#include "reference/sampling.h"

namespace saltern::reference {
namespace {

std::string describe_fault(size_t output, const HostTensor& tensor, int64_t index, const Expected* expected) {
    const Dims strides = dense_strides(tensor.shape());
    std::ostringstream text;
    text.precision(9);
    text << "output " << output << " at [";
    for (int axis = 0; axis < strides.rank(); ++axis) {
        text << (axis > 0 ? "," : "") << index / strides[axis] % tensor.shape()[axis];
    }
    text << "] is " << tensor.get(index);
    if (expected != nullptr) {
        text << ", not " << expected->value;
    }
    return text.str();
}

/// Returns the error as a fraction of what is allowed. A result too large for its type may be an infinity.
double error_of(double actual, DataType type, const Expected& expected) {
    const bool overflows =
        expected.may_overflow || std::abs(expected.value) + expected.tolerance > largest_finite(type);
    if (actual == expected.value || std::isinf(expected.tolerance) ||
        (overflows && actual == std::copysign(INFINITY, expected.value))) {
        return 0;
    }
    return std::abs(actual - expected.value) / allowed_error(type, expected);
}

/// Adds each pixel's own place, and a flow that is smooth but for the edges of a few objects. One of those
/// moves a quarter of the way across the image.
void add_flow(HostTensor& tensor, const Keys& keys) {
    const Image coords(tensor, keys);
    for (int64_t index = 0; index < tensor.size(); ++index) {
        const auto [n, axis, y, x] = coords.place(index, coords.channels());
        const double across = static_cast<double>(x) / static_cast<double>(coords.width());
        const double down = static_cast<double>(y) / static_cast<double>(coords.height());
        double flow = std::round(8 * std::sin(3 * across + 2 * down + static_cast<double>(n + 2 * axis))) / 4;
        flow += std::hypot(across - 0.3, down - 0.4) < 0.2 ? static_cast<double>(3 - 5 * axis) : 0;
        flow -= across > 0.7 && down > 0.6
                    ? static_cast<double>(axis == 0 ? coords.width() : coords.height()) / 4
                    : 0;
        tensor.set(index, tensor.get(index) + static_cast<double>(axis == 0 ? x : y) + flow);
    }
}

}  // namespace

std::vector<HostTensor> random_inputs(const Signature& signature, uint32_t seed) {
    std::mt19937 random(seed);
    std::vector<HostTensor> tensors;
    for (const TensorSpec& spec : signature.inputs) {
        HostTensor& tensor = tensors.emplace_back(signature.type, spec.shape);
        const double reach = spec.name == "offset" ? 3 : spec.name == "coords" ? 0.25 : 1;
        for (int64_t i = 0; i < tensor.size(); ++i) {
            const auto bits = random();
            const double value = static_cast<double>(bits) * 0x1p-31 - 1;
            tensor.set(i, reach * (bits % 8 == 0 ? std::round(2 * value) / 2 : value));
        }
        if (spec.name == "coords") {
            add_flow(tensor, Keys(signature.problem));
        }
    }
    return tensors;
}

std::vector<HostTensor> blank_outputs(const Signature& signature) {
    std::vector<HostTensor> tensors;
    tensors.reserve(signature.outputs.size());
    for (const TensorSpec& spec : signature.outputs) {
        tensors.emplace_back(signature.type, spec.shape);
    }
    return tensors;
}

double allowed_error(DataType type, const Expected& expected) {
    return expected.tolerance + rounding_error(type, std::abs(expected.value) + expected.tolerance);
}

Trial::Trial(const Signature& signature, std::vector<HostTensor> inputs, int64_t samples)
    : problem_(signature.problem), inputs_(std::move(inputs)) {
    const Oracle oracle = oracle_for(signature.problem, inputs_);
    std::mt19937_64 random(inputs_.size());
    for (size_t output = 0; output < signature.outputs.size(); ++output) {
        const int64_t size = signature.outputs[output].shape.elements();
        complete_ &= size <= samples;
        for (int64_t i = 0; i < std::min(size, samples); ++i) {
            const int64_t index = size <= samples ? i : static_cast<int64_t>(random() % size);
            samples_.push_back({output, index, oracle(output, index)});
        }
    }
}

Verdict Trial::judge(std::span<const HostTensor> outputs) const {
    Verdict verdict;
    for (const auto& [output, index, expected] : samples_) {
        const HostTensor& tensor = outputs[output];
        const double error = error_of(tensor.get(index), tensor.type(), expected);
        if (!(error <= 1)) {
            return {describe_fault(output, tensor, index, &expected), error};
        }
        verdict.worst = std::max(verdict.worst, error);
        verdict.unbounded += std::isinf(expected.tolerance) ? 1 : 0;
    }
    Oracle oracle;
    for (size_t output = 0; output < outputs.size() && !complete_; ++output) {
        for (int64_t index = 0; index < outputs[output].size(); ++index) {
            if (!std::isnan(outputs[output].get(index))) {
                continue;
            }
            oracle = oracle ? oracle : oracle_for(problem_, inputs_);
            if (!std::isinf(oracle(output, index).tolerance)) {
                return {describe_fault(output, outputs[output], index, nullptr), verdict.worst};
            }
        }
    }
    return verdict;
}

Verdict Trial::judge_beside(std::span<const HostTensor> outputs, std::span<const HostTensor> others) const {
    Verdict verdict = judge(outputs);
    if (complete_ || !verdict.fault.empty()) {
        return verdict;
    }
    constexpr int64_t stretches = 64;
    const Oracle oracle = oracle_for(problem_, inputs_);
    for (size_t output = 0; output < outputs.size(); ++output) {
        const HostTensor& tensor = outputs[output];
        const auto difference = [&](int64_t index) {
            return std::abs(tensor.get(index) - others[output].get(index));
        };
        const int64_t length = tensor.size() / stretches + 1;
        for (int64_t begin = 0; begin < tensor.size(); begin += length) {
            int64_t index = begin;
            for (int64_t next = begin; next < std::min(begin + length, tensor.size()); ++next) {
                index = difference(next) > difference(index) ? next : index;
            }
            const Expected expected = oracle(output, index);
            if (const double error = error_of(tensor.get(index), tensor.type(), expected); !(error <= 1)) {
                return {describe_fault(output, tensor, index, &expected), error};
            }
        }
    }
    return verdict;
}

}  // namespace saltern::reference
