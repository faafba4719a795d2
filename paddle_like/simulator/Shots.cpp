#include "paddle_like/simulator/Shots.h"

#include <algorithm>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/circuit/shots/Draws.h"
#include "paddle/function/measure/Observables.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Fail.h"

namespace paddle {

size_t ShotRequest::observableCount() const {
  return observables.empty() ? 0 : Observables(observables).count();
}

uint64_t ShotGroup::sampleSeed() const {
  return shots.empty() ? request.seed : mixKey(streamOf(request.seed, shots[0]), draws);
}

void ShotGroup::addValues(std::vector<double> values, Tally& tally) const {
  for (double& value : values) value /= values.back();
  tally.addValues(values.data(), values.size() - 1, size());
}

void ShotGroup::addSamples(std::vector<int64_t> indices, Tally& tally) const {
  if (indices[0] < 0) refuseNorm();
  const Program& program = request.program;
  uint64_t read = tally.readsEveryQubit() ? lowBits(program.qubits) : 0;
  bool misreads = false;
  for (const Instruction& step : program.finalMeasurements) {
    if (step.kind == Instruction::kMeasure) read |= bit(step.qubit);
    misreads = misreads || step.kind == Instruction::kMisread;
  }
  for (int64_t& index : indices) index &= static_cast<int64_t>(read);
  // A part at a time, so that a listener can stop it.
  constexpr ptrdiff_t kSortedAtOnce = 1 << 21;
  BitWords own;
  for (auto index = indices.begin(), sorted = index; index != indices.end();) {
    if (index == sorted) {
      if (index != indices.begin()) ProgressScope::repeatReport(DEVICE_TYPE_CPU);
      sorted += std::min(kSortedAtOnce, indices.end() - index);
      std::sort(index, sorted);
    }
    const auto end = misreads ? index + 1 : std::upper_bound(index, sorted, *index);
    if (tally.readsEveryQubit()) {
      tally.addIndex(*index, end - index);
    } else {
      own = memory;
      readOut(program, *index,
              misreads ? streamOf(request.seed, shots[index - indices.begin()]) : 0, draws + 1,
              own);
      tally.addMemory(own, end - index);
    }
    index = end;
  }
}

void refuseNorm() { fail("the state's norm is 0 or not finite, so it cannot be measured"); }

const Circuit* circuitFromZeros(const Program& program) {
  if (program.start || program.instructions.empty()) return nullptr;
  const Instruction& first = program.instructions[0];
  return first.kind == Instruction::kGates ? &program.circuits[first.operand] : nullptr;
}

}  // namespace paddle
