// Work is cut into tasks by the problem's size alone, so no result depends on the number of
// threads.
#include <array>
#include <numeric>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/measure/MarginalSplit.h"
#include "paddle/function/measure/Observables.h"
#include "paddle/function/measure/SampleTree.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

template <class T>
struct StateAt {
  StateAt(const States& states, size_t item)
      : offsets(loopOffsets(states.batch, item)),
        first(static_cast<T*>(states.state) + offsets[0]),
        stride(states.stride) {}

  T& operator[](uint64_t index) const { return first[static_cast<int64_t>(index) * stride]; }
  double weight(uint64_t index) const {
    return weightOf((*this)[index].real(), (*this)[index].imag());
  }
  template <class Result>
  Result& result(const ResultRow& out, uint64_t index) const {
    return static_cast<Result*>(out.data)[offsets[1] + static_cast<int64_t>(index) * out.stride];
  }

  LoopOffsets offsets;
  T* first;
  int64_t stride;
};

// Calls `body(T(), i)` for each i below `count`, with T the states' type.
template <class Body>
void forEachTask(const States& states, size_t count, size_t cost, const Body& body) {
  visitTypeAmong<complex64, complex128>(states.type, [&](auto zero) {
    parallelRanges(count, count * cost, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) body(zero, i);
    });
  });
}

// Adds in a fixed tree, whose rounding grows only with the logarithm of the count.
double joinPairwise(bool largest, const double* values, size_t count) {
  if (count <= 8)
    return std::accumulate(values, values + count, 0.0,
                           [&](double a, double b) { return joinWeights(largest, a, b); });
  return joinWeights(largest, joinPairwise(largest, values, count / 2),
                     joinPairwise(largest, values + count / 2, count - count / 2));
}

// One tile of an Expectation's pass, in double precision.
class PauliTile {
 public:
  explicit PauliTile(const PauliPass& pass)
      : pass_(pass), size_(size_t{1} << pass.basis.size()), width_(std::min(size_, kWidth)) {
    for (size_t j = 1; j < size_; ++j) index_[j] = index_[j & (j - 1)] ^ pass.basis[lowestBit(j)];
  }

  template <class T>
  void addTo(double* sums, const StateAt<T>& state, uint64_t first) {
    for (size_t j = 0; j < size_; ++j) amplitudes_[j] = state[first ^ index_[j]];
    const TileTerm* previous = nullptr;
    for (const TileTerm& term : pass_.terms) {
      if (previous == nullptr || previous->flips != term.flips ||
          (previous->im == 0) != (term.im == 0))
        multiply(term);
      previous = &term;
      const double weight = term.re + term.im;
      sums[term.slot] +=
          (countBits(first & term.outerSigns) % 2 == 0 ? weight : -weight) * signedSum(term.signs);
    }
  }

 private:
  static constexpr size_t kMaxSize = size_t{1} << PauliPass::kMaxTileBits;
  static constexpr size_t kWidth = 32;

  void multiply(const TileTerm& term) {
    for (size_t j = 0; j < size_; ++j) {
      const complex128 a = amplitudes_[j ^ term.flips];
      const complex128 b = amplitudes_[j];
      products_[j] = term.im == 0 ? a.real() * b.real() + a.imag() * b.imag()
                                  : a.real() * b.imag() - a.imag() * b.real();
    }
  }

  // Whole rows share the high bits' sign, which lets the compiler use vectors.
  double signedSum(unsigned signs) const {
    const auto sign = [&](size_t j) { return hasOddCount(j & signs) ? -1.0 : 1.0; };
    std::array<double, kWidth> columns{};
    for (size_t row = 0; row < size_; row += kWidth) {
      const double rowSign = sign(row);
      for (size_t i = 0; i < kWidth; ++i) columns[i] += rowSign * products_[row + i];
    }
    double sum = 0;
    for (size_t i = 0; i < width_; ++i) sum += sign(i) * columns[i];
    return sum;
  }

