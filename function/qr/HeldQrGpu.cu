// Matrices of up to 512 rows, from A to Q in one kernel. A team of threads takes a chunk of
// columns, applies all earlier reflectors to them, and makes their own. Q's columns follow in the
// same way. Small matrices share a thread block.
#include "paddle/function/qr/HeldColumns.cuh"
#include "paddle/function/qr/QrGpu.cuh"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

constexpr int kThreads = 128;

template <class T>
struct HeldRun : QrRun<T> {
  int groups;
  /// Of a thread block.
  int teams;
  /// Of a team's chunk in shared memory.
  int chunkEntries;
  /// k reflectors for each matrix, if its columns are several chunks.
  typename GpuType<T>::Value* parked = nullptr;
};

// Shared memory has the teams' pivots, their chunks, and their columns' exponents.
template <class T, class Shape>
class Solver {
  using R = PartOf<T>;
  using V = typename GpuType<T>::Value;

 public:
  __device__ __forceinline__ Solver(const HeldRun<T>& run, int team)
      : run_(run),
        item_(int64_t{blockIdx.x} * run.teams + team),
        rows_(item_ < run.count ? run.m : 0),
        pivots_(sharedValues<Pivot<T>>() + team * run.k),
        columns_(run.groups, chunkOf(team), pivots_),
        exponents_(reinterpret_cast<int*>(chunkOf(run.teams)) + team * width()) {}

  __device__ __forceinline__ void solve() {
    for (int first = 0; first < run_.n; first += width()) {
      load(first);
      run_.kind == QrKind::kUngqr ? adopt(first) : factor(first);
      if (first < run_.k && run_.parked != nullptr)
        copy(parked(first), &columns_.shared(0, 0), first);
    }
    if (run_.kind == QrKind::kQr && rows_ > 0 && columns_.thread() == 0) {
      double sum = 0;
      for (int j = 0; j < run_.k; ++j) sum += pivots_[j].logarithm;
      run_.logdet(item_, 0, 0) = static_cast<R>(sum);
    }
    for (int first = 0; first < run_.k && run_.kind != QrKind::kGeqrf; first += width())
      formQ(first);
  }

 private:
  __device__ V* chunkOf(int team) const {
    return reinterpret_cast<V*>(sharedValues<Pivot<T>>() + run_.teams * run_.k) +
           team * run_.chunkEntries;
  }
  __device__ int width() const { return 2 * run_.groups; }
  /// Of a chunk's reflectors.
  __device__ int endOf(int first) const { return min(first + width(), run_.k); }

  template <class Visit>
  __device__ __forceinline__ void forPivots(int first, const Visit& visit) const {
#pragma unroll 1
    for (int j = first + columns_.thread(); j < endOf(first) && rows_ > 0; j += columns_.size())
      visit(j, pivots_[j]);
  }

  __device__ __forceinline__ void load(int first) const {
    const bool given = run_.kind == QrKind::kUngqr;
    const int cols = given ? run_.tau.rows : run_.n;
    columns_.fill(run_.in.byRows(), [&](int i, int place) {
      const int j = first + place;
      return i < rows_ && j < cols && (i > j || !given) ? &run_.in(item_, i, j) : nullptr;
    });
  }

  __device__ __forceinline__ void adopt(int first) const {
    forPivots(first, [&](int j, Pivot<T>& pivot) {
      columns_.shared(j, j - first) = V{1};
      pivot = {run_.inputTau(item_, j), 1};
    });
    columns_.sync();
  }

  __device__ __forceinline__ void factor(int first) {
    columns_.takeScaled(run_.n - first, exponents_);
    for (int earlier = 0; earlier < min(first, run_.k); earlier += width()) {
      fetch(earlier);
#pragma unroll 1
      for (int j = earlier; j < endOf(earlier); ++j)
        columns_.reflect(j, conjugateIf(true, pivots_[j].tau), 0);
    }
    columns_.factor(first, endOf(first), run_.m);
    writeTriangle(first);
  }

  // R passes through the reflectors' zeros.
  __device__ __forceinline__ void writeTriangle(int first) {
    const bool packed = run_.kind == QrKind::kGeqrf;
    columns_.sync();
    columns_.forAboveDiagonal(
        first, [&](int i, int place, V entry) { columns_.shared(i, place) = entry; });
    forPivots(first, [&](int j, Pivot<T>& pivot) {
      columns_.shared(j, j - first) = V{pivot.beta};
      if (packed) run_.tau(item_, j, 0) = pivot.tau;
      pivot.logarithm = unscaledLog(pivot.beta, exponents_[j - first]);
    });
    const UserMatrices<T>& to = packed ? run_.out : run_.r;
    columns_.drain(to.byRows(), [&](int i, int place, V& entry) {
      const int j = first + place;
      V value = choose(i <= j || packed, entry, V{});
      if (i <= j) entry = V{i == j ? R(1) : R(0)};
      if (i >= min(rows_, to.rows) || j >= run_.n) return;
      if (i <= j)
        value = scaled(value, ldexp(packed ? 1 : signOf(pivots_[i].beta), exponents_[place]));
      to(item_, i, j) = value;
    });
  }

