// The kernels' interfaces. runtime/correlation/launcher.cpp passes the arguments in the order declared here.

#include "generators/common/driver.h"
#include "generators/common/kernel_generator.h"
#include "runtime/correlation/pieces.h"
#include "runtime/problem/text.h"
#include "schedules/correlation.h"

namespace saltern::correlation {
namespace {

using namespace generators;
using Halide::Internal::make_bool;

struct Request {
    const TargetInfo* target = nullptr;
    Recipe recipe = {};
    std::optional<Spec> fixed = {};  // The one problem to compile for, if there is one.
};

Expr constant(int64_t value) {
    return static_cast<int>(value);
}

/// What the recipe's class of problems has in common.
void narrow_to_recipe(Shape& shape, const Recipe& recipe) {
    for (AxisExprs* axis : {&shape.x, &shape.y}) {
        // Halide's bounds come out simpler when it knows which numbers are positive.
        for (Expr* value :
             {&axis->window, &axis->dilation, &axis->stride, &axis->count, &axis->step, &axis->pitch}) {
            *value = max(*value, 1);
        }
        if (recipe.method == Method::direct) {
            axis->pitch = 1;
        }
        if (recipe.method == Method::banded) {
            axis->window = axis->dilation = axis->stride = 1;
        }
        if (recipe.pitch != 0) {
            axis->pitch = recipe.pitch;
        }
    }
    if (recipe.metric) {
        shape.is_product = make_bool(recipe.metric == Metric::product);
    }
}

/// What all of one problem's pieces have in common.
void narrow_to_problem(Shape& shape, const Pieces& pieces) {
    const Geometry piece = pieces.largest();
    for (const auto& [axis, values] : {std::pair(&shape.x, piece.x), std::pair(&shape.y, piece.y)}) {
        const AxisExprs arguments = *axis;
        for (size_t field = 0; field < axis_fields<Expr>.size(); ++field) {
            axis->*axis_fields<Expr>[field].member = constant(values.*axis_fields<int64_t>[field].member);
        }
        if (!pieces.single()) {
            axis->first = arguments.first;
            axis->count = arguments.count;
        }
    }
    shape.channels = constant(piece.channels);
    shape.is_product = make_bool(piece.metric == Metric::product);
    shape.scale = piece.scale;
}

/// What both passes' generators have in common.
template <typename Derived>
class CorrelationGenerator : public KernelGenerator<Derived, Request> {
protected:
    using KernelGenerator<Derived, Request>::integer;

    void declare_geometry() {
        for (const std::string prefix : {"x_", "y_"}) {
            for (const auto& field : axis_fields<Expr>) {
                this->declare_integer(prefix + field.name);
            }
        }
        this->declare_integer("is_product");
        this->declare_real("scale");
        this->declare_integer("block_columns");
        this->declare_integer("block_rows");
    }

    Shape read_shape(const std::string& image) {
        Shape shape{.channels = this->tensor(image).dim(2).extent(),
                    .is_product = integer("is_product") != 0,
                    .scale = this->real("scale")};
        for (const auto& [name, member] : axis_fields<Expr>) {
            shape.x.*member = integer(std::string("x_") + name);
            shape.y.*member = integer(std::string("y_") + name);
        }
        narrow_to_recipe(shape, this->request.recipe);
        if (const std::optional<Spec>& fixed = this->request.fixed) {
            narrow_to_problem(shape, Pieces(*fixed, this->request.recipe, *this->request.target));
        }
        return shape;
    }

    /// The geometry of a fixed problem that is not cut into pieces.
    [[nodiscard]] std::optional<Geometry> only_piece() const {
        if (const std::optional<Spec>& fixed = this->request.fixed) {
            if (const Pieces pieces(*fixed, this->request.recipe, *this->request.target); pieces.single()) {
                return pieces.largest();
            }
        }
        return std::nullopt;
    }

    /// Innermost first.
    void fix_output(std::initializer_list<int64_t> extents) {
        int dimension = 0;
        for (const int64_t extent : extents) {
            this->output().dim(dimension++).set_extent(constant(extent));
        }
    }

