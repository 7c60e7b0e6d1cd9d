#include "runtime/lrn/launcher.h"

#include "runtime/core/kernel_call.h"
#include "runtime/core/view_algebra.h"
#include "runtime/problem/targets.h"
#include "runtime/repack/staging.h"

namespace saltern::lrn {

using namespace detail;

namespace {

Staging::Joined joined_axes(bool flat) {
    return flat ? Staging::Joined::last_two : Staging::Joined::none;
}

}  // namespace

/// Views of one shape whose axes are changed in step. In the forward, `grad` is x again.
struct Launcher::Tensors {
    ConstView x;
    ConstView grad;
    View result;

    [[nodiscard]] int rank() const { return x.shape.rank(); }

    template <typename Change>
    void apply(Change change) {
        x = change(x);
        grad = change(grad);
        result = change(result);
    }

    [[nodiscard]] Tensors sliced(int axis, const Range& range) const {
        return {slice(x, axis, range), slice(grad, axis, range), slice(result, axis, range)};
    }

    [[nodiscard]] Tensors staged(Staging& staging, bool backward) const {
        Tensors taken = {staging.read(x), grad, staging.write(result)};
        taken.grad = backward ? staging.read(grad) : taken.x;
        return taken;
    }

    void move(int from, int to) {
        apply([&](const auto& view) { return move_axis(view, from, to); });
    }

