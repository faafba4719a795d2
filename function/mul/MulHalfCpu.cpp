#include "paddle/function/mul/MulHalfCpu.h"

#include <cblas.h>

#include <future>
#include <utility>

#include "paddle/function/product/blas/MulLayout.h"
#include "paddle/math/ConvertNumbers.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

// An operand's two copies, as runs that are contiguous in both.
template <class Half>
struct Copies {
  Copies(Loops all, void* wideData, void* narrowData)
      : loops(std::move(all)),
        wide(static_cast<float*>(wideData)),
        narrow(static_cast<Half*>(narrowData)) {
    for (; !loops.empty() && loops.back().strides[1] == static_cast<int64_t>(run); loops.pop_back())
      run *= loops.back().extent;
  }

  size_t size() const { return loopCount(loops) * run; }

  void convert(bool widen, size_t begin, size_t end) const {
    if (begin == end) return;
    size_t first = begin - begin % run;
    forEachStep(loops, begin / run, (end - 1) / run + 1, [&](const LoopOffsets& at) {
      const size_t skipped = std::max(begin, first) - first;
      const size_t count = std::min(run, end - first) - skipped;
      float* floats = wide + at[0] + skipped;
      Half* halves = narrow + at[1] + skipped;
      widen ? convertNumbers(floats, halves, count) : convertNumbers(halves, floats, count);
      first += run;
    });
  }

  Loops loops;
  size_t run = 1;
  float* wide;
  Half* narrow;
};

template <class Half>
void convert(const std::vector<Copies<Half>>& operands, bool widen) {
  size_t work = 0;
  for (const Copies<Half>& copies : operands) work += copies.size();
  const size_t shares = omp_get_max_threads();
  const auto body = [&](size_t begin, size_t end) {
    for (const Copies<Half>& copies : operands)
      copies.convert(widen, copies.size() * begin / shares, copies.size() * end / shares);
  };
  if (openblas_get_parallel() != OPENBLAS_THREAD) return parallelRanges(shares, work, body);
  // OpenMP's threads spin for a while after their work, and so would take the cores from an
  // OpenBLAS that has threads of its own. These end instead.
  const size_t threads = std::clamp<size_t>(work >> 20, 1, shares);
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < threads; ++i)
    others.push_back(std::async(body, shares * i / threads, shares * (i + 1) / threads));
  body(0, shares / threads);
  for (std::future<void>& other : others) other.get();
}

template <class Half>
void multiplyAs(const MulProblem& problem, Workspace& workspace) {
  MulProblem wide = problem;
  wide.type = VALUE_TYPE_FLOAT;
  std::vector<Copies<Half>> operands;
  for (const MulSlot slot : {kSlotA, kSlotB, kSlotC}) {
    const Loops loops = redirect(wide, slot, wide.type, workspace);
    operands.emplace_back(loops, wide.operands[slot].data, problem.operands[slot].data);
  }
  convert<Half>({operands.begin(), operands.end() - (problem.scaleT == 0.0 ? 1 : 0)}, true);
  MulOp::cpu(wide, workspace);
  convert<Half>({operands.back()}, false);
}

}  // namespace

void multiplyHalves(const MulProblem& problem, Workspace& workspace) {
  (problem.type == VALUE_TYPE_FLOAT16 ? multiplyAs<float16> : multiplyAs<bfloat16>)(problem,
                                                                                    workspace);
}

}  // namespace paddle
