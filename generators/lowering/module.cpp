#include "generators/lowering/module.h"

#include <algorithm>
#include <cstring>
#include <iostream>

#include "generators/lowering/passes.h"
#include "generators/lowering/shared_memory.h"
#include "generators/lowering/turned_lanes.h"
#include "runtime/problem/text.h"

namespace saltern::generators {
namespace {

using namespace Halide;

void add_passes(Pipeline& pipeline, const Target& target, bool hand_written) {
    add_lane_shuffles(pipeline);
    // This pass adds a second, unmasked store, which on ARM would make correlation's hot loops spill.
    if (!target.has_gpu_feature() && target.arch == Target::X86 && !target.has_feature(Target::AVX512)) {
        store_whole_vectors_unmasked(pipeline);
    }
    if (target.has_gpu_feature()) {
        refuse_unbounded_gpu_stages(pipeline, hand_written);
        if (hand_written) {
            keep_each_threads_own_registers(pipeline);
        }
        drop_needless_barriers(pipeline);
        fetch_slices_ahead(pipeline);
        split_tall_grids(pipeline);
        if (hand_written) {
            shorten_local_names(pipeline);
        }
    }
    if (target.has_feature(Target::OpenCL)) {
        index_opencl_views(pipeline);
    }
}

Target with_kernel_features(Target target, const Pipeline& pipeline, bool hand_written) {
    // Only a kernel that needs them asks for doubles, which not every device has.
    if (target.has_feature(Target::OpenCL) && pipeline.outputs().front().type() == Float(64)) {
        target.set_feature(Target::CLDoubles);
    }
    // A plan uses the bounds query to ask a definition's CPU kernel whether its tiles fit.
    target.set_feature(Target::NoBoundsQuery, hand_written || target.has_gpu_feature());
    return target;
}

/// Halide gives every module's device code the same name, so in one object file all kernels would launch the
/// last module's code. This makes the names unique.
void name_device_code(Module& module) {
    for (Buffer<> code : module.buffers()) {
        const std::string before = code.name();
        code.set_name(module.name() + "_" + before);
        const Expr renamed =
            Internal::Variable::make(type_of<halide_buffer_t*>(), code.name() + ".buffer", code);
        for (Internal::LoweredFunc& function : module.functions()) {
            function.body = Internal::substitute(before + ".buffer", renamed, function.body);
        }
    }
}

bool is_device_code(const Buffer<>& buffer) {
    return buffer.name().ends_with("source_kernels");
}

/// Kernels find their code by its name, so a buffer of the same name takes its place.
Buffer<> mended(const Buffer<>& buffer, const Target& target) {
    if (!is_device_code(buffer) || !target.has_feature(Target::CUDA)) {
        return buffer;
    }
    const std::string ptx = with_declared_shared_memory(static_cast<const char*>(buffer.data()));
    Buffer<uint8_t> code(static_cast<int>(ptx.size() + 1), buffer.name());
    std::memcpy(code.data(), ptx.c_str(), ptx.size() + 1);
    return code;
}

}  // namespace

Module lower(KernelPipeline kernel, const std::string& name, const Target& target, bool hand_written) {
    auto& [pipeline, inputs] = kernel;
    add_passes(pipeline, target, hand_written);
    Module module =
        pipeline.compile_to_module(inputs, name, with_kernel_features(target, pipeline, hand_written));
    name_device_code(module);

    // Only modules of one target can be linked, and the kernel's own features have done their work.
    Module linkable(name, target, module.get_metadata_name_map());
    std::ranges::for_each(module.buffers(),
                          [&](const auto& buffer) { linkable.append(mended(buffer, target)); });
    std::ranges::for_each(module.functions(), [&](const auto& function) { linkable.append(function); });
    linkable.set_conceptual_code_stmt(module.get_conceptual_stmt());
    linkable.set_any_strict_float(module.any_strict_float());
    return linkable;
}

Module link(const std::string& name, const std::vector<Module>& modules) {
    Module linked = link_modules(name, modules);
    linked.set_any_strict_float(std::ranges::any_of(modules, &Module::any_strict_float));
    return linked;
}

std::string loop_nest(Pipeline pipeline) {
    const std::ostringstream text;
    const auto restore = [](std::streambuf* original) { std::cerr.rdbuf(original); };
    const std::unique_ptr<std::streambuf, decltype(restore)> captured(std::cerr.rdbuf(text.rdbuf()));
    pipeline.print_loop_nest();
    return text.str();
}

std::string lowered_code(const Module& module) {
    return detail::concat(module.name(), ":\n", module.get_conceptual_stmt(), "\n");
}

std::string device_code(const Module& module) {
    std::string text;
    for (const Buffer<>& code : module.buffers()) {
        text += is_device_code(code) ? static_cast<const char*>(code.data()) : "";
    }
    return text;
}

}  // namespace saltern::generators