    /// Joins the axes from `first` to `last` where they run on from each other. Returns how many are left.
    int join(int first, int last) {
        for (int inner = last; inner > first; --inner) {
            if (runs_on(x, inner) && runs_on(grad, inner) && runs_on(result, inner)) {
                apply([&](const auto& view) { return joined(view, inner); });
                --last;
            }
        }
        return last - first + 1;
    }
};

Launcher::Launcher(Spec spec, const Implementation& row, int threads)
    : spec_(std::move(spec)),
      row_(row),
      recipe_(parse_recipe(row.recipe)),
      threads_(threads),
      lanes_(vector_lanes(recipe_, find_target(row.target))),
      window_(window_of(recipe_, spec_)),
      pitch_(!recipe_.flattens(spec_)           ? 1
             : channel_block(spec_.layout) != 0 ? channel_block(spec_.layout)
                                                : spec_.shape[1]) {
    const Extents extents = spec_.window_extents();
    const int block = channel_block(spec_.layout);
    for (int axis = 0; axis < window_rank; ++axis) {
        whole_.at(axis) = extents.at(axis) != 0;
        least_piece_ *= std::max<int64_t>(extents.at(axis), 1);
    }
    if (block != 0) {
        whole_[0] = true;
        whole_[2] |= recipe_.block != 0;
        least_piece_ = recipe_.block != 0 ? round_up(least_piece_, block) : least_piece_ * block;
    }
    if (recipe_.flattens(spec_) && block == 0) {
        whole_[0] = true;
        least_piece_ *= pitch_;
    }
    constexpr int64_t in_cache = 1 << 16;
    constexpr int64_t at_once = 1 << 25;
    staged_piece_ = std::max(least_piece_,
                             row.backend == Backend::cpu && !recipe_.direct() ? threads * in_cache : at_once);

    Extents largest;
    std::ranges::transform(extents, largest.begin(),
                           [](int64_t extent) { return extent != 0 ? extent : max_extent; });
    if (recipe_.flattens(spec_)) {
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
    // An autoscheduler may store any stage whole, rounded up to its tiles.
    const double stages =
        recipe_.direct() ? 8.0 * static_cast<double>(physical_shape(spec_.shape, spec_.layout).elements()) +
                               threads_ * double{1 << 19}
                         : threads_ * 4 * (largest_stage_ + 256.0 * 8 * recipe_.cache_kb);
    return (static_cast<size_t>(stages) +
            (spec_.type == recipe_.type && !recipe_.flattens(spec_) ? 0 : 3 * piece)) *
               sizeof(float) +
           Staging::overhead_bytes;
}

Launcher::Extents Launcher::task_extents(const Extents& piece) const {
    const Extents units = {lanes_, recipe_.tile_y, 1, 1};
    // Neighbouring tasks both stage their halo, and short rows defeat the prefetcher.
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
        const int64_t most = std::max(task.at(axis), static_cast<int64_t>(recipe_.cache_kb * 256 / others));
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
        const Tensors given = {inputs[spec_.backward ? 1 : 0], inputs[0], outputs[output]};
        if (!recipe_.direct()) {
            by_blocks(run, given, output > 0);
            continue;
        }
        // An autoscheduler's tiles are known to fit the axes of dense tensors, once those are joined.
        Staging staging(run, *row_.repack, spec_.type, Staging::Joined::all);
        const Tensors taken = given.staged(staging, spec_.backward);
        by_blocks(run, taken, output > 0);
        staging.write_back(taken.result, given.result);
    }
}

void Launcher::by_blocks(Run& run, const Tensors& all, bool omega) const {
    const int64_t channels = spec_.shape[1];
    const int block = channel_block(spec_.layout);
    const auto compute = [&](Tensors tensors, int64_t width) {
        arrange(tensors);
        run_pieces(run, tensors, width, omega);
    };
    if (block == 0 || recipe_.block != 0) {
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

void Launcher::arrange(Tensors& tensors) const {
    const int spatial = spec_.shape.rank() - 2;
    if (spec_.layout == Layout::nchw && spec_.channels_innermost()) {
        tensors.move(1, tensors.rank() - 1);
    }
    const int last = tensors.rank() - 1;
    if (spec_.region == LrnRegion::within) {
        tensors.join(0, last - spatial - (spec_.channels_innermost() ? 1 : 0));
    } else if (recipe_.block == 0 && spec_.channels_innermost()) {
        tensors.join(0, last - 1);
    } else {
        // The channels, or their blocks, go just outside the innermost run of pixels.
        tensors.move(1, tensors.join(2, 1 + spatial));
    }
    while (tensors.rank() < kernel_rank) {
        tensors.apply([](const auto& view) { return with_axis(view, 0, 1, 0); });
    }
}

void Launcher::run_pieces(Run& run, const Tensors& tensors, int64_t width, bool omega) const {
    const Dims& shape = tensors.x.shape;
    if (shape.rank() > kernel_rank) {
        for (int64_t index = 0; index < shape[0]; ++index) {
            Tensors part = tensors.sliced(0, {index, 1});
            part.apply([](const auto& view) { return without_axis(view, 0); });
            run_pieces(run, part, width, omega);
        }
        return;
    }
    const Staging staging(run, *row_.repack, recipe_.type, joined_axes(recipe_.flattens(spec_)));
    // A GPU keeps the gradient's terms for a whole piece.
    const bool needs_room = !staging.ready(tensors.x) || !staging.ready(tensors.grad) ||
                            !staging.ready(tensors.result) ||
                            (spec_.backward && row_.backend != Backend::cpu);
    if (needs_room && shape.elements() > staged_piece_) {
        int axis = 0;
        while (shape[axis] == 1 || (axis > 0 && whole_.at(window_rank - axis))) {
            ++axis;
        }
        for_each_range(shape[axis], ceil_div(shape[axis], 2), 1,
                       [&](const Range& half) { run_pieces(run, tensors.sliced(axis, half), width, omega); });
        return;
    }

    call(run, tensors, width, omega);
}

void Launcher::call(Run& run, const Tensors& tensors, int64_t width, bool omega) const {
    const bool flat = recipe_.flattens(spec_);
    Staging staging(run, *row_.repack, recipe_.type, joined_axes(flat));
    Tensors taken = tensors.staged(staging, spec_.backward);
    const View written = taken.result;
    if (flat) {
        taken.apply([](const auto& view) { return with_axis(joined(view, kernel_rank - 1), 0, 1, 0); });
    }

    KernelCall call(run);
    for (const auto& [before, after] : window_) {
        call.integer(before).integer(after);
    }
    const Dims& shape = taken.x.shape;
    const int64_t row = recipe_.block != 0 ? shape[2] * shape[4] : shape[4];
    for (const int64_t extent : task_extents({row, shape[3], recipe_.block != 0 ? 1 : shape[2], shape[1]})) {
        call.integer(extent);
    }
    call.integer(flat ? row : std::min(width, row)).integer(pitch_).integer(omega ? 1 : 0);
    call.real(spec_.scale).real(spec_.beta).real(spec_.k).tensor(taken.x);
    if (spec_.backward) {
        call.tensor(taken.grad);
    }
    call.tensor(taken.result)(row_.kernels[0]);
    staging.write_back(written, tensors.result);
}

}  // namespace saltern::lrn
