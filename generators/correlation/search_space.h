#pragma once

#include "generators/common/family.h"
#include "runtime/correlation/contract.h"

namespace saltern::correlation {

generators::SearchSpace<Variant> search_space();

}  // namespace saltern::correlation
