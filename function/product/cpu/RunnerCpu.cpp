#include "paddle/function/product/cpu/RunnerCpu.h"

#include "paddle/function/product/blas/LongSums.h"
#include "paddle/function/product/blas/MulDense.h"
#include "paddle/function/product/blas/MulLayout.h"
#include "paddle/function/product/cpu/Tasks.h"
#include "paddle/function/product/plan/LibraryProduct.h"
#include "paddle/function/product/plan/ProductPlans.h"
#include "paddle/math/Copy.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace contract {
namespace {

// Not the number of threads, so that the result does not depend on that.
size_t splitsOnCpu(const Nest& nest, ValueType type) {
  constexpr size_t kWanted = 64;
  const bool tiled = nest.kind == Nest::kTiled;
  const size_t tasks = 1 + nest.outputs() / (tiled ? kCpuTileRows * kCpuTileCols : kCpuRun);
  const size_t terms = loopCount(nest.sums);
  // A tile adds its runs of about a hundred terms in their own precision.
  const size_t least = tiled ? partsOf(terms, 32 * longestSerialSum(type)) : 1;
  return std::max({least, std::min(terms / (tiled ? 2048 : 8192), kWanted / tasks), size_t{1}});
}

constexpr Target kCpu{size_t{256} << 10, 128, 512, splitsOnCpu, 4};

// A prime extent leaves inner loops of one turn, which would cost divisions at every element.
Nest rejoined(Nest nest) {
  for (Loops* group : {&nest.batch, &nest.rows, &nest.cols, &nest.sums}) *group = joined(*group);
  return nest;
}

bool isCopy(const Nest& nest) {
  return nest.inputs() == 1 && nest.sums.empty() && nest.scale == 1 && !nest.accumulate;
}

CpuTask copyOnCpu(const Nest& nest, ValueType type) {
  return [nest, type](const std::vector<void*>& data, Workspace& /*workspace*/) {
    copyElements(DEVICE_TYPE_CPU, data[nest.buffers[kOut]], data[nest.buffers[kLeft]],
                 sizeOfValuType(type), nest.rows);
  };
}

// OpenBLAS takes a batch one call at a time, which costs more than a tiny product does. Its
// calls for a matrix and a vector are cheap.
bool beatsBlas(const MulProblem& problem) {
  if (loopCount(problem.batch) < 256 || problem.a().conj || problem.b().conj) return false;
  MulProblem folded = problem;
  foldBatchIntoRows(folded);
  return folded.m() > 1 && folded.n() > 1 && folded.m() * folded.n() * folded.k() <= 256 &&
         ProductPlans::takesScales(problem);
}

}  // namespace

Runner prepareOnCpu(const Program& statements, const std::vector<void*>& addresses) {
  const Schedule schedule = makeSchedule(statements, addresses, kCpu);
  CALL_LOG(1) << "  plan: " << schedule.toString();
  std::vector<CpuTask> tasks;
  for (const Task& task : schedule.tasks) {
    const Nest* nest = std::get_if<Nest>(&task);
    if (nest == nullptr) {
      tasks.push_back(chainOnCpu(std::get<Chain>(task), schedule.type));
    } else if (nest->kind == Nest::kLibrary) {
      tasks.emplace_back([nest = *nest, type = schedule.type](const std::vector<void*>& data,
                                                              Workspace& workspace) {
        multiplyDense(mulProblemOf(nest, type, data), openBlasLibrary(), workspace);
      });
    } else if (isCopy(*nest)) {
      tasks.push_back(copyOnCpu(*nest, schedule.type));
    } else {
      tasks.push_back(
          (nest->kind == Nest::kTiled ? tiledOnCpu : plainOnCpu)(rejoined(*nest), schedule.type));
    }
  }
  return [schedule, tasks](const std::vector<void*>& arguments, Workspace& workspace) {
    const std::vector<void*> data = schedule.locate(arguments, workspace);
    for (const CpuTask& task : tasks) {
      const Workspace::Reuse reuse(workspace);
      task(data, workspace);
    }
  };
}

}  // namespace contract

void denseOnCpu(const MulProblem& problem, Workspace& workspace) {
  if (problem.plans != nullptr && contract::beatsBlas(problem))
    return problem.plans->multiply(problem, contract::prepareOnCpu, combineOnCpu, workspace);
  multiplyDense(problem, openBlasLibrary(), workspace);
}

}  // namespace paddle
