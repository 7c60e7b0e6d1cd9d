#pragma once

#include "generators/common/family.h"
#include "runtime/convolution/contract.h"

namespace saltern::convolution {

generators::SearchSpace<Variant> search_space();

}  // namespace saltern::convolution