    template <typename Stages>
    void finish(Stages stages, const Shape& shape) {
        this->define_output(stages.output);
        schedule(stages, {*this->request.target, this->request.recipe, shape,
                          max(integer("block_columns"), 1), max(integer("block_rows"), 1)});
    }
};

class ForwardGenerator : public CorrelationGenerator<ForwardGenerator> {
public:
    void configure() {
        declare_geometry();
        declare_integer("activation");
        declare_real("slope");
        declare_real("limit");
        declare_tensor("slopes", DataType::f32, 3);
        declare_tensor("a", DataType::f32, 5);
        declare_tensor("b", DataType::f32, 5);
        declare_output(DataType::f32, 7);
    }

    void generate() {
        const Shape shape = read_shape("a");
        const Expr kind =
            request.fixed ? static_cast<int>(request.fixed->activation.kind) : integer("activation");
        const Epilogue epilogue{kind, real("slope"), real("limit")};
        tensor("slopes").dim(0).set_stride(Expr());
        finish(
            forward_algorithm(request.recipe, shape, {tensor("a"), tensor("b"), tensor("slopes"), epilogue}),
            shape);
        if (const std::optional<Geometry> piece = only_piece()) {
            const RowSplit rows = split_rows(Pass::forward, *piece, request.recipe);
            fix_output({piece->x.output, rows.indices, rows.phases, piece->x.count, piece->y.count,
                        piece->groups, piece->batch});
        }
    }
};

class BackwardGenerator : public CorrelationGenerator<BackwardGenerator> {
public:
    void configure() {
        declare_geometry();
        declare_integer("of_b");
        declare_integer("accumulate");
        declare_tensor("grad", DataType::f32, 6);
        declare_tensor("own", DataType::f32, 5);
        declare_tensor("other", DataType::f32, 5);
        declare_tensor("previous", DataType::f32, 5);
        declare_output(DataType::f32, 7);
    }

    void generate() {
        const Shape shape = read_shape("other");
        const std::optional<Geometry> piece = only_piece();
        const BackwardInputs inputs{
            .of_b = request.fixed ? make_bool(request.fixed->pass == Pass::data2) : integer("of_b") != 0,
            .accumulate = piece ? make_bool(false) : integer("accumulate") != 0,
            .grad = tensor("grad"),
            .own = tensor("own"),
            .other = tensor("other"),
            .previous = tensor("previous")};
        finish(backward_algorithm(request.recipe, shape, inputs), shape);
        if (piece) {
            const RowSplit rows = split_rows(Pass::data1, *piece, request.recipe);
            fix_output({piece->x.input, rows.subs, rows.indices, rows.phases, piece->channels, piece->groups,
                        piece->batch});
        }
    }
};

Blueprint blueprint(bool forward, const NamedRecipe& named, const TargetInfo& target,
                    const std::optional<Spec>& fixed) {
    const Request request{&target, parse_recipe(named.recipe), fixed};
    return {.name = std::string(fixed ? "fixed" : named.name),
            .pass = forward ? "correlation" : "correlation_backward",
            .recipe = std::string(named.recipe),
            .problem = fixed ? fixed->problem.text() : "",
            .kernels = {forward ? generator_for<ForwardGenerator>(request)
                                : generator_for<BackwardGenerator>(request)}};
}

std::vector<NamedRecipe> recipes(bool forward, const TargetInfo& target) {
    return forward ? forward_recipes(target) : backward_recipes(target);
}

std::vector<Blueprint> stock(const std::string& pass, const TargetInfo& target) {
    const bool forward = pass == "correlation";
    std::vector<Blueprint> rows;
    for (const NamedRecipe& named : recipes(forward, target)) {
        rows.push_back(blueprint(forward, named, target, std::nullopt));
    }
    return rows;
}

Blueprint fixed(const Problem& problem, const TargetInfo& target) {
    const Spec spec = read_spec(problem);
    const bool forward = spec.pass == Pass::forward;
    std::string reason;
    for (const NamedRecipe& named : recipes(forward, target)) {
        reason = objection(parse_recipe(named.recipe), spec, target);
        if (reason.empty()) {
            return blueprint(forward, named, target, spec);
        }
    }
    detail::fail(ErrorKind::unsupported, "no kernel for ", target.name, " takes '", problem.text(),
                 "': ", reason);
}

}  // namespace
}  // namespace saltern::correlation

int main(int argc, char** argv) {
    return saltern::generators::generate(argc, argv,
                                         {saltern::correlation::stock, saltern::correlation::fixed});
}
