#include "apps/onnxruntime/placement.h"

#include <ranges>

#include "apps/onnxruntime/fusion.h"
#include "runtime/contract/view_algebra.h"

namespace saltern::onnx {
namespace {

using namespace detail;

bool is_channels_last(const View& view) {
    return view.shape.rank() >= 3 && view.strides[1] == 1;
}

View channels_last(const Dims& shape) {
    return move_axis(View{.shape = physical_shape(shape, Layout::nhwc)}, shape.rank() - 1, 1);
}

View seen_through(const Viewing& viewing, const View& operand) {
    View view{.shape = {}, .byte_offset = operand.byte_offset};
    for (const auto& [source, range] : viewing.axes) {
        const int64_t stride = source >= 0 ? operand.strides[source] : 0;
        view = slice(with_axis(view, view.shape.rank(), 1, stride), view.shape.rank(), range);
    }
    return view;
}

/// Where the operand must lie for its view to lie at `view`. That is only so if it is reordered and no more.
std::optional<View> seen_back(const Viewing& viewing, const Dims& operand_shape, const View& view) {
    View operand{.shape = operand_shape, .byte_offset = view.byte_offset};
    for (int axis = 0; axis < view.shape.rank(); ++axis) {
        if (const auto& [source, range] = viewing.axes[axis]; range.count != 1) {
            if (source < 0 || range.count != operand_shape[source] || range.step != 1) {
                return std::nullopt;
            }
            operand.strides[source] = view.strides[axis];
        }
    }
    return operand_shape.elements() == view.shape.elements() ? std::optional(operand) : std::nullopt;
}

class Placer {
public:
    Placer(const Program& program, const std::vector<Action>& actions, Forms forms)
        : forms_(forms),
          readers_(count_readers(actions, forms.size())),
          writers_(forms.size()),
          is_settled_(forms.size()) {
        for (const Form& form : forms) {
            places_.push_back({places_.size(), {.shape = form.shape}});
        }
        for (const Program::Port& output : program.outputs) {
            is_settled_[output.value] = true;
        }
        for (const Action& action : actions) {
            writers_[action.result] = &action;
            follow_view(action);
            if (!is_settled_[action.result] && writes_channels_last(action)) {
                places_[action.result].view = channels_last(forms[action.result].shape);
            }
        }
        for (const Action& action : std::views::reverse(actions)) {
            if (std::holds_alternative<Concatenation>(action.work)) {
                gather_parts(action);
            }
        }
        for (const Action& action : actions) {
            follow_view(action);
            overwrite_addend(action, actions);
        }
    }

    [[nodiscard]] std::vector<Place> places() && { return std::move(places_); }

private:
    void follow_view(const Action& action) {
        if (const auto* viewing = std::get_if<Viewing>(&action.work)) {
            const Place& operand = places_[action.operands[0]];
            places_[action.result] = {operand.owner, seen_through(*viewing, operand.view)};
        }
    }

    [[nodiscard]] bool writes_channels_last(const Action& action) const {
        const auto* planned = std::get_if<Planned>(&action.work);
        if (std::holds_alternative<Viewing>(action.work) || (planned != nullptr && !planned->keeps_layout)) {
            return false;
        }
        const bool broadcasts = std::holds_alternative<glue::Formula>(action.work);
        return std::holds_alternative<Convolving>(action.work) ||
               std::ranges::any_of(action.operands, [&](Value operand) {
                   const View& view = places_[operand].view;
                   const Dims& shape = forms_[action.result].shape;
                   return is_channels_last(view) && view.shape.rank() == shape.rank() &&
                          (!broadcasts || view.shape == shape);
               });
    }

    /// Moves the value there, unless that would give its other readers another layout.
    void move(Value value, const Place& place, bool is_only_reader) {
        const Action* writer = writers_[value];
        if (writer == nullptr || is_settled_[value]) {
            return;
        }
        is_only_reader = is_only_reader && readers_[value] == 1;
        if (const auto* viewing = std::get_if<Viewing>(&writer->work)) {
            const Value operand = writer->operands[0];
            if (const std::optional<View> view = seen_back(*viewing, forms_[operand].shape, place.view)) {
                move(operand, {place.owner, *view}, is_only_reader);
            }
        } else if (is_only_reader || is_channels_last(place.view) == is_channels_last(places_[value].view)) {
            places_[value] = place;
            is_settled_[value] = true;
        }
    }

    void gather_parts(const Action& concatenation) {
        // In a dense block each concatenation begins a later one, in which its parts already lie side by
        // side.
        const Value result = concatenation.result;
        if (Place spanning = places_[concatenation.operands[0]];
            !is_settled_[result] && is_settled_[concatenation.operands[0]] &&
            spanning.view.shape.rank() == forms_[result].shape.rank()) {
            spanning.view.shape = forms_[result].shape;
            if (std::ranges::all_of(slots_of(concatenation, spanning, forms_), [&](const auto& slot) {
                    return is_same_place(places_[slot.first], slot.second);
                })) {
                places_[result] = spanning;
            }
        }
        is_settled_[result] = true;
        for (const auto& [part, slot] : slots_of(concatenation, places_[result], forms_)) {
            move(part, slot, true);
        }
    }

    /// A residual that nothing reads again is still in the cache, where a new result would have to be
    /// fetched.
    void overwrite_addend(const Action& action, const std::vector<Action>& actions) {
        const auto* layer = std::get_if<Convolving>(&action.work);
        if (layer == nullptr || layer->params.sum == 0 || is_settled_[action.result]) {
            return;
        }
        const Value addend = action.operands[layer->params.bias ? 3 : 2];
        const Place& place = places_[addend];
        const auto lies_there = [&](Value value) { return places_[value].owner == place.owner; };
        const auto reads_it = [&](const Action& later) {
            return std::ranges::any_of(later.operands, lies_there);
        };
        if (writers_[place.owner] != nullptr && !is_settled_[place.owner] &&
            same_elements(place.view, places_[action.result].view) &&
            std::ranges::count_if(action.operands, lies_there) == 1 &&
            std::none_of(&action + 1, actions.data() + actions.size(), reads_it)) {
            places_[action.result] = place;
        }
    }

    Forms forms_;
    std::vector<int> readers_;
    std::vector<const Action*> writers_;
    std::vector<bool> is_settled_;
    std::vector<Place> places_;
};

}  // namespace

bool is_same_place(const Place& one, const Place& other) {
    return one.owner == other.owner && same_elements(one.view, other.view);
}

std::vector<std::pair<Value, Place>> slots_of(const Action& concatenation, const Place& whole, Forms forms) {
    const int axis = std::get<Concatenation>(concatenation.work).axis;
    std::vector<std::pair<Value, Place>> slots;
    int64_t begin = 0;
    for (const Value part : concatenation.operands) {
        if (const Dims& shape = forms[part].shape; shape.elements() != 0) {
            slots.emplace_back(
                part, axis < 0 ? whole : Place{whole.owner, slice(whole.view, axis, {begin, shape[axis]})});
            begin += axis < 0 ? 0 : shape[axis];
        }
    }
    return slots;
}

std::vector<Place> place_values(const Program& program, const std::vector<Action>& actions, Forms forms) {
    return Placer(program, actions, forms).places();
}

}  // namespace saltern::onnx
