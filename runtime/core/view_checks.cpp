#include "runtime/core/view_checks.h"

#include <cmath>
#include <cstdint>

#include "runtime/contract/view_algebra.h"
#include "runtime/core/overlap.h"
#include "runtime/problem/text.h"

namespace saltern::detail {
namespace {

/// A cl_mem has no address, so for OpenCL this is only the offset within it.
uintptr_t address(const ConstView& view) {
    return (view.backend == Backend::opencl ? 0 : reinterpret_cast<uintptr_t>(view.data)) + view.byte_offset;
}

/// Returns the view's lowest byte and the one after its highest, as offsets from `data`.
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

bool share_memory(const Engine& engine, const ConstView& one, const ConstView& other) {
    if (one.shape.elements() == 0 || other.shape.elements() == 0) {
        return false;
    }
    const Device* device = engine.device();
    const Address first = device != nullptr ? device->address_of(one.data) : Address::flat(one.data);
    const Address second = device != nullptr ? device->address_of(other.data) : Address::flat(other.data);
    const int64_t bytes = (second.offset + other.byte_offset) - (first.offset + one.byte_offset);
    return first.space == second.space &&
           may_overlap(one, other, bytes / static_cast<int64_t>(size_of(one.type)));
}

/// Refuses an output that overlaps itself, an input or an earlier output.
void check_overlap(const Engine& engine, const Signature& signature, std::span<const ConstView> inputs,
                   std::span<const View> outputs, size_t index) {
    const ConstView output = outputs[index];
    const auto reject = [&](const auto&... rule) {
        refuse(signature.problem.name(), ": output ", signature.outputs[index].name, " overlaps ", rule...);
    };
    if (output.shape.elements() > 0 && may_overlap_itself(output)) {
        reject("itself, with shape ", output.shape, " and strides ", join(output.strides, ","));
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
        const bool in_place =
            signature.inputs[i].use == TensorSpec::Use::in_place && same_elements(output, inputs[i]);
        if (!in_place && share_memory(engine, output, inputs[i])) {
            reject("input ", signature.inputs[i].name);
        }
    }
    for (size_t i = 0; i < index; ++i) {
        if (share_memory(engine, output, outputs[i])) {
            reject("output ", signature.outputs[i].name);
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
        if (const std::string fault = device->why_not_device_memory(view.data, begin, end); !fault.empty()) {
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
        check_overlap(engine, signature, inputs, outputs, i);
    }
}

void check_scratch(const Engine& engine, const Signature& signature,
                   const std::optional<DeviceScratch>& scratch, std::span<const ConstView> inputs,
                   std::span<const View> outputs) {
    if (!scratch) {
        return;
    }
    const auto reject = [&](const auto&... rule) {
        refuse(signature.problem.name(), ": the scratch ", rule...);
    };
    if (engine.device() == nullptr) {
        reject("is for a device. A CPU's context takes an allocator instead");
    }
    if (scratch->bytes > max_elements) {
        reject("has ", scratch->bytes, " bytes, which is more than 2^48");
    }
    const ConstView memory = {.data = scratch->data,
                              .type = signature.type,
                              .shape = {static_cast<int64_t>(scratch->bytes / size_of(signature.type))},
                              .backend = engine.options().backend};
    check_view(engine, signature, {"scratch", memory.shape}, memory);
    constexpr int alignment = 16;
    if (address(memory) % alignment != 0) {
        reject("starts at an address that is no multiple of ", alignment);
    }
    const auto is_shared = [&](const ConstView& tensor) { return share_memory(engine, memory, tensor); };
    if (std::ranges::any_of(inputs, is_shared) || std::ranges::any_of(outputs, is_shared)) {
        reject("overlaps a tensor");
    }
}

}  // namespace saltern::detail
