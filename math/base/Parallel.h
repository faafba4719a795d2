// Loops over OpenMP's threads. Their bodies must not throw.
#pragma once

#include <omp.h>

#include <cstddef>

namespace paddle {

/// Below this many elementary operations, waking threads costs more than it saves.
constexpr size_t kParallelWork = size_t{1} << 15;

/// Calls `body(begin, end)` once in each thread, on equal shares of [0, count).
template <class Body>
void parallelRanges(size_t count, size_t work, const Body& body) {
  // OpenMP's own `if` clause still builds a team, which would dominate a tiny call.
  if (work < kParallelWork || count < 2) {
    body(size_t{0}, count);
    return;
  }
#pragma omp parallel
  {
    const auto threads = static_cast<size_t>(omp_get_num_threads());
    const auto thread = static_cast<size_t>(omp_get_thread_num());
    body(count * thread / threads, count * (thread + 1) / threads);
  }
}

/// Calls `body(i)` for each i in [0, count). Threads take the next i when they are free.
template <class Body>
void parallelTasks(size_t count, const Body& body) {
  if (count == 1) {
    body(size_t{0});
    return;
  }
#pragma omp parallel for schedule(dynamic)
  for (size_t i = 0; i < count; ++i) body(i);
}

}  // namespace paddle
