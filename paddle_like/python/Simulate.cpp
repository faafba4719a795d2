// The simulator.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "paddle/math/Fail.h"
#include "paddle_like/Simulator.h"
#include "paddle_like/python/Module.h"

namespace paddle::python {
namespace {

SimulatorOptions makeOptions(int device, bool single, std::optional<size_t> shots,
                             std::optional<uint64_t> seed, std::map<std::string, double> parameters,
                             size_t top, std::string observables, bool keepState,
                             const nb::bytes& stateFile) {
  return {static_cast<DeviceType>(device),
          single ? VALUE_TYPE_COMPLEX64 : VALUE_TYPE_COMPLEX128,
          shots,
          seed,
          std::move(parameters),
          top,
          std::move(observables),
          keepState,
          SignalListener(),
          std::string(stateFile.c_str(), stateFile.size())};
}

// A circuit that is only planned has no `run`, and needs no room.
QubitCheck roomCheck(const SimulatorOptions* run) {
  if (run == nullptr) return {};
  return [run](int qubits) { Simulator(*run).checkRoom(qubits); };
}

using MatrixGate = std::tuple<std::vector<complex128>, std::vector<int>, std::vector<int>>;

// Gates as (matrix, targets, controls), and then each register's measured qubits.
Program programOf(int qubits, const std::vector<MatrixGate>& gates,
                  const std::vector<std::vector<int>>& registers) {
  Circuit circuit(qubits);
  for (const auto& [matrix, targets, controls] : gates)
    circuit.addMatrix(matrix, targets, controls);
  Program program(circuit);
  for (const std::vector<int>& measured : registers) {
    program.registers.push_back({"", program.clbits, measured.size()});
    for (const int qubit : measured) {
      if (qubit < 0 || qubit >= qubits)
        fail("qubit {} is measured, but the circuit has {}", qubit, qubits);
      program.finalMeasurements.push_back({Instruction::kMeasure, program.clbits++, qubit});
    }
  }
  return program;
}

// The result's fields by name.
nb::dict simulate(const Program& program, const SimulatorOptions& options) {
  SimulationResult result;
  {
    const nb::gil_scoped_release release;
    result = Simulator(options).run(program);
    if (options.keepState) result.state = result.state.hostContiguous();
  }
  nb::dict fields;
  fields["qubits"] = result.qubits;
  fields["clbits"] = result.clbits;
  fields["device"] = result.place.isGpu() ? "gpu" : "cpu";
  fields["seed"] = result.seed;
  fields["seconds"] = result.seconds;
  fields["counts"] = result.counts;
  fields["top"] = result.top;
  fields["expectations"] = result.expectations;
  fields["state"] = options.keepState ? exportArray(result.state) : nb::none();
  return fields;
}

}  // namespace

void bindSimulator(nb::module_& module) {
  using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
  const nb::class_<Program> program(module, "Program");
  const nb::class_<SimulatorOptions> options(module, "Options");
  module.def(
      "parse",
      [](std::string text, const SimulatorOptions* run) {
        return parseQasm(std::move(text), "<text>", roomCheck(run));
      },
      nb::arg(), nb::arg().none(), WithoutGil());
  module.def(
      "read",
      [](const nb::bytes& path, const SimulatorOptions* run) {
        const std::string name(path.c_str(), path.size());
        const nb::gil_scoped_release release;
        return readQasm(name, roomCheck(run));
      },
      nb::arg(), nb::arg().none());
  module.def("options", makeOptions, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
  module.def("program_of", programOf);
  module.def("simulate", simulate);
  module.def(
      "describe_plan",
      [](const Program& circuit, const SimulatorOptions& settings, int ranks) {
        return Simulator(settings).describePlan(circuit, ranks);
      },
      WithoutGil());
}

}  // namespace paddle::python
