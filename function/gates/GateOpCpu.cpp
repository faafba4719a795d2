#include "paddle/function/gates/GateWalk.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

// With fewer groups than this, filling the vector kernels' tables costs more than they save.
constexpr uint64_t kVectorGroups = 16;

template <class T>
T turned(T value, int quarterTurns) {
  if (quarterTurns % 2 == 1) value = {-value.imag(), value.real()};
  return quarterTurns >= 2 ? -value : value;
}

// One amplitude at a time, for any stride.
template <class T>
void applyScalar(const GateProblem& problem, const GateRows& rows, Workspace& workspace) {
  const int count = rows.count;
  T* matrix = nullptr;
  if (!rows.onlyMoves()) {
    matrix = workspace.take<T>(count * count);
    for (int r = 0; r < count; ++r) {
      for (int c = 0; c < count; ++c) matrix[r * count + c] = gateEntry<T>(problem, rows, r, c);
    }
  }
  forEachGroupRun<T>(problem, rows.fixedMask, size_t{4} * count * count, [&](GroupRun<T> run) {
    std::array<T, kMaxGateRows> old;
    while (run.count > 0) {
      const uint64_t index = run.next();
      const auto amplitude = [&](int row) -> T& {
        return run.state[static_cast<int64_t>(index | rows.bits[row]) * problem.stride];
      };
      for (int r = 0; r < count; ++r) old[r] = amplitude(r);
      for (int r = 0; r < count; ++r) {
        T sum = matrix == nullptr ? turned(old[count - 1 - r], rows.quarterTurns(r)) : T();
        for (int c = 0; matrix != nullptr && c < count; ++c)
          sum += times(matrix[r * count + c], old[c]);
        amplitude(r) = sum;
      }
    }
  });
}

}  // namespace

void GateOp::cpu(const GateProblem& problem, Workspace& workspace) {
  const GateRows rows(problem);
  const bool few = rows.groups * loopCount(problem.batch) < kVectorGroups;
  if (!few && problem.stride == 1 && applyGateWithVectors(problem, rows, workspace)) return;
  CALL_LOG(1)
      << "  scalar code: the state is small or strided, or there are no vector instructions";
  visitTypeAmong<complex64, complex128>(
      problem.type, [&](auto zero) { applyScalar<decltype(zero)>(problem, rows, workspace); });
}

}  // namespace paddle
