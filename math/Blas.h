#pragma once

#include <cblas.h>

namespace paddle {

/// Within our threads, only the OpenMP build of OpenBLAS knows to start none of its own.
inline bool blasNestsInThreads() { return openblas_get_parallel() == OPENBLAS_OPENMP; }

}  // namespace paddle