  const PauliPass& pass_;
  size_t size_;
  size_t width_;
  std::array<uint64_t, kMaxSize> index_{};
  std::array<complex128, kMaxSize> amplitudes_;
  std::array<double, kMaxSize> products_{};
};

}  // namespace

void ProbabilitiesOp::cpu(const MarginalProblem& problem, Workspace& workspace) {
  const MarginalSplit split(problem);
  const size_t states = loopCount(problem.batch);
  const size_t chunks = split.chunks();
  auto* partial = chunks > 1 ? workspace.take<double>(states * problem.out.size * chunks) : nullptr;
  const std::vector<int> chunkBits = listBits(split.chunk);
  std::vector<uint64_t> lowResults(split.low + 1);
  for (size_t i = 0; i <= split.low; ++i) lowResults[i] = gatherBits(i, problem.kept);

  forEachTask(problem, states << split.taskBits, bit(problem.qubits - split.taskBits),
              [&](auto zero, size_t task) {
                const size_t item = task >> split.taskBits;
                const StateAt<decltype(zero)> state(problem, item);
                const uint64_t first =
                    spreadBits(task & lowBits(split.taskBits), split.low | split.inner);
                std::array<double, bit(MarginalSplit::kLowBits)> sums{};
                const bool largest = problem.largest;
                uint64_t inner = 0;
                do {
                  if (((first | inner) & problem.fixedMask) == (problem.fixedValue & ~split.low)) {
                    for (size_t i = 0; i <= split.low; ++i)
                      sums[i] = joinWeights(largest, sums[i], state.weight(first + inner + i));
                  }
                  inner = (inner - split.inner) & split.inner;
                } while (inner != 0);

                for (size_t i = 0; i <= split.low; ++i) {
                  if (((i ^ problem.fixedValue) & problem.fixedMask & split.low) != 0) sums[i] = 0;
                }
                for (const int position : BitsOf(split.low & ~split.kept)) {
                  for (size_t i = 0; i <= split.low; ++i)
                    sums[i] = joinWeights(largest, sums[i],
                                          hasBit(i, position) ? 0 : sums[i | bit(position)]);
                }
                const uint64_t high = gatherBits(first, problem.kept);
                const uint64_t chunk = gatherBits(first, chunkBits);
                for (size_t i = 0; i <= split.low; ++i) {
                  if ((i & ~split.kept) != 0) continue;
                  const uint64_t result = high | lowResults[i];
                  (chunks > 1 ? partial[(item * problem.out.size + result) * chunks + chunk]
                              : state.template result<double>(problem.out, result)) = sums[i];
                }
              });
  forEachTask(problem, chunks > 1 ? states * problem.out.size : 0, chunks,
              [&](auto zero, size_t at) {
                const StateAt<decltype(zero)> state(problem, at / problem.out.size);
                state.template result<double>(problem.out, at % problem.out.size) =
                    joinPairwise(problem.largest, partial + at * chunks, chunks);
              });
}

void CollapseOp::cpu(const CollapseProblem& problem, Workspace& workspace) {
  const MarginalProblem weights = problem.weights(workspace);
  if (problem.normalize) ProbabilitiesOp::cpu(weights, workspace);
  const int runBits = std::min(problem.qubits, 12);
  const int taskBits = problem.qubits - runBits;
  forEachTask(
      problem, loopCount(problem.batch) << taskBits, bit(runBits), [&](auto zero, size_t task) {
        using T = decltype(zero);
        const StateAt<T> state(weights, task >> taskBits);
        const double weight = problem.normalize ? state.template result<double>(weights.out, 0) : 0;
        const double scale = weight == 0 ? 1 : 1 / std::sqrt(weight);
        const uint64_t first = (task & lowBits(taskBits)) << runBits;
        for (uint64_t i = first; i < first + bit(runBits); ++i) {
          state[i] = (i & problem.mask) == problem.value ? T(complex128(state[i]) * scale) : zero;
        }
      });
}

