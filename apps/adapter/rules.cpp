// docs/pytorch.md says how the limits were measured.

#include "apps/adapter/rules.h"

#include <algorithm>

#include "runtime/problem/common_keys.h"
#include "runtime/problem/key_reader.h"

namespace saltern::adapter {
namespace {

struct Layer {
    explicit Layer(const Signature& signature) {
        detail::KeyReader keys(signature.problem);
        shape = keys.shape(3, 5);
        kernel = keys.per_axis({"kernel", {}}, shape.rank() - 2);
        groups = keys.integer({"groups", 1});
        inputs = shape[1] / groups;
        outputs = keys.integer({"out_channels", {}}) / groups;
        pixels = signature.flops / 2 / static_cast<double>(groups * inputs * outputs * kernel.elements());
        is_channels_last = keys.choice("layout", detail::layout_names, Layout::nchw) == Layout::nhwc;
    }

    [[nodiscard]] bool has_narrow_groups(int64_t width) const {
        return groups > 1 && inputs > 1 && std::min(inputs, outputs) <= width;
    }

    /// A host gives such a layer to its matrix library, which reads the plain weights where they lie.
    [[nodiscard]] bool is_one_small_product() const {
        const bool is_short = kernel.rank() == 1 || std::ranges::min(kernel) <= 3;
        return shape[0] == 1 && groups == 1 && is_short && shape.elements() <= 20480;
    }

    Dims shape;
    Dims kernel;
    int64_t groups;
    int64_t inputs;  ///< Both counts are of a group's channels.
    int64_t outputs;
    double pixels;  ///< How many times each weight is used.
    bool is_channels_last;
};

bool has_arithmetic_in([[maybe_unused]] DataType type) {
#ifdef __x86_64__
    return type == DataType::bf16 ? __builtin_cpu_supports("avx512bf16")
                                  : __builtin_cpu_supports("avx512fp16");
#else
    return true;
#endif
}

std::string_view why_training_would_lose(const Signature& signature, const Layer& layer) {
    const std::string& pass = signature.problem.name();
    if (layer.is_one_small_product() || layer.pixels < 16 || signature.flops < 3e5) {
        return "it is too small to repay packing its weights for one use";
    }
    if (pass.ends_with("backward_data") && layer.has_narrow_groups(16)) {
        return "its groups leave the vectors partly empty";
    }
    const bool has_few_outputs = layer.outputs < 6 && layer.inputs > 16 && layer.is_channels_last;
    if (pass.ends_with("backward_weights") && (has_few_outputs || (layer.groups > 1 && layer.inputs > 1))) {
        return "its weights' gradient is a narrow product";
    }
    return {};
}

}  // namespace

std::string_view why_it_would_lose(const Plan& plan, Use use) {
    const Signature& signature = plan.signature();
    const Layer layer(signature);
    const bool slides = plan.method() == "sliding";
    if (signature.type != DataType::f32 && has_arithmetic_in(signature.type)) {
        return "this processor multiplies in 16 bits, and Saltern in 32";
    }
    const bool has_few_lanes =
        slides ? layer.shape[1] < 16 && layer.pixels > 1024 : layer.has_narrow_groups(3);
    if (layer.is_channels_last && layer.kernel.rank() == 2 && has_few_lanes) {
        return "its channels leave the vectors mostly empty";
    }
    if (slides && !layer.is_channels_last && layer.kernel.elements() >= 49 && layer.pixels > 256) {
        return "its large depthwise kernel would need channels last";
    }
    if (use == Use::checked && layer.is_one_small_product() && layer.pixels < 4 &&
        layer.inputs * layer.outputs >= 32768) {
        return "checking its weights would take as long as using them";
    }
    return use == Use::training ? why_training_would_lose(signature, layer) : "";
}

bool is_too_small_to_share(const Signature& signature) {
    return signature.flops < 4e5 && signature.bytes < 4e4;
}

}  // namespace saltern::adapter
