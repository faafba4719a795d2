// The one state that a worker holds, and what its crew does to all of it. ShotWalk.h describes a
// crew.
//
// A measurement writes no amplitude. It narrows the state's support, and later steps touch only
// the amplitudes within that. The state of all zeros is a support of one amplitude.
#pragma once

#include "paddle/function/circuit/shots/PlainGates.h"
#include "paddle/function/circuit/shots/ShotJob.h"
#include "paddle/math/base/Bits.h"

namespace paddle {

/// Where the qubits of `known` equal `value`, the state is `scale` times what memory holds.
/// Elsewhere it is 0, whatever memory holds.
struct Support {
  uint32_t known = 0;
  uint32_t value = 0;
  double scale = 1;

  /// Whether the index agrees with it on these qubits.
  PADDLE_HOST_DEVICE bool holds(uint32_t index, uint32_t qubits = ~0U) const {
    return ((index ^ value) & known & qubits) == 0;
  }
};

template <class Crew>
class WorkerState {
 public:
  PADDLE_HOST_DEVICE WorkerState(const ShotJob& job, const WorkerMemory& own, Crew& crew)
      : job_(job), own_(own), crew_(crew) {}

  // These three leave the sync() to the caller.
  PADDLE_HOST_DEVICE void setToZeros() {
    if (crew_.rank() == 0) own_.state[0] = {1, 0};
    support_ = {allQubits()};
  }
  PADDLE_HOST_DEVICE Support save(int slot) const {
    copy(own_.copies + slot * job_.amplitudes(), own_.state, 0);
    return support_;
  }
  PADDLE_HOST_DEVICE void restore(int slot, const Support& support) {
    support_ = support;
    copy(own_.state, own_.copies + slot * job_.amplitudes(), 0);
  }

  /// The weights of the qubit's two values, up to a common factor.
  PADDLE_HOST_DEVICE void weigh(int qubit, double* weights) const {
    const uint32_t mask = 1U << qubit;
    double ofZero = (support_.value & mask) == 0 ? 1 : 0;
    double ofOne = 1 - ofZero;
    if ((support_.known & mask) == 0) {
      ofZero = 0;
      forEach(
          support_.known, support_.value, [&](int, uint32_t index) { return own_.state[index]; },
          [&](int, uint32_t index, Amplitude z) {
            ofZero += (index & mask) == 0 ? weightOf(z) : 0;
            ofOne += (index & mask) == 0 ? 0 : weightOf(z);
          });
      ofZero = crew_.sum(ofZero);
      ofOne = crew_.sum(ofOne);
    }
    weights[0] = ofZero;
    weights[1] = ofOne;
  }

  /// `weight` is the one that `weigh` gave this result.
  PADDLE_HOST_DEVICE void collapse(int qubit, bool result, double weight) {
    const uint32_t mask = 1U << qubit;
    if ((support_.known & mask) != 0) return;
    support_ = {support_.known | mask, support_.value | (result ? mask : 0), 1 / sqrt(weight)};
  }

  /// For a qubit that has collapsed.
  PADDLE_HOST_DEVICE void flip(int qubit) {
    copy(own_.state, own_.state, 1U << qubit);
    support_.value ^= 1U << qubit;
    crew_.sync();
  }

  /// Makes memory hold the whole state.
  PADDLE_HOST_DEVICE Amplitude* settled() {
    if (support_.known == 0) return own_.state;
    forEach(
        0, 0, [&](int, uint32_t index) { return stored(index); },
        [&](int, uint32_t index, Amplitude z) { own_.state[index] = scaled(z); });
    support_ = {};
    crew_.sync();
    return own_.state;
  }

  /// Calls `work(amplitudes, base)` for each tile of these qubits that is not all 0. `base` is the
  /// tile's first index, and `work` ends with a sync().
  template <class Work>
  PADDLE_HOST_DEVICE void forEachTile(uint32_t tile, const Work& work) {
    const uint32_t outside = allQubits() & ~tile;
    for (uint32_t base = 0; base < job_.amplitudes(); base = advanceWithin(base, 1, tile)) {
      if (!support_.holds(base, outside)) continue;
      if (outside != 0) {
        forEach(
            outside, base, [&](int, uint32_t index) { return stored(index); },
            [&](int at, uint32_t, Amplitude z) { own_.tile[at] = scaled(z); });
        crew_.sync();
      }
      work(outside != 0 ? own_.tile : settled(), base);
      if (outside == 0) return;
      forEach(
          outside, base, [&](int at, uint32_t) { return own_.tile[at]; },
          [&](int, uint32_t index, Amplitude z) { own_.state[index] = z; });
      crew_.sync();
    }
    support_ = {support_.known & outside, support_.value & outside};
  }

