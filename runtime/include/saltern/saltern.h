#pragma once

#include "saltern/buffer.h"       // IWYU pragma: export
#include "saltern/context.h"      // IWYU pragma: export
#include "saltern/convolution.h"  // IWYU pragma: export
#include "saltern/correlation.h"  // IWYU pragma: export
#include "saltern/deformable.h"   // IWYU pragma: export
#include "saltern/error.h"        // IWYU pragma: export
#include "saltern/lookup.h"       // IWYU pragma: export
#include "saltern/lrn.h"          // IWYU pragma: export
#include "saltern/plan.h"         // IWYU pragma: export
#include "saltern/view.h"         // IWYU pragma: export
#include "saltern/vol2col.h"      // IWYU pragma: export
#include "saltern/winograd.h"     // IWYU pragma: export
