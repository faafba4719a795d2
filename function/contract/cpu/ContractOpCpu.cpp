#include "paddle/function/contract/ContractOp.h"
#include "paddle/function/contract/LibraryProduct.h"
#include "paddle/function/contract/cpu/Tasks.h"
#include "paddle/function/mul/LongSums.h"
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

Runner prepare(const Program& statements, const std::vector<void*>& addresses) {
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
        MulOp::cpu(mulProblemOf(nest, type, data), workspace);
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

}  // namespace
}  // namespace contract

void ContractOp::cpu(const ContractProblem& problem, Workspace& workspace) {
  contract::Runner& runner = problem.planned->runners[-1];
  if (!runner) runner = contract::prepare(problem.planned->statements, problem.addresses);
  runner(problem.addresses, workspace);
}

}  // namespace paddle
