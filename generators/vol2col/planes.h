#pragma once

#include "generators/common/kernel_generator.h"
#include "generators/vol2col/stages.h"

namespace saltern::vol2col {

PlanesStages planes_from_lattice(const PlanesArguments<generators::InGenerator>& arguments, int threads);

}  // namespace saltern::vol2col
