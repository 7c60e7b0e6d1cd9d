#pragma once

#include "runtime/problem/key_reader.h"
#include "saltern/activation.h"

namespace saltern::detail {

/// Reads `activation` and the key that goes with its kind.
Activation read_activation(KeyReader& keys);

/// The reverse of `read_activation`.
void write_activation(Problem& problem, const Activation& activation);

}  // namespace saltern::detail
