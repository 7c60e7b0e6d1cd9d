// Parameter structs become problems, so that one reader validates both ways of calling.

#include "runtime/problem/activation.h"
#include "saltern/correlation.h"

namespace saltern::convention {
namespace {

using detail::concat;

class Writer {
public:
    Writer(const Operator& op, std::string_view convention, const Activation& activation,
           const TensorDesc& images)
        : problem_(op.name) {
        problem_.set("convention", convention).set("shape", concat(images.shape));
        problem_.set("layout", name_of(images.layout)).set("dtype", name_of(images.type));
        detail::write_activation(problem_, activation);
    }

    Writer& set(std::string_view key, int value) { return text(key, concat(value)); }
    Writer& set(std::string_view key, PerAxis value) { return text(key, concat(value.y, ",", value.x)); }
    Writer& set(std::string_view key, bool value) { return text(key, value ? "true" : "false"); }
    Writer& set(std::string_view key, float value) { return text(key, detail::exact_text(value)); }

    [[nodiscard]] Problem problem() const { return problem_; }

private:
    Writer& text(std::string_view key, std::string_view value) {
        problem_.set(key, value);
        return *this;
    }

    Problem problem_;
};

template <typename Params>
Problem flownet_problem(Writer writer, const Params& params) {
    writer.set("kernel_size", params.kernel_size).set("max_displacement", params.max_displacement);
    writer.set("stride1", params.stride1).set("stride2", params.stride2).set("pad_size", params.pad_size);
    return writer.set("is_multiply", params.is_multiply).problem();
}

template <typename Params>
Problem sampler_problem(Writer writer, const Params& params) {
    writer.set("kernel_size", params.kernel_size).set("stride", params.stride).set("padding", params.padding);
    return writer.set("dilation", params.dilation).set("dilation_patch", params.dilation_patch).problem();
}

}  // namespace

Problem to_problem(const Operator& op, const MegEngine& params, const TensorDesc& images) {
    return flownet_problem({op, "megengine", params.activation, images}, params);
}

Problem to_problem(const Operator& op, const FlowNet2& params, const TensorDesc& images) {
    return flownet_problem({op, "flownet2", params.activation, images}, params);
}

Problem to_problem(const Operator& op, const Sampler& params, const TensorDesc& images) {
    Writer writer(op, "sampler", params.activation, images);
    return sampler_problem(writer.set("patch_size", params.patch_size), params);
}

Problem to_problem(const Operator& op, const Mmcv& params, const TensorDesc& images) {
    Writer writer(op, "mmcv", params.activation, images);
    return sampler_problem(writer.set("max_displacement", params.max_displacement), params);
}

Problem to_problem(const Operator& op, const Stereo& params, const TensorDesc& images) {
    Writer writer(op, "stereo", params.activation, images);
    writer.set("disparities", params.disparities).set("groups", params.groups);
    return writer.set("kernel_size", params.kernel_size).set("is_multiply", params.is_multiply).problem();
}

Problem to_problem(const Operator& op, const General& params, const TensorDesc& images) {
    Writer writer(op, "general", params.activation, images);
    writer.set("output", params.output).set("window", params.window).set("dilation", params.dilation);
    writer.set("stride", params.stride).set("origin", params.origin).set("first", params.first);
    writer.set("count", params.count).set("step", params.step).set("groups", params.groups);
    return writer.set("scale", params.scale).set("is_multiply", params.is_multiply).problem();
}

}  // namespace saltern::convention
