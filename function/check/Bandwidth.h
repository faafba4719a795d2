#pragma once

#include "paddle/math/base/Place.h"

namespace paddle {

/// The bytes that a large copy reads and writes in a second, or 0 if there is no room for one. It
/// is measured once for each place.
double measuredBandwidth(Place place);

}  // namespace paddle
