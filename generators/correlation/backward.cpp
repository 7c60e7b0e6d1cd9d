// Each pixel of a gradient gathers its terms in a fixed order, so results repeat bit for bit.

#include "generators/common/storage.h"
#include "generators/correlation/stages.h"

namespace saltern::correlation {
namespace {

using namespace generators;

/// Autoschedulers trip over a stage that is only read under a condition that is never true.
Expr without_dead_reads(const Expr& value) {
    return Halide::Internal::simplify(value);
}

/// The value, or NaN if `tested` is. A comparison alone would turn a NaN into a sign.
Expr or_nan_of(const Expr& tested, const Expr& value) {
    return reinterpret<float>(reinterpret<int32_t>(value) | select(is_nan_bits(tested), -1, 0));
}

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
    Expr offset;  // Of the first lattice point within the image.
    Expr window_origin;
};

class Backward : public BackwardStages {
public:
    Backward(const Recipe& recipe, const Shape& shape, const BackwardInputs& inputs)
        : shape_(shape), inputs_(inputs), across_(shape.x, inputs.of_b), down_(shape.y, inputs.of_b) {
        const bool direct = recipe.method == Method::direct;
        // In the packed methods, rows are numbered within their phase, and a displacement moves by one.
        period_ = direct ? 1 : shape.y.step;
        rows_per_displacement_ = direct ? shape.y.step : 1;

        cover(recipe.method);
        pack(!direct);
        gather(recipe.tile_u);

        spread = Func("spread");
        spread(x, i, c, y, phase, g, n) =
            select(x % shape.x.pitch == across_.offset, sums(x / shape.x.pitch, i, c, y, phase, g, n), 0.0F);

        const Expr row = lattice_row(y) * shape.y.pitch + sub;
        const Expr sum = spread(x, y % recipe.tile_u, c, y / recipe.tile_u, phase, g, n);
        const Expr previous =
            load_if(inputs.accumulate, inputs.previous(x, min(row, shape.y.input - 1), c, g, n));
        const Expr total = select(sub == down_.offset, sum, 0.0F) + without_dead_reads(previous);
        output = Func("gradient");
        output(x, sub, y, phase, c, g, n) = store_if(row < shape.y.input, total);
    }

private:
    [[nodiscard]] Expr lattice_row(const Expr& index) const { return phase + index * period_; }

    void cover(Method method) {
        const AxisExprs& horizontal = shape_.x;
        const AxisExprs& vertical = shape_.y;
        const Func grad = zero_padded(inputs_.grad, horizontal.output, vertical.output);
        // The gradient of the window that starts at a lattice point, if one does.
        const auto starting_at = [&](const Expr& column, const Expr& row) {
            return select(column % horizontal.stride == 0 && row % vertical.stride == 0,
                          grad(column / horizontal.stride, row / vertical.stride, v, u, g, n), 0.0F);
        };

        covering = Func("covering");
        switch (method) {
        case Method::direct:
            across = RDom({{0, horizontal.window}, {0, vertical.window}}, "across");
            covering(x, y, v, u, g, n) +=
                starting_at(x - across.x * horizontal.dilation, y - across.y * vertical.dilation);
            break;
        case Method::banded:
            covering(x, y, v, u, g, n) = grad(x, y, v, u, g, n);
            break;
        case Method::windowed:
            down = RDom(0, vertical.window, "down");
            across = RDom(0, horizontal.window, "across");
            columns = Func("columns");
            columns(x, y, v, u, g, n) += starting_at(x, y - down * vertical.dilation);
            covering(x, y, v, u, g, n) += columns(x - across * horizontal.dilation, y, v, u, g, n);
            break;
        }
    }

    /// A row of padding adds nothing to a product's gradient.
    [[nodiscard]] Expr matters(const Expr& row) const {
        return !shape_.is_product || (row >= 0 && row < shape_.y.input);
    }

    void pack(bool copied) {
        // A difference's gradient for b is minus that for a with both images negated, ties included.
        const Expr sign = select(inputs_.of_b && !shape_.is_product, -1.0F, 1.0F);
        const auto packed = [&](const std::string& name, const Func& image, const Expr& right,
                                const Expr& below) {
            const Func padded = zero_padded(image, shape_.x.input, shape_.y.input);
            const Expr row = down_.pixel(lattice_row(y)) + below;
            const Expr value =
                sign * padded(across_.pixel(x) + right, row, min(c, shape_.channels - 1), g, n);
            Func result(name);
            result(x, y, c, phase, g, n) = copied ? store_if(matters(row), value) : value;
            return result;
        };
        own_packed = packed("own_packed", inputs_.own, 0, 0);
        other_packed = packed("other_packed", inputs_.other, across_.first, down_.first);
        scale_ = sign * shape_.scale;
    }

    /// A tile's rows meet a band of the other image's rows, each at its own displacement. Giving them all the
    /// whole band, with zero weights at its corners, lets one shifted, unaligned load serve every row.
    void gather(int tile) {
        const Expr d = u - i;
        const Expr covered =
            covering(across_.point_of_a(x, v), down_.point_of_a(lattice_row(y * tile + i), d),
                     across_.displacement(v), down_.displacement(d), g, n);
        weights = Func("weights");
        weights(x, i, v, u, y, phase, g, n) = select(d >= 0 && d < shape_.y.count, covered * scale_, 0.0F);

        terms = RDom({{0, shape_.x.count}, {0, shape_.y.count + tile - 1}}, "terms");
        const Expr other_row = y * tile + terms.y * rows_per_displacement_;
        terms.where(opaque(matters(down_.pixel(lattice_row(other_row)) + down_.first)));

        const Expr weight = weights(x, i, terms.x, terms.y, y, phase, g, n);
        const Expr own = own_packed(x, y * tile + i, c, phase, g, n);
        const Expr other = other_packed(x + terms.x * shape_.x.step, other_row, c, phase, g, n);
        sums = Func("sums");
        // Testing `own` in each term would cost the tile its registers.
        sums(x, i, c, y, phase, g, n) =
            without_dead_reads(select(shape_.is_product, 0.0F, or_nan_of(own, 0.0F)));
        sums(x, i, c, y, phase, g, n) += without_dead_reads(select(
            shape_.is_product, weight * other, or_nan_of(other, select(own >= other, weight, -weight))));
    }

    const Shape& shape_;
    const BackwardInputs& inputs_;
    const OwnAxis across_;
    const OwnAxis down_;
    Expr period_;
    Expr rows_per_displacement_;
    Expr scale_;
};

}  // namespace

BackwardStages backward_algorithm(const Recipe& recipe, const Shape& shape, const BackwardInputs& inputs) {
    const Backward backward(recipe, shape, inputs);
    return static_cast<const BackwardStages&>(backward);
}

}  // namespace saltern::correlation
