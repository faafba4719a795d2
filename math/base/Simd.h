// Include this before any header of Highway, the library that compiles our vector code once for
// each instruction set and picks one at run time.
#pragma once

// Each instruction set adds minutes to a build, and a processor without SSE4 is rare enough to take
// the plain code.
#ifdef PADDLE_LIKE_ONLY_AVX2
#define PADDLE_SPARED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL)
#else
#define PADDLE_SPARED_TARGETS HWY_SSSE3
#endif

// Our kernels keep vectors in arrays, which needs a size that the compiler knows.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | PADDLE_SPARED_TARGETS)
