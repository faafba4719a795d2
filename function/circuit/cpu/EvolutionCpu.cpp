#include "paddle/function/circuit/cpu/EvolutionCpu.h"

#include "paddle/function/circuit/run/Evolution.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

const EvolutionTerm* leaveOnHost(const std::vector<EvolutionTerm>& terms,
                                 Workspace& /*workspace*/) {
  return terms.data();
}

template <class R>
void runStep(const SeriesStep<R>& step) {
  parallelRanges(step.count, step.count * step.termCount, [&](size_t begin, size_t end) {
    for (size_t number = begin; number < end; ++number) step.runAt(number);
  });
}

}  // namespace

void evolveOnCpu(const EvolutionPass& pass, const CircuitRun& run, Workspace& workspace) {
  if (run.type == VALUE_TYPE_COMPLEX64) {
    evolve<float>(pass, run, {leaveOnHost, runStep<float>}, workspace);
  } else {
    evolve<double>(pass, run, {leaveOnHost, runStep<double>}, workspace);
  }
}

}  // namespace paddle
