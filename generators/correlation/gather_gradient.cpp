// Every method's gradient ends alike: each pixel sums the other image's pixels, weighted by `covering`.

#include "generators/common/storage.h"
#include "generators/correlation/common_steps.h"
#include "generators/lowering/expressions.h"

namespace saltern::correlation {
namespace {

using namespace generators;

/// An axis as seen from the image whose gradient is taken. From b, displacements point the other way; they
/// are counted from the far end, so that they still ascend.
struct OwnAxis {
    OwnAxis(const AxisExprs& axis, const Expr& of_b) : axis(axis), of_b(of_b) {
        const Expr origin = axis.origin + select(of_b, axis.first, 0);
        first = select(of_b, -axis.first - (axis.count - 1) * axis.step * axis.pitch, axis.first);
        offset = origin % axis.pitch;
        window_origin = origin / axis.pitch;
    }

    [[nodiscard]] Expr pixel(const Expr& point) const { return point * axis.pitch + offset; }

    /// The forward's index of displacement d. Tiles may overhang the displacements.
    [[nodiscard]] Expr displacement(const Expr& d) const {
        return clamp(select(of_b, axis.count - 1 - d, d), 0, axis.count - 1);
    }

    /// The point of a, counted from the first window, in the pair that an own point forms at displacement d.
    [[nodiscard]] Expr point_of_a(const Expr& point, const Expr& d) const {
        return point - window_origin + select(of_b, (d - (axis.count - 1)) * axis.step, 0);
    }

    AxisExprs axis;
    Expr of_b;
    Expr first;
    Expr offset;  // The position of the first lattice point within the image.
    Expr window_origin;
};

class Gatherer : public BackwardStages {
public:
    Gatherer(const BackwardStages& stages, const Shape& shape, const BackwardInputs& inputs,
             const Gathering& gathering)
        : BackwardStages(stages),
          shape_(shape),
          inputs_(inputs),
          across_(shape.x, inputs.of_b),
          down_(shape.y, inputs.of_b),
          // Packed rows are numbered within their phase, so there a displacement moves by one.
          period_(gathering.from_packed_rows ? shape.y.step : 1),
          rows_per_displacement_(gathering.from_packed_rows ? 1 : shape.y.step),
          // A difference's gradient for b is minus that for a with both images negated, ties included.
          sign_(select(inputs.of_b && !shape.is_product, -1.0F, 1.0F)) {
        pack(gathering.from_packed_rows);
        sum(gathering.rows);
        store(gathering.rows);
    }

private:
    [[nodiscard]] Expr lattice_row(const Expr& index) const { return phase + index * period_; }

    /// A row of padding adds nothing to a product's gradient.
    [[nodiscard]] Expr row_contributes(const Expr& row) const {
        return !shape_.is_product || (row >= 0 && row < shape_.y.input);
    }

    void pack(bool copied) {
        const auto packed = [&](const std::string& name, const Func& image, const Expr& right,
                                const Expr& below) {
            const Func padded = padded_rows(image, shape_.x.input, shape_.y.input);
            const Expr row = down_.pixel(lattice_row(y)) + below;
            const Expr value =
                sign_ * padded(across_.pixel(x) + right, row, min(c, shape_.channels - 1), g, n);
            Func result(name);
            result(x, y, c, phase, g, n) = copied ? store_if(row_contributes(row), value) : value;
            return result;
        };
        own_packed = packed("own_packed", inputs_.own, 0, 0);
        other_packed = packed("other_packed", inputs_.other, across_.first, down_.first);
    }

    /// A tile's rows meet a band of the other image's rows, each at its own displacement. Giving them all the
    /// whole band, with zero weights at its corners, lets one shifted, unaligned load serve every row.
    void sum(int tile) {
        const Expr d = u - i;
        const Expr covered =
            covering(across_.point_of_a(x, v), down_.point_of_a(lattice_row(y * tile + i), d),
                     across_.displacement(v), down_.displacement(d), g, n);
        weights = Func("weights");
        weights(x, i, v, u, y, phase, g, n) =
            select(d >= 0 && d < shape_.y.count, covered * (sign_ * shape_.scale), 0.0F);

        terms = RDom({{0, shape_.x.count}, {0, shape_.y.count + tile - 1}}, "terms");
        const Expr other_row = y * tile + terms.y * rows_per_displacement_;
        terms.where(opaque(row_contributes(down_.pixel(lattice_row(other_row)) + down_.first)));

        const Expr weight = weights(x, i, terms.x, terms.y, y, phase, g, n);
        const Expr own = own_packed(x, y * tile + i, c, phase, g, n);
        const Expr other = other_packed(x + terms.x * shape_.x.step, other_row, c, phase, g, n);
        sums = Func("sums");
        // A comparison turns a NaN into a sign, so both images are tested for one. Testing `own` in each term
        // would cost the tile its registers.
        sums(x, i, c, y, phase, g, n) = simplified(select(shape_.is_product, 0.0F, or_nan_of(own, 0.0F)));
        sums(x, i, c, y, phase, g, n) += simplified(select(
            shape_.is_product, weight * other, or_nan_of(other, select(own >= other, weight, -weight))));
    }

    void store(int tile) {
        spread = Func("spread");
        spread(x, i, c, y, phase, g, n) = select(x % shape_.x.pitch == across_.offset,
                                                 sums(x / shape_.x.pitch, i, c, y, phase, g, n), 0.0F);

        const Expr row = lattice_row(y) * shape_.y.pitch + sub;
        const Expr gathered = spread(x, y % tile, c, y / tile, phase, g, n);
        const Expr previous =
            load_if(inputs_.accumulate, inputs_.previous(x, min(row, shape_.y.input - 1), c, g, n));
        const Expr total = select(sub == down_.offset, gathered, 0.0F) + simplified(previous);
        output = Func("gradient");
        output(x, sub, y, phase, c, g, n) = store_if(row < shape_.y.input, total);
    }

    const Shape& shape_;
    const BackwardInputs& inputs_;
    const OwnAxis across_;
    const OwnAxis down_;
    const Expr period_;
    const Expr rows_per_displacement_;
    const Expr sign_;
};

}  // namespace

void gather_gradient(BackwardStages& stages, const Shape& shape, const BackwardInputs& inputs,
                     const Gathering& gathering) {
    const Gatherer gatherer(stages, shape, inputs, gathering);
    stages = static_cast<const BackwardStages&>(gatherer);
}

}  // namespace saltern::correlation
