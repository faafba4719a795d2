#include "paddle/function/circuit/gpu/EvolutionGpu.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {
namespace {

template <class R>
__global__ void runSeriesStep(const SeriesStep<R> step) {
  if (gridThread() < step.count) step.runAt(gridThread());
}

constexpr unsigned kTermsAtOnce = 96;

struct SomeTerms {
  EvolutionTerm terms[kTermsAtOnce];
};

__global__ void storeTerms(const __grid_constant__ SomeTerms some, EvolutionTerm* to) {
  to[threadIdx.x] = some.terms[threadIdx.x];
}

}  // namespace

// As a kernel's arguments, which neither wait for the stream nor outlive their host memory in a
// captured graph.
void placeTermsOnGpu(const std::vector<EvolutionTerm>& terms, EvolutionTerm* to) {
  for (size_t first = 0; first < terms.size(); first += kTermsAtOnce) {
    const auto count = static_cast<unsigned>(std::min<size_t>(kTermsAtOnce, terms.size() - first));
    SomeTerms some{};
    std::copy_n(terms.data() + first, count, some.terms);
    launch(storeTerms, 1, count, some, to + first);
  }
}

template <class R>
void runSeriesStepOnGpu(const SeriesStep<R>& step) {
  constexpr unsigned kThreads = 256;
  launch(runSeriesStep<R>, blocksFor(step.count, kThreads), kThreads, step);
}

template void runSeriesStepOnGpu(const SeriesStep<float>& step);
template void runSeriesStepOnGpu(const SeriesStep<double>& step);

}  // namespace paddle
