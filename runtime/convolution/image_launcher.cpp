#include "runtime/convolution/image_launcher.h"

#include "runtime/convolution/images.h"
#include "runtime/convolution/packing.h"

namespace saltern::convolution {
namespace {

using namespace detail;

Pieces cut_up(const Setting& setting, int64_t window_channels, int64_t target_channels) {
    const Spec& spec = setting.spec;
    const Form form = setting.route.form;
    const Walk::Kind kind = spec.role() == Role::scatter ? Walk::Kind::scatter : Walk::Kind::gather;
    const Walks walks = {straight(spec.batch), Walk(spec.axes[0], kind), Walk(spec.axes[1], kind),
                         Walk(spec.axes[2], form == Form::phases ? kind : Walk::Kind::folded)};
    // Each piece fetches all the weights, and calls a kernel for each phase.
    constexpr double weights_share = 4;
    constexpr double elements_per_call = 1 << 15;
    double calls = setting.threads;
    for (const Walk& walk : walks) {
        calls *= static_cast<double>(walk.phases(walk.targets()));
    }
    const double reread = std::max(weights_share * static_cast<double>(spec.weights_shape().elements()),
                                   elements_per_call * calls);
    const int64_t budget = setting.piece_budget(static_cast<int64_t>(std::min<double>(reread, max_extent)));
    // Where windows overlap, overlap-add repeats the product, and the others only a copy.
    return {walks, {window_channels, target_channels, budget, form == Form::overlap_add ? 12 : 1}};
}

}  // namespace

ImageLauncher::ImageLauncher(const Setting& setting)
    : setting_(setting),
      source_channels_(setting.spec.groups * (setting.spec.role() == Role::scatter
                                                  ? setting.spec.small_channels
                                                  : setting.spec.large_channels)),
      target_channels_(setting.spec.groups * (setting.spec.role() == Role::scatter
                                                  ? setting.spec.large_channels
                                                  : setting.spec.small_channels)),
      patch_(setting.route.form == Form::overlap_add ? round_up(setting.route.columns, setting.target->lanes)
                                                     : 0),
      pieces_(cut_up(setting, patch_ != 0 ? patch_ : source_channels_, target_channels_)) {}

std::string ImageLauncher::objection() const {
    double packed = 1;
    for (const int64_t extent : packed_shape(setting_)) {
        packed *= static_cast<double>(extent);
    }
    return std::max(packed, pieces_.elements() + static_cast<double>(vector_length())) > max_extent
               ? concat("the packed weights, or the inputs of one pixel, are more than the ", max_extent,
                        " elements that a kernel can index")
               : "";
}

int64_t ImageLauncher::vector_length() const {
    const Route& route = setting_.route;
    return route.groups * route.columns + route.width;
}

size_t ImageLauncher::scratch_bytes() const {
    const Spec& spec = setting_.spec;
    const double target = pieces_.target_pixels() * static_cast<double>(target_channels_);
    double elements = pieces_.elements() + static_cast<double>(5 * vector_length());
    const bool regrouped = setting_.recipe.method == Method::depthwise && !spec.depthwise();
    if (spec.type == DataType::f32 && spec.layout == Layout::nhwc && !regrouped) {
        elements -= target;
    } else if (patch_ != 0) {
        elements += static_cast<double>(std::max(setting_.piece_budget(0), source_channels_));
    }
    if (setting_.recipe.method == Method::direct) {
        // What it keeps of the target, and any stage that an autoscheduler stores whole, rounded up to tiles.
        elements += 5 * target + setting_.threads * double{1 << 19};
    }
    return static_cast<size_t>(elements) * sizeof(float) + setting_.threads * task_scratch_bytes;
}

Packing ImageLauncher::packing() const {
    const Spec& spec = setting_.spec;
    const Dims shape = packed_shape(setting_);
    return {shape, concat(spec.problem.name(), " weights of ", spec.weights_shape(), " as ", shape,
                          " in form ", static_cast<int>(setting_.route.form), " for ", setting_.route.columns,
                          setting_.recipe.method == Method::depthwise ? " groups" : " columns")};
}

void ImageLauncher::pack(Run& run, const ConstView& weights, const View& packed) const {
    pack_weights({run, setting_}, setting_, weights, packed);
}

void ImageLauncher::spread(const Toolbox& tools, const ConstView& channels, const View& columns) const {
    const int64_t phases = setting_.route.form == Form::phases ? 1 : setting_.spec.axes[2].stride;
    copy_in(tools, setting_, with_axis(channels, 0, phases, 0),
            reshaped(columns, {phases, target_channels_}));
}

void ImageLauncher::launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const {
    const Spec& spec = setting_.spec;
    const Toolbox tools(run, setting_);
    const Scratch vectors(run, {3, vector_length()});
    const auto vector = [&](int64_t index) { return without_axis(slice(vectors.view(), 0, {index, 1}), 0); };
    tools.zero(vectors.view());
    const Finish finish{vector(0), vector(1), vector(2), spec.scale, spec.sum, spec.activation};
    if (spec.bias) {
        spread(tools, inputs[2], vector(1));
    }
    if (spec.activation.kind == Activation::Kind::prelu) {
        spread(tools, inputs.back(), vector(2));
    }

    pieces_.for_each([&](const Box& piece) {
        const View target = crop(as_image(spec, outputs[0]), piece);
        const bool dense_rows = target.strides[3] == target_channels_ || target.shape[3] == 1;
        std::optional<Scratch> staged;
        if (!kernel_can_take(target) || regroups(setting_, target) ||
            (setting_.route.form != Form::phases && !dense_rows)) {
            staged.emplace(run, target.shape);
        }
        const Operands operands{as_image(spec, inputs[0]), inputs[1], staged ? staged->view() : target};
        if (spec.sum != 0) {
            const ConstView addend = crop(as_image(spec, inputs[spec.bias ? 3 : 2]), piece);
            if (!same_elements(addend, operands.target)) {
                copy_in(tools, setting_, addend, operands.target);
            }
        }
        patch_ != 0 ? by_overlap_add(tools, operands, piece, finish)
                    : by_phases(tools, operands, piece, finish);
        if (staged) {
            copy_out(tools, setting_, operands.target, target);
        }
    });
}

Sweep ImageLauncher::sweep_of(const std::array<Phase, 4>& phases, const Operands& operands, const Box& window,
                              const Box& piece, const Dims& tap_steps) const {
    Sweep sweep{.columns = setting_.route.columns};
    const bool has_taps =
        std::ranges::all_of(phases, [](const Phase& phase) { return phase.taps.count > 0; });
    for (int axis = 0; axis < 4; ++axis) {
        const auto& [targets, taps, source, stride, reach] = phases[axis];
        const int64_t source_step = has_taps ? operands.source.strides[axis] : 0;
        const int64_t target_step = operands.target.strides[axis];
        sweep.pixels[3 - axis] = loop_of(targets.count, stride * source_step, 0, targets.step * target_step);
        if (axis > 0) {
            sweep.terms[4 - axis] = loop_of(taps.count, reach * source_step, taps.step * tap_steps[axis], 0);
        }
        sweep.origin.source += (source - window[axis].begin) * source_step;
        sweep.origin.weights += taps.begin * tap_steps[axis];
        sweep.origin.target += (targets.begin - piece[axis].begin) * target_step;
    }
    if (setting_.route.form != Form::phases) {
        const auto [begin, count, step] = phases[3].targets;
        sweep.columns = step * target_channels_;
        sweep.cut_first = (piece[3].begin - begin) * target_channels_;
        sweep.cut_last = (begin + count * step - piece[3].begin - piece[3].count) * target_channels_;
    }
    return sweep;
}

void ImageLauncher::by_phases(const Toolbox& tools, const Operands& operands, const Box& piece,
                              const Finish& finish) const {
    const auto& [form, groups, depth, columns, width] = setting_.route;
    const Box box = pieces_.window(piece);
    const Window window(tools, setting_, operands.source, box);
    Operands local{window.view(), operands.weights, operands.target};
    const Dims& panels = operands.weights.strides;
    Dims tap_steps = {0, panels[2], panels[3], panels[4]};
    int64_t first_tap = 0;
    if (form == Form::folded) {
        local.target.strides[3] = target_channels_;  // A single pixel may have any stride.
        first_tap = (operands.weights.shape[4] - 1) * panels[4];
        tap_steps[3] = -panels[4];
    }
    pieces_.for_each_phase(piece, [&](const std::array<Phase, 4>& phases) {
        Sweep sweep = sweep_of(phases, local, box, piece, tap_steps);
        sweep.terms[0] = {depth, setting_.depth_step(), width};
        sweep.groups = {groups, setting_.group_step(), panels[0], columns};
        sweep.panel_step = panels[1];
        sweep.origin.weights += first_tap;
        const double window_per_pixel = static_cast<double>(local.source.shape.elements()) /
                                        static_cast<double>(groups * iterations(sweep.pixels));
        tools.multiply(sweep, local, finish,
                       std::min(static_cast<int64_t>(window_per_pixel), iterations(sweep.terms)));
    });
}

void ImageLauncher::by_overlap_add(const Toolbox& tools, const Operands& operands, const Box& piece,
                                   const Finish& finish) const {
    const Box box = pieces_.window(piece);
    const Padded patches(tools, box, operands.source.shape, patch_, setting_.target->lanes);
    const ConstView source = crop(operands.source, patches.inside_box());
    const auto multiply = [&](const Box& part) {
        const Window window(tools, setting_, source, part);
        const Operands product{window.view(), operands.weights, crop(patches.inside(), part)};
        // Whole vectors are stored, so that the sums never load what was not written.
        Sweep sweep{.terms = {Loop{source_channels_, 1, setting_.route.width}},
                    .columns = patch_,
                    .panel_step = operands.weights.strides[1]};
        for (int axis = 0; axis < 4; ++axis) {
            sweep.pixels[3 - axis] =
                loop_of(part[axis].count, product.source.strides[axis], 0, product.target.strides[axis]);
        }
        tools.multiply(sweep, product, {finish.zeros}, source_channels_);
    };
    whole_pixels(source.shape, setting_.piece_budget(0)).for_each(multiply);

    const auto& [z, y, x] = setting_.spec.axes;
    const int64_t row = round_up(x.kernel, x.stride) * target_channels_;
    Operands local{patches.whole(), finish.zeros, operands.target};
    local.target.strides[3] = target_channels_;
    pieces_.for_each_phase(piece, [&](const std::array<Phase, 4>& phases) {
        Sweep sweep =
            sweep_of(phases, local, box, piece, {0, y.kernel * row, row, x.stride * target_channels_});
        // A tap picks a part of each patch.
        for (Loop* loop : {&sweep.terms[1], &sweep.terms[2], &sweep.terms[3], &sweep.origin}) {
            loop->source += std::exchange(loop->weights, 0);
        }
        tools.add_overlaps(sweep, local, finish);
    });
}

}  // namespace saltern::convolution
