#pragma once

// The kernels of runtime/lookup/contract.h.

#include "generators/common/kernel_generator.h"
#include "generators/lookup/stages.h"

namespace saltern::lookup {

using generators::InGenerator;

sampling::PixelStages locate(const LocateArguments<InGenerator>& arguments);
sampling::PixelStages to_samples(const ToSamples::Arguments<InGenerator>& arguments);
sampling::PixelStages to_cells(const ToCells::Arguments<InGenerator>& arguments);
sampling::PixelStages pool(const PoolArguments<InGenerator>& arguments);
sampling::PixelStages unpool(const UnpoolArguments<InGenerator>& arguments);
BoxStages box_product(const BoxArguments<InGenerator>& arguments, const Variant& variant);

}  // namespace saltern::lookup
