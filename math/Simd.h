// Include this before any header of Highway, the library that compiles our vector code once for
// each instruction set and picks one at run time.
#pragma once

// Our kernels keep vectors in arrays, which needs a size that the compiler knows.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
