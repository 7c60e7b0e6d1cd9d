#include "schedules/lookup.h"

namespace saltern::lookup {

/// A warp's windows share their pixels through the cache, with no box. So this is never compiled.
void schedule(BoxStages& /*stages*/, const Variant& /*variant*/, const detail::TargetInfo& /*target*/) {}

}  // namespace saltern::lookup
