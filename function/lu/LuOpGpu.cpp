// The choice of a path.
#include <algorithm>

#include "paddle/function/lu/LuGpu.h"
#include "paddle/function/lu/LuOp.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

// Our kernels give a matrix one multiprocessor, for a time that grows as n^3. cuSOLVER gives it
// all of them, but its time grows as n at these sizes, and with the count.
bool suitsCusolver(const LuRun& run) {
  const int64_t evenAt = isComplexType(run.type) ? 400 : 600;
  return run.n > kMostRowsInPanels || int64_t{run.n} * run.n / (evenAt * evenAt) >= run.count;
}

// This bounds the scratch memory of a large batch, and the thread blocks of a launch.
int64_t itemsAtOnce(const LuRun& run) {
  constexpr int64_t kEntries = int64_t{1} << 27;
  const int64_t side = std::max(run.n, 1);
  return std::max<int64_t>(1, kEntries / std::max<int64_t>(side * side, run.k));
}

}  // namespace

void LuOp::gpu(const LuProblem& problem, Workspace& workspace) {
  problem.forEachRun(workspace, [&](const LuRun& all) {
    const int64_t most = itemsAtOnce(all);
    for (int64_t first = 0; first < all.count; first += most) {
      const LuRun run = all.part(first, most);
      const Workspace::Reuse reuse(workspace);
      if (run.n <= kMostRowsInRegisters) {
        CALL_LOG(1) << "  LU in registers";
        solveInRegisters(run);
      } else if (suitsCusolver(run)) {
        CALL_LOG(1) << "  cuSOLVER";
        solveWithCusolver(run, workspace);
      } else {
        CALL_LOG(1) << "  LU by panels";
        solveByPanels(run, workspace);
      }
    }
  });
}

}  // namespace paddle
