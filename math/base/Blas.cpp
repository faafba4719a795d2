#include "paddle/math/base/Blas.h"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace paddle {
namespace {

// OpenBLAS has max(50, 2 MAX_THREADS) buffers, keeps up to MAX_THREADS for its own threads, and
// lends one to each call.
int mostCallers() {
  constexpr const char* kKey = "MAX_THREADS=";
  const char* found = std::strstr(openblas_get_config(), kKey);
  const long threads = found == nullptr ? 0 : std::strtol(found + std::strlen(kKey), nullptr, 10);
  return std::max(25, static_cast<int>(threads));
}

struct Callers {
  std::mutex mutex;
  std::condition_variable left;
  int room = mostCallers();
  /// Those that may start threads, who all have the same number.
  int leaders = 0;
  int team = 0;
  /// Whether one with another number waits, so that no further leader may join.
  bool closed = false;
};

// Never destroyed, since threads may compute while the process exits.
Callers& callers() {
  static auto* const instance = new Callers;
  return *instance;
}

// The child of a fork has none of its parent's other threads, so it starts afresh.
[[maybe_unused]] const int kForkHandler =
    pthread_atfork([] { callers(); }, nullptr, [] { new (&callers()) Callers; });

}  // namespace

BlasTurn::BlasTurn()
    : team_(omp_in_parallel() != 0 || !blasNestsInThreads() ? 1 : omp_get_max_threads()) {
  Callers& all = callers();
  std::unique_lock<std::mutex> lock(all.mutex);
  all.left.wait(lock, [&] {
    if (team_ == 1 || all.leaders == 0) return all.room > 0;
    all.closed = all.closed || all.team != team_;
    return all.room > 0 && !all.closed;
  });
  --all.room;
  if (team_ == 1) return;
  ++all.leaders;
  all.team = team_;
  all.closed = false;
}

BlasTurn::~BlasTurn() {
  if (team_ > 1 && omp_get_max_threads() != team_) omp_set_num_threads(team_);
  Callers& all = callers();
  const std::lock_guard<std::mutex> lock(all.mutex);
  ++all.room;
  if (team_ > 1) --all.leaders;
  all.left.notify_all();
}

}  // namespace paddle
