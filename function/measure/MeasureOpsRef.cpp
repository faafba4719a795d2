// The definitions, as naive loops in double precision.
#include "paddle/function/measure/MeasureOps.h"
#include "paddle/function/measure/Observables.h"
#include "paddle/function/measure/ReducedDensity.h"
#include "paddle/function/measure/SampleTree.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

using Amplitudes = std::vector<complex128>;

// Calls `visit(amplitudes, view, offsets)` for each state.
template <class Visit>
void forEachState(const States& states, const Visit& visit) {
  for (size_t step = 0; step < loopCount(states.batch); ++step) {
    const LoopOffsets offsets = loopOffsets(states.batch, step);
    const Array view =
        Array::view(static_cast<char*>(states.state) + offsets[0] * sizeOfValuType(states.type),
                    states.type, {bit(states.qubits)}, {states.stride});
    visit(view.convert(VALUE_TYPE_COMPLEX128).toVector<complex128>(), view, offsets);
  }
}

template <class T>
void writeRow(const ResultRow& out, const LoopOffsets& offsets, const std::vector<T>& row) {
  for (size_t i = 0; i < row.size(); ++i) {
    static_cast<T*>(out.data)[offsets[1] + static_cast<int64_t>(i) * out.stride] = row[i];
  }
}

}  // namespace

void ProbabilitiesOp::reference(const MarginalProblem& problem) {
  forEachState(problem, [&](const Amplitudes& state, const Array&, const LoopOffsets& offsets) {
    std::vector<long double> sums(problem.out.size);
    for (size_t i = 0; i < state.size(); ++i) {
      long double& sum = sums[gatherBits(i, problem.kept)];
      const double weight = std::norm(state[i]);
      sum = problem.largest && !std::isnan(weight) ? std::max<long double>(sum, weight)
                                                   : sum + weight;
    }
    writeRow(problem.out, offsets, std::vector<double>(sums.begin(), sums.end()));
  });
}

void CollapseOp::reference(const CollapseProblem& problem) {
  forEachState(problem, [&](Amplitudes state, const Array& view, const LoopOffsets&) {
    long double weight = 0;
    for (size_t i = 0; i < state.size(); ++i) {
      if ((i & problem.mask) != problem.value) state[i] = 0;
      weight += std::norm(state[i]);
    }
    if (problem.normalize && weight != 0) {
      for (complex128& amplitude : state) amplitude /= std::sqrt(static_cast<double>(weight));
    }
    view.copyFrom(Array::of({state.size()}, state).convert(problem.type));
  });
}

void SampleOp::reference(const SampleProblem& problem) {
  forEachState(problem, [&](const Amplitudes& state, const Array&, const LoopOffsets& offsets) {
    const size_t size = state.size();
    std::vector<double> tree(2 * size);
    for (size_t i = 0; i < size; ++i) tree[size + i] = weightOf(state[i].real(), state[i].imag());
    for (size_t i = size - 1; i > 0; --i) tree[i] = tree[2 * i] + tree[2 * i + 1];
    std::vector<int64_t> shots(problem.out.size, -1);
    for (size_t shot = 0; shot < shots.size() && tree[1] > 0 && std::isfinite(tree[1]); ++shot) {
      const uint64_t key = shotKey(problem.seed, offsets[2], shot);
      size_t node = 1;
      for (int bit = problem.qubits - 1; bit >= 0; --bit) {
        node = 2 * node + (goesRight(key, bit, tree[2 * node], tree[2 * node + 1]) ? 1 : 0);
      }
      shots[shot] = static_cast<int64_t>(gatherBits(node - size, problem.kept));
    }
    writeRow(problem.out, offsets, shots);
  });
}

void ReducedDensityOp::reference(const DensityProblem& problem) {
  const Strides& strides = problem.out->strides();
  const size_t side = size_t{1} << problem.kept.size();
  forEachState(problem, [&](const Amplitudes& state, const Array&, const LoopOffsets& offsets) {
    std::vector<std::complex<long double>> sums(side * side);
    for (size_t i = 0; i < state.size(); ++i) {
      for (size_t column = 0; column < side; ++column) {
        const uint64_t other = (i & ~maskOf(problem.kept)) | scatterBits(column, problem.kept);
        sums[gatherBits(i, problem.kept) * side + column] += state[i] * std::conj(state[other]);
      }
    }
    Array::view(problem.out->data<complex128>() + offsets[1], {side, side},
                {strides.end()[-2], strides.back()})
        .copyFrom(Array::of({side, side}, Amplitudes(sums.begin(), sums.end())));
  });
}

void ExpectationOp::reference(const ExpectationProblem& problem) {
  forEachState(problem, [&](const Amplitudes& state, const Array&, const LoopOffsets& offsets) {
    std::vector<long double> sums(problem.out.size);
    for (const PauliTerm& term : problem.observables->terms()) {
      for (size_t i = 0; i < state.size(); ++i) {
        complex128 moved = state[i];
        for (const int qubit : BitsOf(term.signs)) {
          if (hasBit(i, qubit)) moved = -moved;
          if (hasBit(term.flips, qubit)) moved = {-moved.imag(), moved.real()};
        }
        const complex128 other = state[i ^ term.flips];
        sums[term.observable] +=
            term.weight * (other.real() * moved.real() + other.imag() * moved.imag());
      }
    }
    writeRow(problem.out, offsets, std::vector<double>(sums.begin(), sums.end()));
  });
}

}  // namespace paddle
