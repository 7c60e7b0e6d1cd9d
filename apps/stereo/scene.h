#pragma once

#include <vector>

#include "apps/stereo/picture.h"

namespace stereo {

struct Scene {
    Picture left;
    Picture right;
    std::vector<int> disparities;  ///< The true ones, for each pixel of `left`. Empty for photographs.
};

/// Three speckled balls above a sloping floor, with disparities from 6 to 56.
Scene synthetic_scene();

}  // namespace stereo