  __device__ __forceinline__ void formQ(int first) {
    columns_.takeIdentity(first);
    for (int earlier = first; earlier >= 0; earlier -= width()) {
      if (run_.parked != nullptr) fetch(earlier);
#pragma unroll 1
      for (int j = endOf(earlier) - 1; j >= earlier; --j)
        columns_.reflect(j, pivots_[j].tau, j - first);
    }
    columns_.put();
    columns_.drain(run_.out.byRows(), [&](int i, int place, V entry) {
      const int j = first + place;
      if (i < rows_ && j < run_.k) run_.out(item_, i, j) = scaled(entry, signOf(pivots_[j].beta));
    });
  }

  // A team that parks has its block to itself.
  __device__ V* parked(int first) const {
    return run_.parked + (item_ * run_.k + first) * Shape::kPitch;
  }

  __device__ __forceinline__ void copy(V* to, const V* from, int first) const {
    constexpr int kBatch = Shape::kHeld + 1;
    const int count = (endOf(first) - first) * Shape::kPitch;
    const int threads = columns_.size();
#pragma unroll 1
    for (int at = columns_.thread(); at < count; at += kBatch * threads) {
      V values[kBatch];
      for (int i = 0; i < kBatch; ++i) values[i] = from[min(at + i * threads, count - 1)];
      for (int i = 0; i < kBatch; ++i) {
        if (at + i * threads < count) to[at + i * threads] = values[i];
      }
    }
  }

  __device__ __forceinline__ void fetch(int first) const {
    columns_.sync();
    copy(&columns_.shared(0, 0), parked(first), first);
    columns_.sync();
  }

  const HeldRun<T>& run_;
  int64_t item_;
  /// 0 in a spare team, which works on zeros.
  int rows_;
  Pivot<T>* pivots_;
  HeldColumns<T, Shape> columns_;
  int* exponents_;
};

// A thread's two columns and the reflector take most of its registers.
template <class T, class Shape>
__global__ void __launch_bounds__(kThreads, std::min<size_t>(4, 600 / (Shape::kHeld * sizeof(T))))
    solveHeld(const __grid_constant__ HeldRun<T> run) {
  Solver<T, Shape>(run, static_cast<int>(threadIdx.x) / (run.groups * Shape::kLanes)).solve();
}

template <class T, class Shape>
bool tryShape(const QrRun<T>& user, Workspace& workspace) {
  // Past this, products of whole blocks are faster. They also spread few matrices over the GPU.
  const int64_t maxWork = user.count < 64 ? 1300000 : 6000000;
  if (user.m > Shape::kRows || int64_t{Shape::kRows} * user.n * user.k > maxWork) return false;
  HeldRun<T> run{user, 1};
  while (2 * run.groups < run.n && run.groups * Shape::kLanes < kThreads) run.groups *= 2;
  const int width = 2 * run.groups;
  run.teams = kThreads / (run.groups * Shape::kLanes);
  // The gap keeps the teams of one warp on different banks.
  run.chunkEntries = width * Shape::kPitch + Shape::kLanes;
  const size_t bytes =
      run.teams * (run.k * sizeof(Pivot<T>) + run.chunkEntries * sizeof(T) + width * sizeof(int));
  if (bytes > maxSharedBytes()) return false;
  CALL_LOG(2) << "    " << run.m << " x " << run.n << ", " << width << " columns at a time";
  if (run.n > width)
    run.parked = workspace.take<typename GpuType<T>::Value>(run.count * run.k * Shape::kPitch);
  launchWithShared(solveHeld<T, Shape>, blocksFor(run.count, run.teams), kThreads, bytes, run);
  return true;
}

template <class T, class... Shapes>
bool tryShapes(const QrRun<T>& run, Workspace& workspace) {
  return (tryShape<T, Shapes>(run, workspace) || ...);
}

}  // namespace

bool solveInRegisters(const QrProblem& problem, size_t first, size_t count, Workspace& workspace) {
  if (problem.k() == 0 || problem.n() > 512) return false;
  return visitBlasType(problem.type, [&](auto zero) {
    using T = decltype(zero);
    const QrRun<T> run(problem, first, count);
    return tryShapes<T, HeldShape<4, 1>, HeldShape<8, 1>, HeldShape<8, 2>, HeldShape<16, 2>,
                     HeldShape<16, 4>, HeldShape<12, 8>, HeldShape<16, 8>, HeldShape<12, 16>,
                     HeldShape<16, 16>, HeldShape<12, 32>, HeldShape<16, 32>>(run, workspace);
  });
}

}  // namespace paddle
