// The kernels for the nodes between a model's layers, on each CPU target, against sums in float64.

#include "runtime/glue/glue.h"

#include <cmath>
#include <deque>

#include "runtime/contract/view_algebra.h"
#include "runtime/core/engine.h"
#include "tests/support/strided.h"

namespace saltern::test {
namespace {

using glue::Pairing;
using glue::Resampling;

class GlueKernels : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        const Table table = glue::implementations().only(GetParam());
        const std::string obstacle = context.engine().obstacle_to(detail::find_target(table.begin()->target));
        if (!obstacle.empty()) {
            GTEST_SKIP() << obstacle;
        }
        kernels = std::make_unique<glue::Glue>(context, table);
        ASSERT_EQ(kernels->implementation().name, GetParam());
    }

    int64_t from(int64_t least, int64_t most) { return std::uniform_int_distribution(least, most)(random); }

    /// One element is NaN, if there are enough for that to leave most results alone.
    HostTensor drawn(const Dims& shape) {
        HostTensor tensor(DataType::f32, shape);
        const int64_t spared = tensor.size() > 20 ? from(0, tensor.size() - 1) : -1;
        for (int64_t index = 0; index < tensor.size(); ++index) {
            tensor.set(index, index == spared ? NAN : std::normal_distribution()(random));
        }
        return tensor;
    }

    /// Half of them are dense, and so are not staged.
    View placed(const HostTensor& tensor) {
        const Dims strides =
            from(0, 1) == 0 ? dense_strides(tensor.shape()) : random_strides(tensor.shape(), random);
        return memory.emplace_back(context, tensor, strides, from(0, 1) == 0 ? Edge::first : Edge::last)
            .view();
    }

    /// Compares the tensor that was placed last with `expected` of each element's indices.
    void expect_result(const std::function<double(const Dims& at)>& expected) {
        const HostTensor result = memory.back().gather();
        memory.clear();
        for (int64_t index = 0; index < result.size(); ++index) {
            Dims at = result.shape();
            for (int64_t axis = at.rank() - 1, rest = index; axis >= 0;
                 rest /= result.shape()[static_cast<int>(axis--)]) {
                at[static_cast<int>(axis)] = rest % result.shape()[static_cast<int>(axis)];
            }
            const double wanted = expected(at);
            ASSERT_THAT(result.get(index),
                        testing::NanSensitiveDoubleNear(
                            wanted, std::isfinite(wanted) ? 1e-5 * (1 + std::abs(wanted)) : 0))
                << "at " << at << " of " << result.shape();
        }
    }

    /// An axis of one element broadcasts.
    static double element(const HostTensor& tensor, const Dims& at) {
        int64_t index = 0;
        for (int axis = 0; axis < at.rank(); ++axis) {
            index = index * tensor.shape()[axis] + at[axis] % tensor.shape()[axis];
        }
        return tensor.get(index);
    }

    /// Rows from empty to past the widest tile, and then tensors that are cut into pieces.
    std::vector<Dims> shapes() {
        std::vector<Dims> all = {{2, 3, 40, 170}, {40000, 3}, {1, 70000}, {2, 2, 3, 2, 5}};
        all.insert(all.end(), 6, {2, 3, 2, 2, 3, 2, 2});  // The kernels have fewer axes.
        for (int64_t width = 0; width <= 130; width += sampling() ? 13 : 1) {
            all.push_back({from(1, 2), from(1, 3), from(1, 5), width});
        }
        return all;
    }

    const Context& context = shared_context(Backend::cpu);
    std::unique_ptr<glue::Glue> kernels;
    std::mt19937 random{1};
    std::deque<Strided> memory;
};

double paired(Pairing pairing, double a, double b) {
    const bool either_is_nan = std::isnan(a + b);
    return std::array{a,
                      a + b,
                      a - b,
                      a * b,
                      a / b,
                      either_is_nan ? NAN : std::max(a, b),
                      either_is_nan ? NAN : std::min(a, b),
                      a < 0 ? a * b : a}
        .at(static_cast<size_t>(pairing));
}