  /// Prepares for `sample` and `valueOf`, and returns the squared norm.
  PADDLE_HOST_DEVICE double sumRuns() {
    settled();
    const size_t length = job_.amplitudes() / job_.runs();
    crew_.sync();
    for (int run = crew_.rank(); run < job_.runs(); run += crew_.size()) {
      double sum = 0;
      for (size_t index = run * length; index < (run + 1) * length; ++index)
        sum += weightOf(own_.state[index]);
      own_.weights[run] = sum;
    }
    crew_.sync();
    for (int run = 1; crew_.rank() == 0 && run < job_.runs(); ++run)
      own_.weights[run] += own_.weights[run - 1];
    crew_.sync();
    return own_.weights[job_.runs() - 1];
  }

  /// One thread may call it alone.
  PADDLE_HOST_DEVICE size_t sample(double uniform) const {
    const double wanted = uniform * own_.weights[job_.runs() - 1];
    int run = 0;
    for (int half = job_.runs() / 2; half > 0; half /= 2)
      run += own_.weights[run + half - 1] <= wanted ? half : 0;
    const size_t length = job_.amplitudes() / job_.runs();
    double sum = run > 0 ? own_.weights[run - 1] : 0;
    size_t picked = run * length;
    for (size_t index = picked; index < (run + 1) * length && sum <= wanted; ++index) {
      const double weight = weightOf(own_.state[index]);
      if (weight > 0) picked = index;
      sum += weight;
    }
    return picked;
  }

  /// Not divided by the squared norm.
  PADDLE_HOST_DEVICE double valueOf(const PauliTerm& term) {
    int turns = 0;
    for (uint64_t both = term.flips & term.signs; both != 0; both &= both - 1) ++turns;
    double sum = 0;
    for (size_t index = crew_.rank(); index < job_.amplitudes(); index += crew_.size()) {
      const Amplitude from = own_.state[index];
      const Amplitude to = own_.state[index ^ term.flips];
      const double part =
          turns % 2 == 0 ? to.re * from.re + to.im * from.im : to.im * from.re - to.re * from.im;
      sum += hasOddCount(index & term.signs) ? -part : part;
    }
    return crew_.sum(sum) * (turns % 4 < 2 ? term.weight : -term.weight);
  }

 private:
  PADDLE_HOST_DEVICE static double weightOf(Amplitude z) { return z.re * z.re + z.im * z.im; }

  PADDLE_HOST_DEVICE uint32_t allQubits() const {
    return static_cast<uint32_t>(job_.amplitudes() - 1);
  }
  PADDLE_HOST_DEVICE Amplitude stored(uint32_t index) const {
    return support_.holds(index) ? own_.state[index] : Amplitude{0, 0};
  }
  PADDLE_HOST_DEVICE Amplitude scaled(Amplitude z) const {
    return {support_.scale * z.re, support_.scale * z.im};
  }

  // Calls `write(at, index, read(at, index))` for each index whose qubits of `fixed` equal `value`,
  // which `at` counts. A thread starts several reads before it waits for the first.
  template <class Read, class Write>
  PADDLE_HOST_DEVICE void forEach(uint32_t fixed, uint32_t value, const Read& read,
                                  const Write& write) const {
    auto count = static_cast<int>(job_.amplitudes());
    for (uint32_t rest = fixed; rest != 0; rest &= rest - 1) count /= 2;
    const auto step = static_cast<uint32_t>(spreadBits(crew_.size(), fixed));
    auto next = static_cast<uint32_t>(spreadBits(crew_.rank(), fixed));
    for (int first = crew_.rank(); first < count; first += Crew::kReadsAtOnce * crew_.size()) {
      uint32_t indices[Crew::kReadsAtOnce];
      Amplitude held[Crew::kReadsAtOnce] = {};
      for (int k = 0; k < Crew::kReadsAtOnce; ++k, next = advanceWithin(next, step, fixed)) {
        const int at = first + k * crew_.size();
        indices[k] = next | value;
        if (at < count) held[k] = read(at, indices[k]);
      }
      for (int k = 0; k < Crew::kReadsAtOnce; ++k) {
        const int at = first + k * crew_.size();
        if (at < count) write(at, indices[k], held[k]);
      }
    }
  }

  // Of the support alone, to indices in which the qubits of `flips` are inverted.
  PADDLE_HOST_DEVICE void copy(Amplitude* to, const Amplitude* from, uint32_t flips) const {
    forEach(
        support_.known, support_.value, [&](int, uint32_t index) { return from[index]; },
        [&](int, uint32_t index, Amplitude z) { to[index ^ flips] = z; });
  }

  const ShotJob& job_;
  const WorkerMemory own_;
  Crew& crew_;
  Support support_;
};

}  // namespace paddle
