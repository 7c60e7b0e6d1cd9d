#include "generators/common/storage.h"
#include "generators/correlation/stages.h"

namespace saltern::correlation {
namespace {

using namespace generators;

class Forward : public ForwardStages {
public:
    Forward(const Recipe& recipe, const Shape& shape, const ForwardInputs& inputs)
        : shape_(shape),
          across_(shape.x),
          down_(shape.y),
          a_(zero_padded(inputs.a, shape.x.input, shape.y.input)),
          b_(zero_padded(inputs.b, shape.x.input, shape.y.input)) {
        Expr exists = always_;
        switch (recipe.method) {
        case Method::direct:
            sum_directly();
            break;
        case Method::banded:
            exists = sum_bands(recipe.tile_u);
            break;
        case Method::windowed:
            sum_windows();
            break;
        }

        result = Func("result");
        result(at_) = (sums.defined() ? sums : costs)(at_)*shape.scale;
        // Tiles may overhang the displacements.
        const Expr slope = inputs.slopes(min(v, across_.count - 1), min(u, down_.count - 1), g);
        inputs.epilogue.apply(result, slope);

        output = Func("costs_out");
        output(at_) = store_if(exists, result(at_));
    }

private:
    [[nodiscard]] Expr compare(const Expr& a, const Expr& b) const {
        return select(shape_.is_product, a * b, abs(a - b));
    }

    void sum_directly() {
        terms = RDom({{0, across_.window}, {0, down_.window}, {0, shape_.channels}}, "terms");
        const Expr column = across_.origin + x * across_.stride + terms.x * across_.dilation;
        const Expr row = down_.origin + y * down_.stride + terms.y * down_.dilation;
        costs = Func("costs");
        costs(at_) += compare(
            a_(column, row, terms.z, g, n),
            b_(column + across_.first + v * across_.step, row + down_.first + u * down_.step, terms.z, g, n));
    }

    /// The arguments are in terms of y and phase.
    void pack(const Expr& lattice_row, const Expr& a_needed, const Expr& b_needed) {
        const Expr column = across_.origin + x * across_.pitch;
        const Expr row = down_.origin + lattice_row * down_.pitch;
        a_packed = Func("a_packed");
        b_packed = Func("b_packed");
        a_packed(x, y, c, phase, g, n) = store_if(a_needed, a_(column, row, c, g, n));
        b_packed(x, y, c, phase, g, n) =
            store_if(b_needed, b_(column + across_.first, row + down_.first, c, g, n));
    }

    /// Here y counts b's rows, and the output row is y - u. So a tile of displacements has one row of b,
    /// whose shifted, unaligned loads each serve several rows of a. Returns whether that output row exists.
    Expr sum_bands(int band) {
        const auto lattice_row = [&](const Expr& index) { return phase + index * down_.step; };
        const auto has_output = [&](const Expr& index) {
            return index >= 0 && lattice_row(index) < down_.output;
        };

        // Rows that have no output, or that multiply by padding, are not worth packing or summing.
        const Expr b_row = down_.origin + down_.first + lattice_row(y) * down_.pitch;
        const Expr b_matters = !shape_.is_product || (b_row >= 0 && b_row < down_.input);
        const Expr last_row = y - u / band * band;
        pack(lattice_row(y), has_output(y), b_matters);
        terms = RDom(0, shape_.channels, "terms");
        terms.where(opaque(b_matters && last_row >= 0 && lattice_row(last_row - (band - 1)) < down_.output));
        costs = Func("costs");
        costs(at_) += compare(a_packed(x, y - u, terms, phase, g, n),
                              b_packed(x + v * across_.step, y, terms, phase, g, n));
        return has_output(y - u);
    }

    void sum_windows() {
        pack(y, always_, always_);
        terms = RDom(0, shape_.channels, "terms");
        down = RDom(0, down_.window, "down");
        across = RDom(0, across_.window, "across");
        costs = Func("costs");
        columns = Func("columns");
        sums = Func("sums");
        costs(at_) += compare(a_packed(x, y, terms, phase, g, n),
                              b_packed(x + v * across_.step, y + u * down_.step, terms, phase, g, n));
        columns(at_) += costs(x, y * down_.stride + down * down_.dilation, phase, v, u, g, n);
        sums(at_) += columns(x * across_.stride + across * across_.dilation, y, phase, v, u, g, n);
    }

    const Shape& shape_;
    const AxisExprs& across_;
    const AxisExprs& down_;
    const Func a_;
    const Func b_;
    const Expr always_ = Halide::Internal::const_true();
    const std::vector<Var> at_ = {x, y, phase, v, u, g, n};
};

}  // namespace

ForwardStages forward_algorithm(const Recipe& recipe, const Shape& shape, const ForwardInputs& inputs) {
    const Forward forward(recipe, shape, inputs);
    return static_cast<const ForwardStages&>(forward);
}

}  // namespace saltern::correlation
