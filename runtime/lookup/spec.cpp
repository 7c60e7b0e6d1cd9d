#include "runtime/lookup/spec.h"

#include <cmath>

#include "runtime/problem/common_keys.h"

namespace saltern::lookup {
namespace {

using namespace detail;

constexpr int64_t most_radius = 255;

Dims shape_of(const Spec& spec, int64_t channels, const Size<int64_t>& size) {
    return physical_shape({spec.batch, channels, size.height, size.width}, spec.layout);
}

Dims result_shape(const Spec& spec) {
    return shape_of(spec, spec.levels * spec.samples().height * spec.samples().width, spec.a);
}

}  // namespace

float Spec::gain() const {
    return static_cast<float>(1 / std::sqrt(static_cast<double>(channels)));
}

Description<Spec> Spec::description() const {
    const auto image = [](const Spec& spec, ConstView view) { return spec.as_image(view); };
    const auto sampled = [](const Spec& spec, ConstView view) { return spec.by_samples(view); };
    const Dims first = shape_of(*this, channels, a);
    const Dims second = shape_of(*this, channels, b);
    const auto count = [](const Dims& shape) { return static_cast<double>(shape.elements()); };
    const auto cells = static_cast<double>(levels * window().height * window().width);

    Description<Spec> description{
        .inputs = {{{"a", first}, image},
                   {{"b", second, backward ? TensorSpec::Use::plain : TensorSpec::Use::packable}, image},
                   {{"coords", shape_of(*this, axes, a)}, image}},
        .outputs = {{{"out", result_shape(*this)}, sampled}},
        .flops = (backward ? 4 : 2) * count(first) * cells,
        .reals = {{"gain", gain()}},
        .largest_stage = std::max(
            {count(shape_of(*this, 1, a)) * cells, count(first),
             count({batch, channels}) * static_cast<double>((b.height + 2) * (b.width + 2) * levels)})};
    if (backward) {
        description.inputs.insert(description.inputs.begin(), {{"grad", result_shape(*this)}, sampled});
        description.outputs = {{{"grad_a", first}, image}, {{"grad_b", second}, image}};
    }
    return description;
}

Spec Spec::read(const Problem& problem) {
    KeyReader keys(problem);
    Spec spec{{}, problem, by_operator(operator_names, problem.name()) == Direction::backward};
    const Dims shape = keys.shape(4, 4);
    spec.batch = shape[0];
    spec.channels = shape[1];
    spec.a = {shape[2], shape[3]};
    spec.layout = keys.choice("layout", layout_names, Layout::nchw);
    spec.type = read_storage_type(keys);
    spec.radius = keys.integer({"radius", 4, 0, most_radius});
    spec.levels = keys.integer({"levels", 4, 1, most_levels});
    spec.axes = keys.integer({"axes", 2, 1, 2});
    const Dims b = keys.extents("b_size", {shape[2], shape[3]});
    spec.b = {b[0], b[1]};
    if (spec.axes == 1 && spec.b.height != spec.a.height) {
        keys.reject("b_size", "must have the height of shape, ", spec.a.height,
                    ", since with axes=1 each row searches its own");
    }
    sampling::check_side(keys, std::max(spec.b.height, spec.b.width));
    spec.problem = keys.finish();
    for (const Dims& tensor : {shape, shape_of(spec, spec.channels, spec.b), result_shape(spec)}) {
        check_elements(keys, tensor);
    }
    return spec;
}

}  // namespace saltern::lookup
