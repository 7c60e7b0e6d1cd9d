#include "runtime/core/view_checks.h"

#include <cmath>
#include <cstdint>

#include "runtime/core/view_algebra.h"
#include "runtime/problem/text.h"

namespace saltern::detail {
namespace {

/// For a cl_mem, only within it.
uintptr_t address(const ConstView& view) {
    return (view.backend == Backend::opencl ? 0 : reinterpret_cast<uintptr_t>(view.data)) + view.byte_offset;
}

/// From `data`: the lowest byte, and the one after the highest.
std::pair<int64_t, int64_t> bytes_reached(const ConstView& view) {
    const auto element = static_cast<int64_t>(size_of(view.type));
    std::pair reached(view.byte_offset, view.byte_offset + element);
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
        const int64_t reach = (view.shape[axis] - 1) * view.strides[axis] * element;
        (reach < 0 ? reached.first : reached.second) += reach;
    }
    return reached;
}

void check_count(const Signature& signature, const char* role, std::span<const TensorSpec> specs,
                 size_t given) {
    if (given != specs.size()) {
        std::vector<std::string_view> names;
        for (const TensorSpec& spec : specs) {
            names.push_back(spec.name);
        }
        refuse(signature.problem.name(), ": the ", role, " are ", join(names), ", but ", given,
               " were given");
    }
}

/// Only what is certain. Strided views may interleave, as two channel ranges of one tensor do.
bool overlap(const ConstView& one, const ConstView& other) {
    const auto end = [](const ConstView& view) {
        return address(view) + (dense(view) ? view.shape.elements() : 1) * size_of(view.type);
    };
    return (one.backend != Backend::opencl || one.data == other.data) && address(one) < end(other) &&
           address(other) < end(one);
}

void check_output(const Signature& signature, const TensorSpec& spec, const View& output,
                  std::span<const ConstView> inputs) {
    if (output.shape.elements() == 0) {
        return;
    }
    for (int axis = 0; axis < output.shape.rank(); ++axis) {
        if (output.shape[axis] > 1 && output.strides[axis] == 0) {
            refuse(signature.problem.name(), ": output ", spec.name, " has stride 0 on axis ", axis,
                   ", so its elements overlap");
        }
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
        const bool in_place =
            signature.inputs[i].use == TensorSpec::Use::in_place && same_elements(output, inputs[i]);
        if (!in_place && overlap(output, inputs[i])) {
            refuse(signature.problem.name(), ": output ", spec.name, " overlaps input ",
                   signature.inputs[i].name);
        }
    }
}

}  // namespace

void check_view(const Engine& engine, const Signature& signature, const TensorSpec& spec,
                const ConstView& view) {
    const auto reject = [&](const auto&... rule) {
        refuse(signature.problem.name(), ": tensor ", spec.name, " ", rule...);
    };
    if (view.shape != spec.shape) {
        reject("has shape ", view.shape, ", but '", signature.problem.text(), "' needs ", spec.shape);
    }
    if (view.type != signature.type) {
        reject("holds ", name_of(view.type), ", but the plan is for dtype=", name_of(signature.type));
    }
    if (view.strides.rank() != view.shape.rank()) {
        reject("has ", view.shape.rank(), " axes but ", view.strides.rank(), " strides");
    }
    if (view.backend != engine.options().backend) {
        reject("is in ", name_of(view.backend), " memory, but the context runs on ",
               name_of(engine.options().backend));
    }
    if (view.shape.elements() == 0) {
        return;
    }
    if (view.data == nullptr) {
        reject("is a null pointer");
    }
    if (address(view) % size_of(view.type) != 0) {
        reject("starts at an address that is no multiple of its element size, ", size_of(view.type));
    }
    double span = 0;
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
        span += static_cast<double>(view.shape[axis] - 1) * std::abs(static_cast<double>(view.strides[axis]));
    }
    if (span > max_elements) {
        reject("has strides ", join(view.strides, ","), ", which span more than 2^48 elements");
    }
    if (const Device* device = engine.device()) {
        const auto [begin, end] = bytes_reached(view);
        if (const std::string fault = device->fault_in(view.data, begin, end); !fault.empty()) {
            reject(fault);
        }
    }
}

void check_views(const Engine& engine, const Signature& signature, std::span<const ConstView> inputs,
                 std::span<const View> outputs) {
    check_count(signature, "inputs", signature.inputs, inputs.size());
    check_count(signature, "outputs", signature.outputs, outputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
        check_view(engine, signature, signature.inputs[i], inputs[i]);
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
        check_view(engine, signature, signature.outputs[i], outputs[i]);
        check_output(signature, signature.outputs[i], outputs[i], inputs);
    }
}

}  // namespace saltern::detail
