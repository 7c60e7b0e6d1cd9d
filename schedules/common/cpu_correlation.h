#pragma once

// The loop nests that x86 and ARM share. Their own files choose the register tiles.

#include "schedules/correlation.h"

namespace saltern::correlation {

void schedule_on_cpu(ForwardStages& stages, const Setting& setting);
void schedule_on_cpu(BackwardStages& stages, const Setting& setting);

}  // namespace saltern::correlation
