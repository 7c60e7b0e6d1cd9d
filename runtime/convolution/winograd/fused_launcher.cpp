#include "runtime/convolution/packing.h"
#include "runtime/convolution/winograd/blocks.h"
#include "runtime/convolution/winograd/launchers.h"

namespace saltern::convolution::winograd {
namespace {

using namespace detail;

class FusedLauncher final : public Launcher {
public:
    FusedLauncher(const Setup<Variant>& setup, int tile)
        : transforms_(setup, tile),
          depth_(transforms_.widened(setup.spec.in_channels())),
          columns_(transforms_.widened(setup.spec.out_channels())),
          blocks_(setup, transforms_, depth_ + columns_),
          setup_({between_transforms(setup.spec, tile), setup.variant, setup.row, setup.target,
                  blocks_.shared() ? setup.threads : 1}),
          panels_(panels_shape({points_of(tile), setup.spec.in_channels(), setup.spec.out_channels()},
                               setup_.gemm.width)) {}

    [[nodiscard]] std::string objection() const override {
        return panels_.elements() > max_extent ? concat("the packed weights are more than the ", max_extent,
                                                        " elements that a kernel can index")
                                               : blocks_.objection();
    }

    [[nodiscard]] size_t scratch_bytes() const override {
        const size_t to_pack = 9 * packing().shape[1] * sizeof(float) + task_scratch_bytes;
        return std::max(to_pack, blocks_.scratch_bytes() + zeros_length() * sizeof(float));
    }

    [[nodiscard]] Packing packing() const override {
        const Dims shape = {panels_[0], transforms_.widened(panels_.elements() / panels_[0])};
        return {shape, concat("Winograd weights of ", transforms_.spec().weights_shape(), " as ", panels_)};
    }

    void pack(Run& run, const ConstView& weights, const View& packed) const override {
        const Scratch taps(run, {3, 3, packed.shape[1]});
        for (int64_t row = 0; row < 3; ++row) {
            View panels = reshaped(slice(taps.view(), 0, {row, 1}), {3, panels_[1], panels_[2], panels_[3]});
            panels.strides[0] = packed.shape[1];
            const ConstView matrix = at_index(weights, 2, row);
            copy_to_panels({run, setup_}, move_axis(move_axis(matrix, 2, 0), 1, 2), panels);
        }
        transforms_.filter(run, taps.view(), packed);
    }

    void launch(Run& run, std::span<const ConstView> inputs, std::span<const View> outputs) const override {
        const Kernels kernels(run, setup_);
        const Scratch zeros(run, {zeros_length()});
        kernels.zero(zeros.view());
        const Scratch vectors(run, {2, columns_});
        transforms_.gather_vectors(run, inputs.subspan(2), vectors.view());
        blocks_.for_each(run, [&](const Range& tiles) {
            const Domain products(run, transforms_.tile(), tiles.count, columns_);
            {
                const Domain source(run, transforms_.tile(), tiles.count, depth_);
                transforms_.input(run, inputs[0], tiles, source.view());
                multiply(kernels, {source.view(), inputs[1], products.view()}, zeros.view());
            }
            transforms_.output(run, products.view(), vectors.view(), tiles, outputs[0]);
        });
    }

private:
    [[nodiscard]] int64_t zeros_length() const { return panels_[0] * panels_[1] * panels_[3]; }

    void multiply(const Kernels& kernels, const SweepTensors& tensors, const ConstView& zeros) const {
        const auto& [source, weights, target] = tensors;
        const auto& [form, points, depth, columns, width] = setup_.gemm;
        kernels.multiply({.pixels = {loop_of(source.shape[1], source.strides[1], 0, target.strides[1])},
                          .terms = {Loop{depth, {.source = 1, .weights = width}}},
                          .groups = {points, {source.strides[0], weights.strides[0], target.strides[0]}},
                          .columns = columns,
                          .panel_step = depth * width},
                         tensors, {zeros}, depth);
    }

    Transforms transforms_;
    int64_t depth_;
    int64_t columns_;
    Blocks blocks_;
    SweepSetup setup_;
    Dims panels_;  // [points, panels, depth, width]
};

}  // namespace

std::unique_ptr<const Launcher> fused_launcher(const Setup<Variant>& setup, int tile) {
    return std::make_unique<FusedLauncher>(setup, tile);
}

}  // namespace saltern::convolution::winograd
