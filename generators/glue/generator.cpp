// The kernels for the nodes between a model's layers. See runtime/glue/contract.h.

#include "generators/common/driver.h"
#include "generators/common/indexing.h"
#include "generators/common/storage.h"
#include "generators/lowering/expressions.h"
#include "runtime/glue/contract.h"
#include "schedules/glue.h"

namespace saltern::glue {
namespace {

using namespace generators;
using namespace Halide;

/// A NaN in either gives a NaN, which Halide's own maximum does not promise.
Expr larger(const Expr& kept, const Expr& next) {
    return select(is_nan_bits(next) || strict_float(next > kept), next, kept);
}

Scheduled combine(const TargetInfo& target, CombineArguments<InGenerator>& arguments) {
    CombineStages stages;
    const std::vector<Var>& vars = stages.vars;
    const auto load = [&](Func& operand, const ImageParam& tensor) {
        operand(vars) = tensor(0, vars[1], vars[2]);
        update_if(operand, tensor.dim(0).extent() > 1,
                  tensor(promised_inside(vars[0], tensor, 0), vars[1], vars[2]), "has_rows");
        return operand(vars);
    };
    Func& value = stages.steps[2];
    const Expr second = load(stages.steps[0], arguments.second);
    const Expr addend = load(stages.steps[1], arguments.addend);
    const Expr first = load(value, arguments.first);
    const auto pair = [&](Pairing pairing, const Expr& paired, const std::string& name) {
        update_if(value, arguments.pairing == static_cast<int>(pairing), paired, name);
    };
    pair(Pairing::add, first + second, "add");
    pair(Pairing::subtract, first - second, "subtract");
    pair(Pairing::multiply, first * second, "multiply");
    pair(Pairing::divide, strict_float(first / second), "divide");
    pair(Pairing::maximum, larger(first, second), "maximum");
    pair(Pairing::minimum, select(is_nan_bits(second) || strict_float(second < first), second, first),
         "minimum");
    pair(Pairing::leak, select(reinterpret<int32_t>(first) < 0, first * second, first), "leak_by_second");
    update_if(value, arguments.adds, value(vars) + addend, "add_addend");
    epilogue_of(arguments.activation).apply(value, 0.0F);
    stages.output(vars) = value(vars);
    schedule(stages, target);
    return {{stages.output}};
}

/// One axis's table.
struct TapTable {
    const ImageParam& table;
    Expr position;

    [[nodiscard]] Expr most() const { return table.dim(0).extent() / 2; }
    [[nodiscard]] Expr count() const { return reinterpret<int32_t>(table(0, position)); }
    [[nodiscard]] Expr source(const Expr& tap) const {
        return reinterpret<int32_t>(table(1 + 2 * tap, position));
    }
    [[nodiscard]] Expr weight(const Expr& tap) const { return table(2 + 2 * tap, position); }
};

struct ResampleRequest {
    const TargetInfo* target;
    bool sums;
};

/// Rows are reduced first, so a large window's rounding errors grow with its side and not with its area.
Scheduled resample(const ResampleRequest& request, ResampleArguments<InGenerator>& arguments) {
    ResampleStages stages;
    auto& [c, x, y, z, n, along_row, across_rows, row, rows, output] = stages;
    const TapTable of_x{arguments.tables[0], x}, of_y{arguments.tables[1], y}, of_z{arguments.tables[2], z};
    const ImageParam& image = arguments.image;
    const Expr start = request.sums ? Expr(0.0F) : Float(32).min();
    const auto reduced = [&](const Expr& so_far, const Expr& value, const Expr& weight) {
        return request.sums ? so_far + weight * value : larger(so_far, value);
    };

    const Var tap_y("tap_y"), tap_z("tap_z");
    const std::vector<Var> at = {c, x, y, z, n, tap_y, tap_z};
    along_row = RDom(0, of_x.most(), "along_row");
    along_row.where(along_row < of_x.count());
    const Expr pixel = image(c, promised_inside(of_x.source(along_row), image, 1),
                             promised_inside(of_y.source(tap_y), image, 2),
                             promised_inside(of_z.source(tap_z), image, 3), n);
    row(at) = start;
    row(at) = reduced(row(at), pixel, of_x.weight(along_row));

    across_rows = RDom(0, of_y.most(), 0, of_z.most(), "across_rows");
    across_rows.where(opaque(across_rows.x < of_y.count() && across_rows.y < of_z.count()));
    rows(c, x, y, z, n) = start;
    rows(c, x, y, z, n) = reduced(rows(c, x, y, z, n), row(c, x, y, z, n, across_rows.x, across_rows.y),
                                  of_y.weight(across_rows.x) * of_z.weight(across_rows.y));
    output(c, x, y, z, n) = rows(c, x, y, z, n);
    schedule(stages, *request.target);
    return {{output}};
}

std::vector<RowSource> rows(const std::string& pass, const TargetInfo& target) {
    return {{.name = "glue",
             .pass = pass,
             .kernels = {kernel_source(combine_kernel, combine, target),
                         kernel_source(sum_kernel, resample, {&target, true}),
                         kernel_source(maximum_kernel, resample, {&target, false})}}};
}

}  // namespace
}  // namespace saltern::glue

int main(int argc, char** argv) {
    return saltern::generators::run_generator(argc, argv, saltern::glue::rows);
}