TEST_P(GlueKernels, CombineOperandsThatBroadcast) {
    int turn = 0;
    for (const Dims& shape : shapes()) {
        const glue::Formula formula{static_cast<Pairing>(turn++ % 8),
                                    from(0, 1) == 0,
                                    {from(0, 1) == 0 ? Activation::Kind::tanh : Activation::Kind::none}};
        std::vector<HostTensor> operands;
        std::vector<ConstView> views;
        while (std::ssize(operands) <
               1 + (formula.pairing != Pairing::first ? 1 : 0) + (formula.adds ? 1 : 0)) {
            Dims own = shape;
            std::ranges::replace_if(own, [&](int64_t /*extent*/) { return from(0, 3) == 0; }, 1);
            ConstView& view = views.emplace_back(placed(operands.emplace_back(drawn(own))));
            for (int axis = 0; axis < shape.rank(); ++axis) {
                view.strides[axis] = detail::step_along(view, axis);
            }
            view.shape = shape;
        }
        kernels->combine(formula, views, placed({DataType::f32, shape}));
        expect_result([&](const Dims& at) {
            const double pair =
                paired(formula.pairing, element(operands[0], at), element(operands[1 % operands.size()], at));
            const double sum = static_cast<float>(pair) + (formula.adds ? element(operands.back(), at) : 0);
            return formula.activation.kind == Activation::Kind::tanh ? std::tanh(sum) : sum;
        });
    }
}

struct Tap {
    int64_t source;
    float weight;
};

/// For each axis and position. An axis that stays as it is has none.
using AllTaps = std::vector<std::vector<std::vector<Tap>>>;

double reduced(const AllTaps& taps, bool sums, const Dims& at, int axis,
               const std::function<double(const Dims&)>& image) {
    if (axis == at.rank()) {
        return image(at);
    }
    if (taps[axis].empty()) {
        return reduced(taps, sums, at, axis + 1, image);
    }
    double result = sums ? 0 : -std::numeric_limits<double>::infinity();
    for (const auto& [source, weight] : taps[axis][at[axis]]) {
        Dims moved = at;
        moved[axis] = source;
        const double value = reduced(taps, sums, moved, axis + 1, image);
        result = sums ? result + weight * value : std::isnan(value) ? value : std::max(result, value);
    }
    return result;
}

TEST_P(GlueKernels, ResampleAlongAnyAxes) {
    bool sums = false;
    for (const Dims& shape : shapes()) {
        sums = !sums;
        Resampling resampling{sums ? Resampling::Reduction::sum : Resampling::Reduction::maximum,
                              std::vector<std::optional<glue::Taps>>(shape.rank())};
        AllTaps taps(shape.rank());
        Dims result = shape;
        for (int axis = 0; axis < shape.rank() - (shape.rank() > 5 ? 0 : 1); ++axis) {
            if (from(0, 2) == 0) {
                continue;
            }
            result[axis] += from(0, 3);
            taps[axis].resize(result[axis]);
            glue::Taps& table = resampling.axes[axis].emplace(result[axis], 3);
            for (int64_t position = 0; position < result[axis]; ++position) {
                for (int64_t left = from(0, 3); left > 0; --left) {
                    const Tap tap = taps[axis][position].emplace_back(from(0, shape[axis] - 1),
                                                                      static_cast<float>(from(1, 8)) / 8);
                    table.add(position, tap.source, tap.weight);
                }
            }
        }
        const HostTensor image = drawn(shape);
        const View source = placed(image);
        kernels->resample(resampling, source, placed({DataType::f32, result}));
        expect_result([&](const Dims& at) {
            return reduced(taps, sums, at, 0, [&](const Dims& moved) { return element(image, moved); });
        });
    }
}

std::vector<std::string> glue_rows() {
    std::vector<std::string> names;
    for (const Implementation& row : glue::implementations()) {
        names.emplace_back(row.name);
    }
    return names;
}

INSTANTIATE_TEST_SUITE_P(, GlueKernels, testing::ValuesIn(glue_rows()),
                         [](const auto& row) { return identifier(row.param); });

}  // namespace
}  // namespace saltern::test
