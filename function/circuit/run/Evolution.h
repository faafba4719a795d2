// exp(-i t H) for a sum H of Pauli strings, as a Chebyshev series on the state. Clenshaw's
// recurrence sums the series from its end, in two scratch states.
#pragma once

#include "paddle/function/circuit/run/CircuitRun.h"
#include "paddle/function/circuit/run/SeriesStep.h"

namespace paddle {

/// What a back end gives to the series, for amplitudes that are pairs of R.
template <class R>
struct SeriesDevice {
  /// Returns where the device can read the terms.
  const EvolutionTerm* (*place)(const std::vector<EvolutionTerm>& terms, Workspace& workspace);
  void (*run)(const SeriesStep<R>& step);
};

template <class R>
void evolve(const EvolutionPass& pass, const CircuitRun& run, const SeriesDevice<R>& device,
            Workspace& workspace);

}  // namespace paddle
