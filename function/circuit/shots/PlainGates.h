// A ShotGate on amplitudes, one group of them at a time: the GPU's code, and the CPU's without
// vectors. A group is the amplitudes that the gate mixes.
#pragma once

#include "paddle/function/circuit/shots/ShotTables.h"
#include "paddle/math/base/Bits.h"

namespace paddle {

/// A gate, and the 2^bits amplitudes that it is for.
struct GateCall {
  Amplitude* amplitudes;
  int bits;
  ShotGate gate;
  const Amplitude* matrix;
  double scale;
};

/// Counts `step` up within the bits that `fixed` leaves free. Both numbers are spread over those.
PADDLE_HOST_DEVICE inline uint32_t advanceWithin(uint32_t index, uint32_t step, uint32_t fixed) {
  return ((index | fixed) + step) & ~fixed;
}

/// Where row `row` of a group lies from its first.
PADDLE_HOST_DEVICE inline uint32_t offsetOfRow(const ShotGate& gate, int count, int row) {
  uint32_t offset = 0;
  for (int j = 0; j < count; ++j) offset |= static_cast<uint32_t>(row >> j & 1) << gate.targets[j];
  return offset;
}

/// Takes the groups `first`, `first + every` and so on. With kWeighs it changes nothing, and
/// returns the squared norm that they would get. kMost is the number of targets, or else 6 for any.
template <int kMost, bool kWeighs>
PADDLE_HOST_DEVICE double applyToGroups(const GateCall& call, uint32_t first, uint32_t every) {
  constexpr bool kIsSmall = kMost <= 2;
  const ShotGate& gate = call.gate;
  const int count = kIsSmall ? kMost : gate.count;
  const int side = 1 << count;
  uint32_t offsets[1 << kMost];
  for (int row = 0; row < side; ++row) offsets[row] = gate.controls | offsetOfRow(gate, count, row);
  // A small matrix stays in registers.
  Amplitude held[kIsSmall ? 1 << 2 * kMost : 1];
  if constexpr (kIsSmall) {
    for (int at = 0; at < side * side; ++at) held[at] = call.matrix[at];
  }
  const auto step = static_cast<uint32_t>(spreadBits(every, gate.fixed));
  double weight = 0;
  for (auto index = static_cast<uint32_t>(spreadBits(first, gate.fixed)); index >> call.bits == 0;
       index = advanceWithin(index, step, gate.fixed)) {
    Amplitude old[1 << kMost];
    for (int row = 0; row < side; ++row) old[row] = call.amplitudes[index | offsets[row]];
    for (int row = 0; row < side; ++row) {
      Amplitude sum{0, 0};
      for (int column = 0; column < side; ++column) {
        const Amplitude entry =
            kIsSmall ? held[row * side + column] : call.matrix[row * side + column];
        sum.re = sum.re + entry.re * old[column].re - entry.im * old[column].im;
        sum.im = sum.im + entry.re * old[column].im + entry.im * old[column].re;
      }
      if constexpr (kWeighs) {
        weight += sum.re * sum.re + sum.im * sum.im;
      } else {
        call.amplitudes[index | offsets[row]] = {call.scale * sum.re, call.scale * sum.im};
      }
    }
  }
  return weight;
}

template <bool kWeighs>
PADDLE_HOST_DEVICE double applyPlainly(const GateCall& call, uint32_t first, uint32_t every) {
  switch (call.gate.count) {
    case 0:
      return applyToGroups<0, kWeighs>(call, first, every);
    case 1:
      return applyToGroups<1, kWeighs>(call, first, every);
    case 2:
      return applyToGroups<2, kWeighs>(call, first, every);
    default:
      return applyToGroups<6, kWeighs>(call, first, every);
  }
}

}  // namespace paddle
