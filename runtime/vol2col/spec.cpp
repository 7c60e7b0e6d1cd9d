#include "runtime/vol2col/spec.h"

#include "runtime/problem/common_keys.h"

namespace saltern::vol2col {
namespace {

using namespace detail;

void read_axes(KeyReader& keys, Spec& spec) {
    const int rank = spec.rank();
    const Dims kernel = keys.per_axis({"kernel", std::nullopt}, rank);
    const Dims stride = keys.per_axis({"stride", 1}, rank);
    const Dims dilation = keys.per_axis({"dilation", 1}, rank);
    const auto [before, after] = read_padding(keys, rank);
    const Dims begin = keys.per_axis({"output_begin", 0, 0}, rank);
    const Dims count = keys.per_axis({"output_count", 0, keys.has("output_count") ? 1 : 0}, rank);
    for (int index = 0; index < rank; ++index) {
        const int64_t padded = spec.shape[2 + index] + before[index] + after[index];
        const int64_t span = dilation[index] * (kernel[index] - 1) + 1;
        if (padded > max_extent) {
            keys.reject_size("the padded extent of spatial axis ", index, " would be ", padded,
                             ", past the limit of ", max_extent);
        }
        if (span > padded) {
            keys.reject_size("the kernel spans ", span, " on spatial axis ", index,
                             ", more than the padded volume's ", padded);
        }
        const int64_t outputs = (padded - span) / stride[index] + 1;
        if (begin[index] + std::max<int64_t>(count[index], 1) > outputs) {
            keys.reject_size("output_begin and output_count pass the ", outputs, " outputs of spatial axis ",
                             index);
        }
        spec.axes.at(3 - rank + index) = {
            spec.shape[2 + index],
            kernel[index],
            stride[index],
            dilation[index],
            before[index],
            outputs,
            {begin[index], count[index] != 0 ? count[index] : outputs - begin[index]}};
    }
}

}  // namespace

Dims Spec::col_shape() const {
    Dims col = {shape[0], shape[1]};
    for (int index = 0; index < rank(); ++index) {
        const Axis& axis = axes.at(3 - rank() + index);
        col.insert(2 + index, axis.kernel);
        col.push_back(axis.range.count);
    }
    return col;
}

Dims Spec::lattice_shape() const {
    const auto& [z, y, x] = axes;
    return {shape[0], shape[1], z.phases(), y.phases(), x.phases(), z.cells(), y.cells(), x.cells()};
}

Formula Spec::formula() const {
    Formula formula{.windows = {}, .accumulate = accumulate, .average = average};
    std::ranges::transform(axes, formula.windows.rbegin(), [&](const Axis& axis) {
        return Formula::Window{axis.kernel, axis.stride,      axis.dilation,
                               axis.pad,    axis.range.begin, average ? axis.outputs : 0};
    });
    return formula;
}

Description<Spec> Spec::description() const {
    const Operand<Spec> vol = {{"vol", physical_shape(shape, layout)}, as_volume};
    const Operand<Spec> col = {{"col", col_shape()}, as_columns};
    const auto columns = static_cast<double>(col.tensor.shape.elements());
    auto padded = static_cast<double>(shape[0] * shape[1]);
    for (const Axis& axis : axes) {
        padded *= static_cast<double>(axis.outputs * axis.stride + axis.kernel * axis.dilation - 1);
    }
    const double largest_stage = std::max(columns, padded);
    if (!backward) {
        return {.inputs = {vol}, .outputs = {col}, .largest_stage = largest_stage};
    }
    Description<Spec> description{
        .inputs = {col}, .outputs = {vol}, .flops = columns, .largest_stage = largest_stage};
    if (accumulate) {
        description.inputs.push_back({{"start", vol.tensor.shape, TensorSpec::Use::in_place}, as_volume});
    }
    return description;
}

Spec Spec::read(const Problem& problem) {
    KeyReader keys(problem);
    Spec spec{.problem = problem,
              .backward = by_operator(operator_names, problem.name()) == Direction::to_vol,
              .shape = keys.shape(3, 5)};
    spec.layout = keys.choice("layout", layout_names, Layout::nchw);
    spec.type = keys.choice("dtype", type_names, DataType::f32);
    read_axes(keys, spec);
    if (spec.backward) {
        spec.accumulate = keys.boolean("accumulate", false);
        spec.average = keys.boolean("average", false);
    }
    spec.problem = keys.finish();
    check_elements(keys, spec.shape);
    check_elements(keys, spec.col_shape());
    return spec;
}

}  // namespace saltern::vol2col
