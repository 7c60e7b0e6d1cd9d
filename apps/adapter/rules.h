#pragma once

// Which passes of a model's layers Saltern takes over from the engine that hosts it.

#include <string_view>

#include "saltern/plan.h"

namespace saltern::adapter {

/// What a layer has to do on each call, besides its sums.
enum class Use {
    frozen,    ///< Nothing: its weights are packed.
    checked,   ///< Read its plain weights, to see that the packed ones still match.
    training,  ///< Pack its weights, and tell the host how to get its gradients.
};

/// Why the host would run this pass of a convolution or a deconvolution faster on a CPU, or nothing.
std::string_view why_it_would_lose(const Plan& plan, Use use);

/// Whether one thread would be done before the others had woken.
bool is_too_small_to_share(const Signature& signature);

}  // namespace saltern::adapter
