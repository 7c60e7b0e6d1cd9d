#include "runtime/problem/activation.h"

namespace saltern::detail {
namespace {

using Kind = Activation::Kind;

constexpr auto kind_names = std::to_array<Named<Kind>>({{"none", Kind::none},
                                                        {"relu", Kind::relu},
                                                        {"relux", Kind::relux},
                                                        {"leaky_relu", Kind::leaky_relu},
                                                        {"prelu", Kind::prelu},
                                                        {"tanh", Kind::tanh},
                                                        {"sigmoid", Kind::sigmoid},
                                                        {"silu", Kind::silu},
                                                        {"gelu", Kind::gelu},
                                                        {"hard_swish", Kind::hard_swish}});

}  // namespace

Activation read_activation(KeyReader& keys, const ActivationKeys& names) {
    Activation activation{.kind = keys.choice(names.kind, kind_names, Kind::none)};
    if (activation.kind == Kind::leaky_relu) {
        activation.slope = keys.real(names.slope, std::nullopt);
    }
    if (activation.kind == Kind::relux) {
        activation.relux_max_limit = keys.real(names.limit, std::nullopt);
        if (activation.relux_max_limit <= 0) {
            keys.reject(names.limit, "must be above 0");
        }
    }
    return activation;
}

void write_activation(Problem& problem, const Activation& activation, const ActivationKeys& names) {
    if (activation.kind != Kind::none) {
        problem.set(names.kind, name_in(kind_names, activation.kind));
    }
    // A value that its kind does not take is written too, so that the reader refuses it by name.
    if (activation.kind == Kind::leaky_relu || activation.slope != 0) {
        problem.set(names.slope, exact_text(activation.slope));
    }
    if (activation.relux_max_limit != 0) {
        problem.set(names.limit, exact_text(activation.relux_max_limit));
    }
}

}  // namespace saltern::detail
