#include "runtime/lrn/launcher.h"

#include "runtime/core/kernel_call.h"
#include "runtime/core/staging.h"

namespace saltern::lrn {

using namespace detail;

namespace {

KernelNeeds needs_of(const Variant& variant, const Spec& spec) {
    return {variant.type, variant.flattens(spec) ? KernelNeeds::Joined::last_two : KernelNeeds::Joined::none};
}

int64_t pitch_of(const Variant& variant, const Spec& spec) {
    if (!variant.flattens(spec)) {
        return 1;
    }
    return channel_block(spec.layout) != 0 ? channel_block(spec.layout) : spec.shape[1];
}

}  // namespace

Launcher::Launcher(const Setup<Variant>& setup)
    : spec_(setup.spec),
      variant_(setup.variant),
      row_(setup.row),
      threads_(setup.threads),
      lanes_(variant_.lanes(*setup.target)),
      window_(variant_.window(spec_)),
      pitch_(pitch_of(variant_, spec_)) {
    const Extents extents = window_extents(spec_);
    const int block = channel_block(spec_.layout);
    for (int axis = 0; axis < window_rank; ++axis) {
        whole_.at(axis) = extents.at(axis) != 0;
        least_piece_ *= std::max<int64_t>(extents.at(axis), 1);
    }
    if (block != 0) {
        whole_[0] = true;
        whole_[2] |= variant_.block != 0;
        least_piece_ = variant_.block != 0 ? round_up(least_piece_, block) : least_piece_ * block;
    }
    if (variant_.flattens(spec_) && block == 0) {
        whole_[0] = true;
        least_piece_ *= pitch_;
    }
    constexpr int64_t in_cache = 1 << 16;
    constexpr int64_t at_once = 1 << 25;
    staged_piece_ = std::max(least_piece_, setup.on_cpu() ? threads_ * in_cache : at_once);

    Extents largest;
    std::ranges::transform(extents, largest.begin(),
                           [](int64_t extent) { return extent != 0 ? extent : max_extent; });
    if (variant_.flattens(spec_)) {
        largest = {extents[1] * pitch_, extents[2], max_extent, max_extent};
    }
    largest_stage_ = stage_elements(task_extents(largest));
}

std::string Launcher::objection() const {
    return least_piece_ > max_extent / 2 || largest_stage_ > max_extent
               ? concat("the axes that the window lies along hold more than the ", max_extent / 2,
                        " elements that a kernel can index")
               : "";
}

size_t Launcher::scratch_bytes() const {
    const int64_t piece = std::min(staged_piece_, physical_shape(spec_.shape, spec_.layout).elements());
    const int64_t copies = spec_.type == variant_.type && !variant_.flattens(spec_) ? 0 : 3 * piece;
    const double stages = threads_ * 4 * (largest_stage_ + 256.0 * 8 * variant_.cache_kb);
    return (static_cast<size_t>(stages) + copies) * sizeof(float) + Staging::overhead_bytes;
}

Launcher::Extents Launcher::task_extents(const Extents& piece) const {
    const Extents units = {lanes_, variant_.tile_y, 1, 1};
    // Tasks have a least size: neighbours both stage their halo, and short rows defeat the prefetcher.
    constexpr int64_t halos = 8;
    constexpr int64_t least_row = 1024;
    Extents task;
    for (int axis = 0; axis < window_rank; ++axis) {
        const int64_t least = std::max(halos * halo(axis), axis == 0 ? least_row : units.at(axis));
        task.at(axis) = std::min(piece.at(axis), least);
    }
    for (int axis = 0; axis < window_rank; ++axis) {
        task.at(axis) = round_up(task.at(axis), units.at(axis));
        const double others = static_cast<double>(task[0]) * static_cast<double>(task[1]) *
                              static_cast<double>(task[2]) * static_cast<double>(task[3]) /
                              static_cast<double>(task.at(axis));
        const int64_t most = std::max(task.at(axis), static_cast<int64_t>(variant_.cache_kb * 256 / others));
        task.at(axis) = round_up(even_part(piece.at(axis), most), units.at(axis));
    }
    return task;
}

double Launcher::stage_elements(const Extents& task) const {
    double elements = 1;
    for (int axis = 0; axis < window_rank; ++axis) {
        const int64_t aligned = axis == 0 ? 6 * 16 : 0;
        elements *= static_cast<double>(task.at(axis) + 2 * halo(axis) + aligned);
    }
    return elements;
}

void Launcher::launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const {
    for (size_t output = 0; output < outputs.size(); ++output) {
        by_blocks(run, {{inputs[spec_.backward ? 1 : 0], inputs[0]}, outputs[output]}, output > 0);
    }
}

void Launcher::by_blocks(Run& run, const Tensors& all, bool gives_omega) const {
    const int64_t channels = spec_.shape[1];
    const int block = channel_block(spec_.layout);
    const auto compute = [&](Tensors tensors, int64_t width) {
        order_axes(tensors);
        by_pieces(run, tensors, width, gives_omega);
    };
    if (block == 0 || variant_.block != 0) {
        compute(all, block == 0 ? max_extent : channels);
        return;
    }
    if (channels >= block) {
        compute(all.sliced(1, {0, channels / block}), block);
    }
    if (channels % block != 0) {
        compute(all.sliced(1, {channels / block, 1}), channels % block);
    }
}

void Launcher::order_axes(Tensors& tensors) const {
    const int spatial = spec_.shape.rank() - 2;
    if (spec_.layout == Layout::nchw && spec_.channels_innermost()) {
        tensors.move(1, tensors.rank() - 1);
    }
    const int last = tensors.rank() - 1;
    if (spec_.region == LrnRegion::within) {
        tensors.join(0, last - spatial - (spec_.channels_innermost() ? 1 : 0));
    } else if (variant_.block == 0 && spec_.channels_innermost()) {
        tensors.join(0, last - 1);
    } else {
        // The channels, or their blocks, go just outside the innermost run of pixels.
        tensors.move(1, tensors.join(2, 1 + spatial));
    }
    tensors.raise_rank_to(kernel_rank);
}

void Launcher::by_pieces(Run& run, const Tensors& tensors, int64_t width, bool gives_omega) const {
    const Dims& shape = tensors.shape();
    if (shape.rank() > kernel_rank) {
        for (int64_t index = 0; index < shape[0]; ++index) {
            Tensors part = tensors.sliced(0, {index, 1});
            part.drop(0);
            by_pieces(run, part, width, gives_omega);
        }
        return;
    }
    const Staging staging(run, row_, needs_of(variant_, spec_));
    // Unless its window is compiled in, a GPU's gradient keeps the terms for a whole piece in scratch.
    const bool needs_room = !tensors.all_of([&](const ConstView& view) { return staging.ready(view); }) ||
                            (spec_.backward && row_.backend != Backend::cpu && variant_.size == 0);
    if (!needs_room || shape.elements() <= staged_piece_) {
        call(run, tensors, width, gives_omega);
        return;
    }
    int axis = 0;
    while (shape[axis] == 1 || (axis > 0 && whole_.at(window_rank - axis))) {
        ++axis;
    }
    for_each_half(shape[axis],
                  [&](const Range& half) { by_pieces(run, tensors.sliced(axis, half), width, gives_omega); });
}

void Launcher::call(Run& run, const Tensors& tensors, int64_t width, bool gives_omega) const {
    Staging staging(run, row_, needs_of(variant_, spec_));
    const ConstView staged_x = staging.read(tensors.inputs[0]);
    Tensors staged = {{staged_x, spec_.backward ? staging.read(tensors.inputs[1]) : staged_x},
                      staging.write(tensors.output)};
    const bool flat = variant_.flattens(spec_);
    if (flat) {
        staged.apply([](const auto& view) { return with_rank(joined(view, kernel_rank - 1), kernel_rank); });
    }

    const Dims& shape = staged.shape();
    const bool blocked = variant_.block != 0;
    const int64_t row = blocked ? shape[2] * shape[4] : shape[4];
    const Normalisation<OnHost> numbers = {
        .window = window_,
        .task = task_extents({row, shape[3], blocked ? 1 : shape[2], shape[1]}),
        .width = flat ? row : std::min(width, row),
        .pitch = pitch_,
        .scale = spec_.scale,
        .beta = spec_.beta,
        .k = spec_.k};
    const auto& [x, grad] = staged.inputs;
    if (spec_.backward) {
        call_kernel(run, row_, backward_kernel,
                    {.lrn = numbers, .input = x, .grad = grad, .result = staged.output});
    } else {
        call_kernel(run, row_, forward_kernel,
                    {.lrn = numbers, .gives_omega = gives_omega, .input = x, .result = staged.output});
    }
    staging.write_back();
}

}  // namespace saltern::lrn
