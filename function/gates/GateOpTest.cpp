// Values worked out by hand, which pin the reference, and refusals.
#include "paddle/testing/LargeState.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using State = std::vector<complex64>;
using Qubits = std::vector<int64_t>;

constexpr complex64 kI(0, 1);

FuncConfig on(const Qubits& targets, const Qubits& controls = {}, bool bigEndian = false) {
  return FuncConfig().set("targets", targets).set("controls", controls).set("bigEndian", bigEndian);
}

class Gate : public BackendTest {
 protected:
  static State after(const std::string& type, const FuncConfig& config, const State& numbers,
                     const State& before) {
    const Array state = placed({before.size()}, before);
    std::vector<AnyArray> inputs;
    if (!numbers.empty()) inputs.emplace_back(Array::of({numbers.size()}, numbers));
    call(type, config, inputs, state);
    return state.toVector<complex64>();
  }
};
INSTANTIATE_FOR(Gate, "REF", "CPU", "GPU");

TEST_P(Gate, ActsOnOneQubit) {
  EXPECT_EQ(after("ApplyGate", on({0}), {1, 2, 3, 4.0F * kI}, {1, 10}), State({21, {3, 40}}));
  EXPECT_EQ(after("ApplyX", on({0}), {}, {1, 2}), State({2, 1}));
  EXPECT_EQ(after("ApplyY", on({0}), {}, {1, 2}), State({-2.0F * kI, kI}));
  EXPECT_EQ(after("ApplyZ", on({0}), {}, {1, 2}), State({1, -2}));
  EXPECT_EQ(after("ApplyZPow", on({0}), {kI}, {1, 2}), State({1, 2.0F * kI}));
}

TEST_P(Gate, NumbersQubitsAsQiskitOrAsQibo) {
  const State eight = {0, 1, 2, 3, 4, 5, 6, 7};
  EXPECT_EQ(after("ApplyX", on({0}), {}, eight), State({1, 0, 3, 2, 5, 4, 7, 6}));
  EXPECT_EQ(after("ApplyX", on({0}, {}, true), {}, eight), State({4, 5, 6, 7, 0, 1, 2, 3}));
  EXPECT_EQ(after("ApplyX", on({1}, {0}), {}, eight), State({0, 3, 2, 1, 4, 7, 6, 5}));
  EXPECT_EQ(after("ApplyX", on({1}, {0}, true), {}, eight), State({0, 1, 2, 3, 6, 7, 4, 5}));
  EXPECT_EQ(after("ApplyX", on({1}, {2, 0}), {}, eight), State({0, 1, 2, 3, 4, 7, 6, 5}));
  EXPECT_EQ(after("ApplySwap", on({0, 2}), {}, eight), State({0, 4, 2, 6, 1, 5, 3, 7}));
  EXPECT_EQ(after("ApplySwap", on({0, 2}, {1}), {}, eight), State({0, 1, 2, 6, 4, 5, 3, 7}));
}

TEST_P(Gate, FollowsTheOrderOfTheTargets) {
  // Moves the amplitude at matrix index j to j + 1, and the last one to 0.
  const State increment = {0, 0, 0, 1, /**/ 1, 0, 0, 0, /**/ 0, 1, 0, 0, /**/ 0, 0, 1, 0};
  const State four = {0, 1, 2, 3};
  for (const char* type : {"ApplyGate", "ApplyTwoQubitGate"}) {
    EXPECT_EQ(after(type, on({0, 1}), increment, four), State({3, 0, 1, 2}));
    EXPECT_EQ(after(type, on({1, 0}), increment, four), State({3, 2, 0, 1}));
    EXPECT_EQ(after(type, on({0, 1}, {}, true), increment, four), State({3, 0, 1, 2}));
    EXPECT_EQ(after(type, on({0, 1}, {}, true), increment, {0, 1, 2, 3, 4, 5, 6, 7}),
              State({6, 7, 0, 1, 2, 3, 4, 5}));
  }
  const State fsim = {1, 2, 3, 4, 5};
  EXPECT_EQ(after("ApplyFsim", on({0, 1}), fsim, {7, 1, 10, 2}), State({7, 21, 43, 10}));
  EXPECT_EQ(after("ApplyFsim", on({1, 0}), fsim, {7, 1, 10, 2}), State({7, 34, 12, 10}));
  EXPECT_EQ(after("ApplyFsim", on({0, 1}, {}, true), fsim, {7, 1, 10, 2}), State({7, 21, 43, 10}));
}

TEST_P(Gate, FollowsTheOrderOfThreeTargets) {
  State increment(64);
  for (size_t j = 0; j < 8; ++j) increment[(j + 1) % 8 * 8 + j] = 1;
  EXPECT_EQ(after("ApplyGate", on({2, 0, 1}), increment, {0, 1, 2, 3, 4, 5, 6, 7}),
            State({7, 4, 5, 6, 0, 1, 2, 3}));
}

