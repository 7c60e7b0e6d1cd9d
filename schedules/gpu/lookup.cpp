#include "schedules/lookup.h"

namespace saltern::lookup {

/// A warp's windows share their pixels through the cache, with no box. So this is never compiled.
generators::Prefetches schedule(BoxStages& /*stages*/, const Halide::ImageParam& /*tile*/,
                                const Variant& /*variant*/, const detail::TargetInfo& /*target*/) {
    return {};
}

}  // namespace saltern::lookup
