// The random choices of a shot. Each shot has a stream of its own, in which each channel,
// measurement, reset and readout error that it passes has a number to itself. So its result does
// not depend on which other shots run with it, or where.
#pragma once

#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/function/circuit/Program.h"
#include "paddle/function/measure/SampleTree.h"

namespace paddle {

PADDLE_HOST_DEVICE inline uint64_t streamOf(uint64_t seed, uint64_t shot) {
  return shotKey(seed, ~uint64_t{0}, shot);
}

/// Uniform on [0, 1).
PADDLE_HOST_DEVICE inline double drawFrom(uint64_t stream, uint64_t number) {
  return 0x1p-53 * static_cast<double>(mixKey(stream, number) >> 11);
}

/// The first index at which the running sum passes that share of the total. It is never one of
/// weight 0, unless all are.
PADDLE_HOST_DEVICE inline int pickFrom(const double* weights, int count, double uniform) {
  double total = 0;
  for (int at = 0; at < count; ++at) total += weights[at];
  double sum = 0;
  int picked = 0;
  for (int at = 0; at < count && sum <= uniform * total; ++at) {
    if (weights[at] > 0) picked = at;
    sum += weights[at];
  }
  return picked;
}

inline void carryOut(const Assignment& assignment, BitWords& memory) {
  const uint64_t offset = assignment.offset.number(memory);
  const size_t size = assignment.value.size();
  if (liesWithin(offset, size, assignment.span))
    copyBits(assignment.value.evaluate(memory), 0, size, memory, assignment.first + offset);
}

/// The probability of each value that its bits may get.
inline std::vector<double> rowOf(const Misread& misread, const BitWords& memory) {
  size_t value = 0;
  for (size_t at = 0; at < misread.bits.size(); ++at)
    value |= readBits(memory.data(), misread.bits[at], 1) << at;
  const double* row = &misread.probabilities[value << misread.bits.size()];
  return {row, row + (size_t{1} << misread.bits.size())};
}

inline void record(const Misread& misread, size_t value, BitWords& memory) {
  for (size_t at = 0; at < misread.bits.size(); ++at)
    writeBits(memory.data(), misread.bits[at], 1, value >> at);
}

/// Carries out the final measurements, for this basis state. `draw` numbers the first readout
/// error.
inline void readOut(const Program& program, uint64_t index, uint64_t stream, uint64_t draw,
                    BitWords& memory) {
  for (const Instruction& step : program.finalMeasurements) {
    if (step.kind == Instruction::kMeasure) {
      writeBits(memory.data(), step.operand, 1, (index >> step.qubit) ^ (step.inverted ? 1 : 0));
    } else if (step.kind == Instruction::kAssign) {
      carryOut(program.assignments[step.operand], memory);
    } else {
      const Misread& misread = program.misreads[step.operand];
      const std::vector<double> row = rowOf(misread, memory);
      record(misread, pickFrom(row.data(), static_cast<int>(row.size()), drawFrom(stream, draw++)),
             memory);
    }
  }
}

}  // namespace paddle
