// The kernels' interfaces. runtime/correlation/launcher.cpp passes the arguments in the order declared here.

#include <set>

#include "generators/common/family.h"
#include "generators/common/kernel_generator.h"
#include "generators/correlation/starts.h"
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
    std::optional<Spec> problem = {};  // What to take constants and estimates from.
    Constants constants = Constants::none;
    bool autoscheduled = false;

    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it throws.
    [[nodiscard]] Pieces pieces() const { return {problem.value(), recipe, *target}; }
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

/// What all of one problem's pieces have in common, or all problems of its class.
void narrow_to_problem(Shape& shape, const Request& request) {
    const Pieces pieces = request.pieces();
    const Geometry piece = pieces.largest();
    const bool extents_too = request.constants == Constants::all;
    for (const auto& [axis, values] : {std::pair(&shape.x, piece.x), std::pair(&shape.y, piece.y)}) {
        const AxisExprs arguments = *axis;
        for (size_t field = 0; field < axis_fields<Expr>.size(); ++field) {
            axis->*axis_fields<Expr>[field].member = constant(values.*axis_fields<int64_t>[field].member);
        }
        if (!pieces.single()) {
            axis->first = arguments.first;
            axis->count = arguments.count;
        }
        if (!pieces.all_outputs()) {
            axis->origin = arguments.origin;
            axis->output = arguments.output;
        }
        if (!extents_too) {
            axis->input = arguments.input;
            axis->output = arguments.output;
        }
    }
    shape.is_product = make_bool(piece.metric == Metric::product);
    if (extents_too) {
        shape.channels = constant(piece.channels);
        shape.scale = piece.scale;
    }
}

std::vector<int64_t> image_extents(const Geometry& piece) {
    return {piece.x.input, piece.y.input, piece.channels, piece.groups, piece.batch};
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
        if (this->request.constants != Constants::none) {
            narrow_to_problem(shape, this->request);
        }
        return shape;
    }

    /// Whether the kernel is for a problem, or a class, that is not cut into pieces.
    [[nodiscard]] bool whole() const {
        return this->request.constants != Constants::none && this->request.pieces().single();
    }

    /// Innermost first. `of_class` are the dimensions that are the same for every problem of a class.
    void describe_output(const std::vector<int64_t>& extents, const std::set<int>& of_class) {
        this->estimate(this->output(), extents);
        for (int dimension = 0; dimension < std::ssize(extents) && whole(); ++dimension) {
            if (this->request.constants == Constants::all || of_class.contains(dimension)) {
                this->output().dim(dimension).set_extent(constant(extents[dimension]));
            }
        }
        this->estimate_scalars();
        const Geometry piece = this->request.pieces().largest();
        for (const auto& [name, member] : axis_fields<int64_t>) {
            this->estimate(std::string("x_") + name, piece.x.*member);
            this->estimate(std::string("y_") + name, piece.y.*member);
        }
    }

    template <typename Stages>
    void finish(Stages stages, const Shape& shape) {
        this->define_output(stages.output);
        if (!this->request.autoscheduled) {
            correlation::schedule(stages, {*this->request.target, this->request.recipe, shape,
                                           max(integer("block_columns"), 1), max(integer("block_rows"), 1)});
        }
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
            request.problem ? static_cast<int>(request.problem->activation.kind) : integer("activation");
        const Epilogue epilogue{kind, real("slope"), real("limit")};
        tensor("slopes").dim(0).set_stride(Expr());
        finish(
            forward_algorithm(request.recipe, shape, {tensor("a"), tensor("b"), tensor("slopes"), epilogue}),
            shape);
        if (request.problem) {
            const Geometry piece = request.pieces().largest();
            const RowSplit rows = split_rows(Pass::forward, piece, request.recipe);
            describe_output({piece.x.output, rows.indices, rows.phases, piece.x.count, piece.y.count,
                             piece.groups, piece.batch},
                            {2, 3, 4});
            estimate(tensor("slopes"), {piece.x.count, piece.y.count, piece.groups});
            estimate(tensor("a"), image_extents(piece));
            estimate(tensor("b"), image_extents(piece));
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
        const bool one_pass = request.problem && request.constants == Constants::all;
        const BackwardInputs inputs{
            .of_b = one_pass ? make_bool(request.problem->pass == Pass::data2) : integer("of_b") != 0,
            .accumulate = whole() ? make_bool(false) : integer("accumulate") != 0,
            .grad = tensor("grad"),
            .own = tensor("own"),
            .other = tensor("other"),
            .previous = tensor("previous")};
        finish(backward_algorithm(request.recipe, shape, inputs), shape);
        if (request.problem) {
            const Geometry piece = request.pieces().largest();
            const RowSplit rows = split_rows(Pass::data1, piece, request.recipe);
            describe_output({piece.x.input, rows.subs, rows.indices, rows.phases, piece.channels,
                             piece.groups, piece.batch},
                            {1, 3});
            estimate(tensor("grad"), {piece.x.output, piece.y.output, piece.x.count, piece.y.count,
                                      piece.groups, piece.batch});
            for (const char* image : {"own", "other", "previous"}) {
                estimate(tensor(image), image_extents(piece));
            }
        }
    }
};

Blueprint blueprint(bool forward, std::string_view name, std::string_view recipe, const Request& request) {
    return {.name = std::string(name),
            .pass = forward ? "correlation" : "correlation_backward",
            .recipe = std::string(recipe),
            .kernels = {forward ? generator_for<ForwardGenerator>(request)
                                : generator_for<BackwardGenerator>(request)}};
}

std::vector<Blueprint> stock(const std::string& pass, const TargetInfo& target) {
    const bool forward = pass == "correlation";
    std::vector<Blueprint> rows;
    for (const auto& [name, recipe] : forward ? forward_recipes(target) : backward_recipes(target)) {
        rows.push_back(blueprint(forward, name, recipe, {&target, parse_recipe(recipe)}));
    }
    return rows;
}

Blueprint commission(const Commission& asked) {
    const Spec spec = read_spec(asked.problem);
    const std::string recipe = asked.recipe_or(starts);
    const Request request{asked.target, parse_recipe(recipe),
                          asked.constants == Constants::none ? std::nullopt : std::optional(spec),
                          asked.constants, asked.autoscheduled};
    check_feasible(request.recipe, spec, *asked.target);

    if (asked.for_class() && !(asked.autoscheduled && request.pieces().single())) {
        detail::refuse("only an autoscheduled kernel for a problem of one piece can take a class");
    }
    if (asked.must_take) {
        const Spec wanted = read_spec(*asked.must_take);
        asked.check_takes(spec.problem, wanted.problem,
                          class_objection(/*example=*/spec, wanted, request.recipe, *asked.target).empty());
    }
    return asked.labelled(blueprint(spec.pass == Pass::forward, "", recipe, request), spec.problem);
}

}  // namespace
}  // namespace saltern::correlation

int main(int argc, char** argv) {
    using namespace saltern::correlation;
    return saltern::generators::generate(argc, argv, {stock, commission, starts});
}
