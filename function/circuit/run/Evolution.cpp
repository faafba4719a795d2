#include "paddle/function/circuit/run/Evolution.h"

#include <algorithm>
#include <array>
#include <utility>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/AngleEvaluation.h"
#include "paddle/function/circuit/GateAlgebra.h"

namespace paddle {
namespace {

constexpr std::array<complex128, 4> kPowersOfMinusI = {{{1, 0}, {0, -1}, {-1, 0}, {0, 1}}};

// The Bessel functions J_k(x) for x >= 0, up to the last that matters. Miller's recurrence runs
// downwards, where it is stable, and J_0 + 2 J_2 + 2 J_4 + ... = 1 gives the scale.
std::vector<double> besselValues(double x) {
  if (x < 1e-9) return {1, x / 2};
  const auto top = static_cast<size_t>(x + 16 * std::cbrt(x) + 16);
  std::vector<long double> unscaled(top + 2);
  unscaled[top] = 1;
  long double sum = 0;
  for (size_t k = top; k > 0; --k) {
    unscaled[k - 1] = 2 * static_cast<long double>(k) / x * unscaled[k] - unscaled[k + 1];
    if (k % 2 == 0) sum += 2 * unscaled[k];
  }
  sum += unscaled[0];
  while (std::abs(unscaled.back() / sum) < 1e-18) unscaled.pop_back();
  std::vector<double> values(unscaled.size());
  for (size_t k = 0; k < values.size(); ++k) values[k] = static_cast<double>(unscaled[k] / sum);
  return values;
}

// Of exp(-i x y) in the Chebyshev polynomials of y. An x that is not finite gives NaN.
std::vector<complex128> seriesOf(double x) {
  if (!std::isfinite(x)) return {NAN};
  std::vector<complex128> series;
  for (const double value : besselValues(std::abs(x))) {
    const complex128 turn = kPowersOfMinusI[series.size() % 4];
    series.push_back((series.empty() ? 1 : 2) * value * (x < 0 ? std::conj(turn) : turn));
  }
  return series;
}

std::vector<EvolutionTerm> termsOf(const EvolutionPass& pass, double norm) {
  std::vector<EvolutionTerm> terms;
  for (const PauliTerm& term : pass.evolution.hamiltonian) {
    // Each Y is -i Z X.
    const complex128 weight =
        term.weight / norm * kPowersOfMinusI[countBits(term.flips & term.signs) % 4];
    terms.push_back({weight.real(), weight.imag(), scatterBits(term.flips, pass.targets),
                     scatterBits(term.signs, pass.targets)});
  }
  std::stable_sort(terms.begin(), terms.end(),
                   [](const auto& a, const auto& b) { return a.flips < b.flips; });
  return terms;
}

// The series' length depends on the time, so the host must know it.
double timeOf(const EvolutionPass& pass, const CircuitRun& run, const LoopOffsets& item) {
  return evaluateAngle(pass.evolution.time, [&](int index) {
    return Array::view(run.parameterAddress(item, index), {1}).toVector<double>()[0];
  });
}

}  // namespace

template <class R>
void evolve(const EvolutionPass& pass, const CircuitRun& run, const SeriesDevice<R>& device,
            Workspace& workspace) {
  const double norm = weightOf(pass.evolution.hamiltonian);
  if (norm == 0) return;
  const std::vector<EvolutionTerm> terms = termsOf(pass, norm);
  const Workspace::Reuse reuse(workspace);
  const std::array<R*, 2> scratch = {workspace.take<R>(2 * bit(run.qubits)),
                                     workspace.take<R>(2 * bit(run.qubits))};
  SeriesStep<R> step{device.place(terms, workspace), terms.size(), pass.controls,
                     bit(run.qubits - countBits(pass.controls))};
  step.stateStride = run.stride;
  forEachStep(run.batch, 0, loopCount(run.batch), [&](const LoopOffsets& item) {
    const double time = timeOf(pass, run, item);
    checkEvolutionLength(norm, time);
    const std::vector<complex128> series = seriesOf(norm * time);
    R* state = static_cast<R*>(run.state) + 2 * item[0];
    step.state = state;
    step.last = step.older = nullptr;
    for (size_t k = series.size(); k-- > 0;) {
      ProgressScope::repeatReport(workspace.device());
      step.re = series[k].real();
      step.im = series[k].imag();
      step.scale = k == 0 ? 1 : 2;
      step.out = k == 0 ? state : scratch[k % 2];
      step.outStride = k == 0 ? run.stride : 1;
      device.run(step);
      step.older = std::exchange(step.last, step.out);
    }
    run.noteBegun();
  });
}

template void evolve(const EvolutionPass& pass, const CircuitRun& run,
                     const SeriesDevice<float>& device, Workspace& workspace);
template void evolve(const EvolutionPass& pass, const CircuitRun& run,
                     const SeriesDevice<double>& device, Workspace& workspace);

}  // namespace paddle
