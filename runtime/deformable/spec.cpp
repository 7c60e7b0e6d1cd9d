#include "runtime/deformable/spec.h"

#include "runtime/problem/common_keys.h"
#include "runtime/problem/placement.h"

namespace saltern::deformable {
namespace {

using namespace detail;

Dims output_shape(const Spec& spec, int64_t channels) {
    return physical_shape({spec.batch, channels, spec.output.height, spec.output.width}, spec.layout);
}

Dims weights_shape(const Spec& spec) {
    const int64_t channels = spec.in_channels / spec.groups;
    return spec.weights_layout == WeightsLayout::onednn
               ? Dims{spec.groups, spec.out_channels / spec.groups, channels, spec.down.count,
                      spec.across.count}
               : Dims{spec.out_channels, channels, spec.down.count, spec.across.count};
}

void read_taps(KeyReader& keys, Spec& spec) {
    const Dims kernel = keys.per_axis({"kernel", std::nullopt}, 2);
    const Placement placement = read_placement(keys, 2, false);
    const auto place = [&](int axis, int64_t input, Taps& taps) {
        const auto [output, pad] = placement.place(keys, axis, input, kernel[axis]);
        taps = {kernel[axis], placement.stride[axis], placement.dilation[axis], pad};
        sampling::check_side(
            keys, std::max({input, pad, (output - 1) * taps.stride + (taps.count - 1) * taps.dilation}));
        return output;
    };
    spec.output = {place(0, spec.input.height, spec.down), place(1, spec.input.width, spec.across)};
}

}  // namespace

Description<Spec> Spec::description() const {
    const auto image = [](const Spec& spec, ConstView view) { return spec.as_image(view); };
    const auto in_groups = [](const Spec& spec, ConstView view) {
        return split_axis(spec.as_image(view), 1, spec.groups);
    };
    const auto of_taps = [](const Spec& spec, ConstView view) { return spec.by_taps(view); };
    const auto of_weights = [](const Spec& spec, ConstView view) { return spec.as_weights(view); };
    const auto of_channels = [](const Spec& spec, ConstView view) {
        return split_axis(view, 0, spec.groups);
    };
    const Dims x = physical_shape({batch, in_channels, input.height, input.width}, layout);
    const Dims y = output_shape(*this, out_channels);
    const Dims offsets = output_shape(*this, 2 * offset_groups * taps());
    const Dims masks = output_shape(*this, offset_groups * taps());

    const auto real = [](int64_t count) { return static_cast<double>(count); };
    const double columns = real(batch * output.height * output.width) * real(in_channels * taps());
    const double sums = 2 * columns * real(out_channels) / real(groups);
    constexpr double to_sample = 8;
    Description<Spec> description{
        .inputs = {{{"x", x}, image},
                   {{"offset", offsets}, of_taps},
                   {{"weights", weights_shape(*this),
                     backward ? TensorSpec::Use::plain : TensorSpec::Use::packable},
                    of_weights}},
        .outputs = {{{"y", y}, in_groups}},
        .flops = backward ? 2 * sums + 3 * to_sample * columns : sums + to_sample * columns,
        .largest_stage =
            std::max({columns, real(batch * in_channels) * real(input.height + 2) * real(input.width + 2),
                      real(y.elements()), real(offsets.elements()), real(weights_shape(*this).elements())})};
    if (backward) {
        description.inputs.insert(description.inputs.begin(), {{"grad", y}, in_groups});
        description.outputs = {{{"grad_x", x}, image},
                               {{"grad_offset", offsets}, of_taps},
                               {{"grad_weights", weights_shape(*this)}, of_weights}};
    }
    if (bias) {
        (backward ? description.outputs : description.inputs)
            .push_back({{backward ? "grad_bias" : "bias", {out_channels}}, of_channels});
    }
    if (mask) {
        description.inputs.push_back({{"mask", masks}, of_taps});
    }
    if (mask && backward) {
        description.outputs.push_back({{"grad_mask", masks}, of_taps});
    }
    return description;
}

Spec Spec::read(const Problem& problem) {
    KeyReader keys(problem);
    Spec spec{{}, problem, by_operator(operator_names, problem.name()) == Direction::backward};
    const Dims shape = keys.shape(4, 4);
    spec.batch = shape[0];
    spec.in_channels = shape[1];
    spec.input = {shape[2], shape[3]};
    spec.layout = keys.choice("layout", layout_names, Layout::nchw);
    spec.type = read_storage_type(keys);
    const Grouping grouping = read_grouping(keys, spec.in_channels);
    spec.out_channels = grouping.out_channels;
    spec.groups = grouping.groups;
    spec.weights_layout = grouping.weights_layout;
    read_taps(keys, spec);
    spec.offset_groups = keys.integer({"offset_groups", 1});
    if (spec.in_channels % spec.offset_groups != 0) {
        keys.reject("offset_groups", "must divide the ", spec.in_channels, " channels of shape");
    }
    if (spec.taps() > max_extent / 2 / spec.offset_groups) {
        keys.reject_size("the offsets would have more than ", max_extent, " channels");
    }
    spec.bias = keys.boolean("bias", false);
    spec.mask = keys.boolean("mask", false);
    std::ignore = keys.boolean("winograd", true);  // It only allows a method that is never used here.
    spec.problem = keys.finish();
    for (const Dims& tensor : {shape, weights_shape(spec), output_shape(spec, spec.out_channels),
                               output_shape(spec, 2 * spec.offset_groups * spec.taps())}) {
        check_elements(keys, tensor);
    }
    return spec;
}

}  // namespace saltern::deformable