TEST_P(Gate, NeitherReadsNorChangesTheOtherAmplitudes) {
  for (const Qubits& targets : {Qubits{0, 1}, Qubits{1, 7}, Qubits{6, 7}}) {
    State before(256, 1);
    for (size_t at = 0; at < 256; ++at) {
      if ((at & 4) == 0 || ((at >> targets[0] | at >> targets[1]) & 1) == 0) before[at] = NAN;
    }
    for (const State& result : {after("ApplyFsim", on(targets, {2}), {0, 1, 1, 0, 1}, before),
                                after("ApplySwap", on(targets, {2}), {}, before)}) {
      TensorCheckErr(Array::of({256}, before), Array::of({256}, result), Tolerance::exact());
    }
  }
}

TEST_P(Gate, TreatsEachStateOfABatch) {
  const Array states = placed<complex64>({3, 2}, {1, 2, 3, 4, 5, 6});
  call("ApplyX", on({0}), {}, states);
  EXPECT_EQ(states.toVector<complex64>(), State({2, 1, 4, 3, 6, 5}));
}

TEST_P(Gate, CanBeConfiguredAgain) {
  const Array state = placed<complex64>({4}, {0, 1, 2, 3});
  const auto x = makeFunction("ApplyX-" + GetParam(), on({0}, {1}));
  x->init(FuncConfig().set("targets", 1));
  EXPECT_REFUSED(x->init(on({0}, {0})), "repeated");
  x->calc({}, argsOf({state}));
  EXPECT_EQ(state.toVector<complex64>(), State({2, 3, 0, 1}));
}

TEST_P(Gate, RefusesAndLeavesTheStateAlone) {
  const Array state = placed<complex64>({4}, {0, 1, 2, 3});
  const std::string name = "ApplyX-" + GetParam();
  EXPECT_REFUSED(call("ApplyX", {}, {}, state), name, "targets is missing");
  EXPECT_REFUSED(call("ApplyX", on({2}), {}, state), name, "qubit 2 is out of range",
                 "has 2 qubits");
  EXPECT_REFUSED(call("ApplyX", on({0}, {64}, true), {}, state), "qubit 64 is out of range");
  EXPECT_REFUSED(call("ApplyX", on({-1}), {}, state), "qubit -1 is out of range");
  EXPECT_REFUSED(call("ApplyX", on({0}, {1, 1}), {}, state), "qubit 1 is repeated",
                 "controls=[1, 1]");
  EXPECT_REFUSED(call("ApplySwap", on({1, 1}), {}, state), "qubit 1 is repeated");
  EXPECT_REFUSED(call("ApplyX", on({0, 1}), {}, state), "1 qubit", "[0, 1]");
  EXPECT_REFUSED(call("ApplyGate", on({0, 1, 2, 3, 4, 5, 6}), {}, state), "1 to 6 qubits");
  EXPECT_REFUSED(call("ApplyX", on({0}), {}, state.slice(0, 0, 3)), "(3)", "power of two");
  EXPECT_REFUSED(call("ApplyX", on({0}), {}, placed<float>({2}, {0, 1})), "state is float32");
  EXPECT_REFUSED(call("ApplyGate", on({0}), {}, state), "1 input (gate)");
  EXPECT_REFUSED(call("ApplyGate", on({0}), {Array(VALUE_TYPE_COMPLEX64, {4, 4})}, state), "(4, 4)",
                 "4 numbers");
  EXPECT_REFUSED(call("ApplyGate", on({0}), {Array(VALUE_TYPE_COMPLEX128, {2, 2})}, state),
                 "complex128");
  EXPECT_REFUSED(call("ApplyGate", on({0}), {state}, state), "overlaps input gate");
  EXPECT_EQ(state.toVector<complex64>(), State({0, 1, 2, 3}));
}

TEST(LargeGpu, GatesReachEveryIndexOf33Qubits) {
  PADDLE_NEEDS_GPU();
  PADDLE_NEEDS_GPU_GIB(65);
  const LargeState state(VALUE_TYPE_COMPLEX64, 33, Place::gpu());
  Random random(testSeed());
  struct Trial {
    std::string type;
    size_t numbers;
    Qubits targets;
    Qubits controls;
  };
  for (const Trial& trial : std::vector<Trial>{{"ApplyGate", 4, {32}, {}},
                                               {"ApplyGate", 4, {0}, {}},
                                               {"ApplyGate", 64, {32, 1, 31}, {}},
                                               {"ApplyTwoQubitGate", 16, {32, 0}, {}},
                                               {"ApplyFsim", 5, {31, 32}, {}},
                                               {"ApplyX", 0, {31}, {32}},
                                               {"ApplyY", 0, {32}, {0}},
                                               {"ApplyZ", 0, {5}, {}},
                                               {"ApplyZPow", 1, {32}, {31}},
                                               {"ApplySwap", 0, {32, 3}, {}}}) {
    SCOPED_TRACE(trial.type + " " + on(trial.targets, trial.controls).toString());
    std::vector<AnyArray> numbers;
    if (trial.numbers > 0)
      numbers.emplace_back(random.array(VALUE_TYPE_COMPLEX64, {trial.numbers}));
    state.reset();
    makeFunction(trial.type + "-GPU", on(trial.targets, trial.controls))
        ->calc(argsOf(numbers), argsOf({state.array()}));
    const LargeState::Samples samples =
        state.sampleGate(trial.type, numbers, trial.targets, trial.controls);
    TensorCheckErr(samples.expected, samples.actual);
  }
}

}  // namespace
}  // namespace paddle
