// The circuits that the benchmark times, and whose plans the tests pin.
#pragma once

#include <fmt/format.h>

#include <cmath>

#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/math/Random.h"
#include "paddle/testing/CaseFiles.h"

namespace paddle::bench_circuits {

inline void addU3(Circuit& circuit, int qubit, Random& random) {
  circuit.add(
      "u3", {qubit},
      {random.uniform(0, 2 * M_PI), random.uniform(0, 2 * M_PI), random.uniform(0, 2 * M_PI)});
}

inline Circuit qft(int n, Random& random) {
  Circuit circuit(n);
  for (int q = 0; q < n; ++q) circuit.add("ry", {q}, {random.uniform(0, M_PI)});
  for (int q = n - 1; q >= 0; --q) {
    circuit.add("h", {q});
    for (int c = q - 1; c >= 0; --c) circuit.add("cu1", {c, q}, {std::ldexp(M_PI, c - q)});
  }
  for (int q = 0; q < n / 2; ++q) circuit.add("swap", {q, n - 1 - q});
  return circuit;
}

template <class NextAngle>
Circuit variationalWith(int n, const NextAngle& next) {
  Circuit circuit(n);
  for (int layer = 0; layer < 10; ++layer) {
    for (int q = 0; q < n; ++q) circuit.add("ry", {q}, {next(circuit)});
    for (int q = layer % 2; q < n - 1 + layer % 2; q += 2) circuit.add("cz", {q, (q + 1) % n});
  }
  return circuit;
}

inline Circuit variational(int n, Random& random) {
  return variationalWith(n, [&](Circuit&) { return Angle(random.uniform(0, 2 * M_PI)); });
}

inline Circuit qaoa(int n, Random& random) {
  Circuit circuit(n);
  const std::vector<int> order = random.permutation(n);
  for (int q = 0; q < n; ++q) circuit.add("h", {q});
  for (int round = 0; round < 4; ++round) {
    const double gamma = random.uniform(0, M_PI);
    const double beta = random.uniform(0, M_PI);
    for (int q = 0; q < n; ++q) circuit.add("rzz", {q, (q + 1) % n}, {gamma});
    for (int i = 0; i + 1 < n; i += 2) circuit.add("rzz", {order[i], order[i + 1]}, {gamma});
    for (int q = 0; q < n; ++q) circuit.add("rx", {q}, {beta});
  }
  return circuit;
}

inline Circuit grid(int n, Random& random) {
  Circuit circuit(n);
  for (int cycle = 0; cycle < 20; ++cycle) {
    for (int q = 0; q < n; ++q) addU3(circuit, q, random);
    const bool vertical = cycle % 2 == 1;
    for (int q = 0; q < n; ++q) {
      const int other = q + (vertical ? 5 : 1);
      const bool inTurn = (vertical ? q / 5 : q % 5) % 2 == cycle / 2 % 2;
      if (inTurn && other < n && (vertical || q % 5 < 4)) circuit.add("cz", {q, other});
    }
  }
  return circuit;
}

inline Circuit volume(int n, Random& random) {
  Circuit circuit(n);
  for (int layer = 0; layer < n; ++layer) {
    const std::vector<int> order = random.permutation(n);
    for (int i = 0; i + 1 < n; i += 2) {
      for (int round = 0; round < 4; ++round) {
        addU3(circuit, order[i], random);
        addU3(circuit, order[i + 1], random);
        if (round < 3) circuit.add("cx", {order[i], order[i + 1]});
      }
    }
  }
  return circuit;
}

constexpr std::array<const char*, 9> kFamilies = {"qft", "variational", "qaoa",  "grid",   "volume",
                                                  "su2", "routed",      "uccsd", "toffoli"};

/// The last four families are the files in function/circuit/cases/, which have 24 or 30 qubits.
inline Circuit circuitOf(const std::string& family, int n) {
  constexpr std::array kMakers = {qft, variational, qaoa, grid, volume};
  Random random(1);
  for (size_t i = 0; i < kMakers.size(); ++i) {
    if (family == kFamilies[i]) return kMakers[i](n, random);
  }
  return parseQasm(caseFile(family + "_" + std::to_string(n)), family).asCircuit();
}

/// Layers of RY and RZ, each with a parameter of its own, and a chain of CX.
inline Circuit trainable(int qubits, int layers) {
  Circuit circuit(qubits);
  const auto next = [&] {
    return circuit.addParameter(fmt::format("p{}", circuit.parameters().size()));
  };
  for (int layer = 0; layer < layers; ++layer) {
    for (int q = 0; q < qubits; ++q) {
      for (const char* gate : {"ry", "rz"}) circuit.add(gate, {q}, {next()});
    }
    for (int q = 0; q + 1 < qubits; ++q) circuit.add("cx", {q, q + 1});
  }
  return circuit;
}

inline std::string isingRing(int qubits) {
  std::string sum;
  for (int q = 0; q < qubits; ++q)
    sum += fmt::format(" + Z{} Z{} + 0.5 X{}", q, (q + 1) % qubits, q);
  return sum;
}

}  // namespace paddle::bench_circuits
