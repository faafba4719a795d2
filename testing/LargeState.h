#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "paddle/function/Function.h"

namespace paddle {

/// A random state that may be too large to keep a second copy of. It repeats a block of prime
/// length, so each amplitude is known without a read, and those that a gate combines still differ.
class LargeState {
 public:
  using Qubits = std::vector<int64_t>;

  LargeState(ValueType type, int qubits, Place place)
      : block_(Random(1).array(type, {kPeriod})),
        placedBlock_(block_.to(place)),
        state_(type, {size_t{1} << qubits}, place) {
    reset();
  }

  const Array& array() const { return state_; }

  void reset() const {
    for (size_t start = 0; start < state_.size(); start += kPeriod) {
      const size_t count = std::min(kPeriod, state_.size() - start);
      state_.slice(0, start, start + count).copyFrom(placedBlock_.slice(0, 0, count), Stream());
    }
  }

  struct Samples {
    Array expected;
    Array actual;
  };

  /// For a state that has had one gate since its reset: some of its groups, among them the first
  /// and the last, beside what the gate's reference makes of them.
  Samples sampleGate(const std::string& type, const std::vector<AnyArray>& numbers,
                     const Qubits& targets, const Qubits& controls) const {
    Qubits qubits = targets;
    qubits.insert(qubits.end(), controls.begin(), controls.end());
    Samples samples = sampleGroups(qubits);

    std::iota(qubits.begin(), qubits.end(), 0);
    const auto split = qubits.begin() + static_cast<ptrdiff_t>(targets.size());
    const auto reference = FunctionBase::funcRegistrar_.createByType(type + "-REF");
    reference->init(FuncConfig()
                        .set("targets", Qubits(qubits.begin(), split))
                        .set("controls", Qubits(split, qubits.end())));
    BufferArgs inputs;
    BufferArgs outputs;
    for (const AnyArray& input : numbers) inputs.addArg(input);
    outputs.addArg(samples.expected);
    reference->calc(inputs, outputs);
    return samples;
  }

  /// Each group becomes a small state, whose qubit j is `qubits[j]`: as it was, and as it is.
  Samples sampleGroups(const Qubits& qubits) const {
    const TensorShape shape{kSamples, size_t{1} << qubits.size()};
    const Array before(state_.valueType(), {shape.getElements()});
    const Array now(state_.valueType(), {shape.getElements()});
    const auto element = [](const Array& array, size_t at) { return array.slice(0, at, at + 1); };
    Random random(2);
    for (size_t sample = 0; sample < kSamples; ++sample) {
      size_t index = sample < 2 ? sample * (state_.size() - 1) : random.below(state_.size());
      for (size_t row = 0; row < shape[1]; ++row) {
        for (size_t j = 0; j < qubits.size(); ++j) {
          index = (index & ~(size_t{1} << qubits[j])) | (row >> j & 1) << qubits[j];
        }
        element(before, sample * shape[1] + row).copyFrom(element(block_, index % kPeriod));
        element(now, sample * shape[1] + row).copyFrom(element(state_, index));
      }
    }
    return {before.reshape(shape), now.reshape(shape)};
  }

 private:
  static constexpr size_t kPeriod = 4194301;
  static constexpr size_t kSamples = 32;

  Array block_;
  Array placedBlock_;
  Array state_;
};

}  // namespace paddle
