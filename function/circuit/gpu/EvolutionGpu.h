#pragma once

#include "paddle/function/circuit/run/SeriesStep.h"

namespace paddle {

void placeTermsOnGpu(const std::vector<EvolutionTerm>& terms, EvolutionTerm* to);

template <class R>
void runSeriesStepOnGpu(const SeriesStep<R>& step);

}  // namespace paddle
