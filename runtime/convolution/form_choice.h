#pragma once

#include "runtime/convolution/variant.h"

namespace saltern::convolution {

/// The variant's form if the problem can take it, and otherwise the cheapest. It does not depend on the
/// batch.
Form form_for(const Variant& variant, const Spec& spec, const detail::TargetInfo& target);

/// The columns of a scatter's matrix product in that form.
int64_t scatter_columns(const Spec& spec, Form form);

}  // namespace saltern::convolution
