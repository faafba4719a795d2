// A circuit with parameters, planned once and then evaluated and differentiated many times.
#pragma once

#include <memory>
#include <optional>

#include "paddle/function/circuit/Program.h"
#include "paddle/function/measure/ObservableList.h"

namespace paddle {

/// Where and how exactly a CompiledCircuit computes.
struct CompileOptions {
  /// Unspecified follows an argument that is on a GPU. Otherwise it takes a GPU if there is one,
  /// the states fit, and the call is large enough to gain.
  DeviceType device = DEVICE_TYPE_UNSPECIFIED;
  /// The type of the amplitudes: complex64 or complex128.
  ValueType precision = VALUE_TYPE_COMPLEX128;
};

/// What a circuit is evaluated at. The leading dimensions `...` are a batch, and broadcast.
struct CircuitInputs {
  /// The parameters' values (..., P), in float64 or float32. A circuit without any needs none.
  std::optional<Array> theta;
  /// The states (..., 2^n) to start from, in place of all zeros.
  std::optional<Array> initial;

  /// Either or both of them.
  ///@{
  CircuitInputs() = default;
  CircuitInputs(std::optional<Array> values, std::optional<Array> states = {})
      : theta(std::move(values)), initial(std::move(states)) {}
  CircuitInputs(Array values) : theta(std::move(values)) {}
  ///@}
  /// One set of parameters, as in `circuit.expectation({0.1, 0.2})`.
  ///@{
  CircuitInputs(const std::vector<double>& values) : theta(Array::of({values.size()}, values)) {}
  CircuitInputs(std::initializer_list<double> values) : CircuitInputs(std::vector(values)) {}
  ///@}
};

/// Expectation values and their derivatives.
struct ValuesAndGradients {
  Array values;     ///< (..., O).
  Array gradients;  ///< (..., O, P).
};

/// The gradient of one real function of a circuit's results.
struct InputGradients {
  /// By the parameters: (..., P).
  Array theta;
  /// By the initial states (..., 2^n), as the real parts' derivatives plus i times the imaginary.
  std::optional<Array> initial;
};

/// A circuit of n qubits and P parameters, with O observables. Final measurements are left out.
///
/// Results are new arrays in the place of `theta`, or else of `initial`, or else on the host. With
/// `into`, they go to those arrays, which may be anywhere and of either width. A call whose arrays
/// are all on a GPU waits for a check that `theta` is finite, and the rest is asynchronous on the
/// current stream. A CUDA graph cannot wait, so there a value that is not finite gives NaN.
///
/// One object takes one call at a time. A copy has plans and memory of its own.
class CompiledCircuit {
 public:
  /// Throws if the state depends on a measurement, or the observables do not fit the circuit.
  ///@{
  explicit CompiledCircuit(const Program& program, const ObservableList& observables = {},
                           const CompileOptions& options = {});
  explicit CompiledCircuit(const Circuit& circuit, const ObservableList& observables = {},
                           const CompileOptions& options = {})
      : CompiledCircuit(Program(circuit), observables, options) {}
  ///@}

  /// The parameters' names, in the order of `theta`.
  const std::vector<std::string>& parameters() const { return circuit_.parameters(); }
  /// The number of qubits in a state.
  int qubits() const { return circuit_.qubits(); }

  /// The final states (..., 2^n).
  Array state(const CircuitInputs& inputs = {}, const std::optional<Array>& into = {});
  /// The observables' expectation values (..., O), in float64.
  Array expectation(const CircuitInputs& inputs = {}, const std::optional<Array>& into = {});
  /// Those values, and the derivative of each by each parameter.
  ValuesAndGradients valueAndGradient(const CircuitInputs& inputs = {},
                                      const std::optional<ValuesAndGradients>& into = {});
  /// The gradient of a real function, given its gradient `cotangent` by the results: real (..., O)
  /// for the expectation values, or complex (..., 2^n) for the final states. It takes one sweep.
  InputGradients backward(const CircuitInputs& inputs, const Array& cotangent,
                          const std::optional<InputGradients>& into = {});
  /// Draws (..., shots) basis states in int64, with qubit k as bit k. Up to 31 qubits, `into` may
  /// be int32.
  Array sample(const CircuitInputs& inputs, size_t shots, std::optional<uint64_t> seed = {},
               const std::optional<Array>& into = {});
  /// The circuit's matrices (..., 2^n, 2^n). It takes no `initial`.
  Array unitary(const CircuitInputs& inputs = {}, const std::optional<Array>& into = {});

 private:
  class Call;
  struct Functions;
  /// Is empty again in a copy.
  struct Cache {
    Cache() = default;
    Cache(const Cache& /*other*/) {}
    Cache& operator=(Cache other) {
      functions.swap(other.functions);
      return *this;
    }
    std::shared_ptr<Functions> functions;
  };

  Circuit circuit_;
  ObservableList observables_;
  CompileOptions options_;
  std::optional<Array> start_;
  /// Whether the program resets a qubit or gives it a state, and so fixes where it starts.
  bool fixesStart_;
  /// Whether it leaves idle qubits out, so that it has expectation values but no state to show.
  bool lacksIdleQubits_;
  /// The angles that some finite parameters leave undefined.
  std::vector<Angle> partialAngles_;
  Cache cache_;
};

}  // namespace paddle