void SampleOp::cpu(const SampleProblem& problem, Workspace& workspace) {
  const int levels = std::max(problem.qubits - kLeafBits, 0);
  const size_t states = loopCount(problem.batch);
  const size_t nodes = 2 * bit(levels);
  auto* trees = workspace.take<double>(states * nodes);
  const auto weightIn = [size = bit(problem.qubits)](const auto& state) {
    return [&state, size](uint64_t index) { return index < size ? state.weight(index) : 0; };
  };
  forEachTask(problem, states << levels, bit(kLeafBits), [&](auto zero, size_t task) {
    const StateAt<decltype(zero)> state(problem, task >> levels);
    const uint64_t leaf = task & lowBits(levels);
    std::array<double, bit(kLeafBits)> sums;
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = weightIn(state)((leaf << kLeafBits) + i);
    for (size_t count = sums.size() / 2; count > 0; count /= 2) {
      for (size_t i = 0; i < count; ++i) sums[i] = sums[2 * i] + sums[2 * i + 1];
    }
    trees[(task >> levels) * nodes + nodes / 2 + leaf] = sums[0];
  });
  forEachTask(problem, states, nodes, [&](auto, size_t item) {
    double* tree = trees + item * nodes;
    for (size_t node = nodes / 2 - 1; node > 0; --node)
      tree[node] = tree[2 * node] + tree[2 * node + 1];
  });
  const size_t shots = problem.out.size;
  const auto draw = [&](auto zero, size_t task) {
    const size_t item = task / shots;
    const StateAt<decltype(zero)> state(problem, item);
    const int64_t index = drawShot(shotKey(problem.seed, item, task % shots), trees + item * nodes,
                                   levels, weightIn(state));
    state.template result<int64_t>(problem.out, task % shots) =
        index < 0 ? index : static_cast<int64_t>(gatherBits(index, problem.kept));
  };
  constexpr size_t kShotsPerReport = size_t{1} << 20;
  for (size_t first = 0; first < states * shots; first += kShotsPerReport) {
    if (first > 0) ProgressScope::repeatReport(DEVICE_TYPE_CPU);
    forEachTask(problem, std::min(kShotsPerReport, states * shots - first), 256,
                [&](auto zero, size_t task) { draw(zero, first + task); });
  }
}

void ExpectationOp::cpu(const ExpectationProblem& problem, Workspace& workspace) {
  const size_t states = loopCount(problem.batch);
  const std::vector<PauliPass>& passes = problem.observables->passes(problem.qubits);
  CALL_LOG(1) << "  " << problem.observables->terms().size() << " terms in " << passes.size()
              << " passes";
  const int outerBits = problem.qubits - static_cast<int>(passes[0].basis.size());
  const int chunkBits = std::min(outerBits, 8);
  const size_t chunks = bit(chunkBits);
  auto* partial =
      workspace.take<double>(states * std::min(PauliPass::kMaxSlots, problem.out.size) * chunks);
  for (const PauliPass& pass : passes) {
    if (&pass != passes.data()) ProgressScope::repeatReport(DEVICE_TYPE_CPU);
    const size_t slots = pass.targets.size();
    forEachTask(problem, states * chunks, pass.terms.size() << (problem.qubits - chunkBits),
                [&](auto zero, size_t task) {
                  const StateAt<decltype(zero)> state(problem, task / chunks);
                  PauliTile tile(pass);
                  std::array<double, PauliPass::kMaxSlots> sums{};
                  for (uint64_t i = 0; i < bit(outerBits - chunkBits); ++i) {
                    tile.addTo(
                        sums.data(), state,
                        spreadBits(task % chunks << (outerBits - chunkBits) | i, pass.pivots));
                  }
                  for (size_t slot = 0; slot < slots; ++slot)
                    partial[(task / chunks * slots + slot) * chunks + task % chunks] = sums[slot];
                });
    forEachTask(problem, states * slots, chunks, [&](auto zero, size_t at) {
      const int64_t target = pass.targets[at % slots];
      auto& result = StateAt<decltype(zero)>(problem, at / slots)
                         .template result<double>(problem.out, target / 2);
      result = (target % 2 == 1 ? result : 0) + joinPairwise(false, partial + at * chunks, chunks);
    });
  }
}

}  // namespace paddle
