#include "generators/convolution/grid_places.h"

#include "generators/common/indexing.h"
#include "generators/lowering/expressions.h"

namespace saltern::convolution::grid {
namespace {

using namespace Halide;
using namespace generators;

// Each axis has two bits of `cuts`, for its first cell and for its last. These follow them.
constexpr int row_is_absent = 1 << 6;
constexpr int column_is_absent = 1 << 7;

Expr cuts_along(int axis, const Expr& before_first, const Expr& after_last) {
    return select(before_first, 1 << (2 * axis), 0) | select(after_last, 2 << (2 * axis), 0);
}

struct Coordinates {
    std::array<Expr, 3> along;
    Expr channel;
};

Coordinates coordinates_of(const Index<Expr>& index, const Expr& count) {
    Digits digits(count);
    const Expr inner = digits.next(index.inner);
    return {{digits.next(index.axes[0]), digits.next(index.axes[1]), digits.next(index.axes[2])},
            inner + digits.rest() * index.inner.value};
}

std::vector<Expr*> fields_of(Place& place) {
    auto& [left, right, target, position, cuts, bias] = place;
    auto& [x, y, z] = position;
    std::vector<Expr*> fields = {&left, &right, &target, &x, &y, &z, &cuts, &bias};
    std::erase_if(fields, [](const Expr* field) { return constant_value(*field) == 0; });
    return fields;
}

}  // namespace

PlaceTable::PlaceTable(Func& table, const std::vector<Var>& vars, Place place) : stored_(std::move(place)) {
    std::vector<Expr> values;
    for (const Expr* field : fields_of(stored_)) {
        values.push_back(*field);
    }
    table(vars) = Tuple(values);
    table_ = table;
}

Place PlaceTable::at(const std::vector<Expr>& entry) const {
    Place place = stored_;
    int index = 0;
    for (Expr* field : fields_of(place)) {
        *field = table_(entry)[index++];
    }
    return place;
}

TaskPlaces::TaskPlaces(const BasicProduct<Expr>& product, const Expr& task, int slice_terms)
    : product_(product),
      slice_terms_(slice_terms),
      exists_(task < product.tasks.count),
      terms_(product.terms) {
    const Tasks<Expr>& tasks = product.tasks;
    Digits digits(min(task, tasks.count - 1));
    group_ = digits.next(tasks.inner_groups);
    part_ = digits.next(tasks.inner_parts);
    phase_[0] = digits.next(product.axes[0].phases);
    column_block = digits.next(tasks.column_blocks);
    row_block = digits.next(tasks.row_blocks);
    phase_[1] = digits.next(product.axes[1].phases);
    phase_[2] = digits.next(product.axes[2].phases);
    group_ += digits.next(tasks.outer_groups);
    part_ += digits.rest();

    terms_.count = product.term_channels;
    for (int index = 0; index < 3; ++index) {
        const Placement<Expr>& axis = product.axes.at(index);
        Digits shift(phase_.at(index) * axis.phase_step + axis.lead);
        target_first_.at(index) = axis.target_first + shift.next(axis.phases);
        left_first_.at(index) = axis.left_first - shift.rest();

        const Expr is_long = phase_.at(index) < axis.long_phases;
        auto& [count, reciprocal] = terms_.axes.at(index);
        count -= select(is_long, 0, 1);
        reciprocal = {select(is_long, reciprocal.multiplier, axis.fewer_terms.multiplier),
                      select(is_long, reciprocal.shift, axis.fewer_terms.shift)};
        terms_.count *= count;
    }
    const Expr all_slices = (terms_.count + slice_terms - 1) / slice_terms;
    slices = quotient(all_slices - part_ + tasks.parts.value - 1, tasks.parts.reciprocal);
}

Place TaskPlaces::row(const Expr& index) const {
    const auto [along, channel] = coordinates_of(product_.rows, min(index, product_.rows.count - 1));
    Place place = {
        .left = product_.origin.left + group_ * product_.group_step.left + channel * product_.row_step.left,
        .target = product_.origin.target + group_ * product_.group_step.target + part_ * product_.part_step +
                  channel * product_.row_step.target,
        .cuts = select(exists_ && index < product_.rows.count, column_is_absent,
                       column_is_absent | row_is_absent)};
    for (int each = 0; each < 3; ++each) {
        const Placement<Expr>& axis = product_.axes.at(each);
        const Expr cell = target_first_.at(each) + along.at(each) * axis.target_by_row;
        place.position.at(each) = left_first_.at(each) + along.at(each) * axis.left_by_row;
        place.left = wrapping_sum(place.left, place.position.at(each), axis.step.left);
        place.target = wrapping_sum(place.target, cell, axis.step.target);
        place.cuts =
            place.cuts |
            cuts_along(each, cell<0, cell + product_.columns.axes.at(each).value> axis.target_extent);
    }
    return place;
}

Place TaskPlaces::column(const Expr& index) const {
    const auto [along, channel] = coordinates_of(product_.columns, min(index, product_.columns.count - 1));
    Place place = {
        .right =
            product_.origin.right + group_ * product_.group_step.right + channel * product_.column_step.right,
        .target = channel * product_.column_step.target,
        .cuts = select(index < product_.columns.count, row_is_absent, row_is_absent | column_is_absent)};
    for (int each = 0; each < 3; ++each) {
        const Placement<Expr>& axis = product_.axes.at(each);
        const Expr in_first_cell = target_first_.at(each) + along.at(each);
        const Expr in_last_cell =
            in_first_cell + (product_.rows.axes.at(each).value - 1) * axis.target_by_row;
        place.right = wrapping_sum(place.right, phase_.at(each) + along.at(each), axis.step.right);
        place.target = wrapping_sum(place.target, along.at(each), axis.step.target);
        place.cuts = place.cuts | cuts_along(each, in_first_cell < 0, in_last_cell >= axis.target_extent);
    }
    return place;
}

Expr TaskPlaces::channel_of(const Expr& column) const {
    return group_ * product_.group_channels +
           coordinates_of(product_.columns, min(column, product_.columns.count - 1)).channel;
}

Place TaskPlaces::term(const Expr& slice, const Expr& within_slice) const {
    const Expr index = (slice * product_.tasks.parts.value + part_) * slice_terms_ + within_slice;
    const Expr exists = index < terms_.count;
    const auto [along, channel] = coordinates_of(terms_, select(exists, index, 0));
    Place place = {.left = channel * product_.term_step.left, .right = channel * product_.term_step.right};
    for (int each = 0; each < 3; ++each) {
        const Placement<Expr>& axis = product_.axes.at(each);
        place.position.at(each) = along.at(each) * axis.left_by_term;
        place.left = wrapping_sum(place.left, place.position.at(each), axis.step.left);
        place.right += along.at(each) * axis.right_by_term * axis.step.right;
    }
    place.position[0] = select(exists, place.position[0], nowhere);
    place.right = place_if(exists, place.right);
    return place;
}

}  // namespace saltern::convolution::grid
