#pragma once

#include <cblas.h>

namespace paddle {

/// Within our threads, only the OpenMP build of OpenBLAS knows to start none of its own.
inline bool blasNestsInThreads() { return openblas_get_parallel() == OPENBLAS_OPENMP; }

/// A thread holds one of these while it calls the BLAS or LAPACK, and waits for nothing else
/// meanwhile. OpenBLAS has a fixed table of buffers, and breaks if more threads call it than it was
/// built for. Its OpenMP build also frees buffers that are in use when a caller with another number
/// of threads arrives, and lowers a caller's number to its own limit, which this undoes.
class BlasTurn {
 public:
  BlasTurn();
  ~BlasTurn();
  BlasTurn(const BlasTurn&) = delete;
  BlasTurn& operator=(const BlasTurn&) = delete;

 private:
  /// The threads that OpenBLAS may start for this one.
  int team_;
};

}  // namespace paddle
