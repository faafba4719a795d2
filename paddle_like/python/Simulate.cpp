// The simulator.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <numeric>

#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/math/io/File.h"
#include "paddle_like/python/Module.h"
#include "paddle_like/simulator/Simulator.h"

namespace paddle::python {
namespace {

SimulatorOptions makeOptions(int device, bool single, std::optional<size_t> shots,
                             std::optional<uint64_t> seed, std::map<std::string, double> parameters,
                             size_t top, std::string observables, bool keepState,
                             const nb::bytes& stateFile, const NoiseModel* noise, int method,
                             bool memory) {
  return {static_cast<DeviceType>(device),
          single ? VALUE_TYPE_COMPLEX64 : VALUE_TYPE_COMPLEX128,
          shots,
          seed,
          std::move(parameters),
          top,
          std::move(observables),
          keepState,
          SignalListener(),
          std::string(stateFile.c_str(), stateFile.size()),
          nullptr,
          false,
          noise != nullptr ? std::make_shared<NoiseModel>(*noise) : nullptr,
          static_cast<SimulationMethod>(method),
          memory};
}

// A circuit that is only planned needs no room.
QubitCheck roomCheck(const SimulatorOptions* run, bool plansOnly) {
  if (run == nullptr || plansOnly) return {};
  return [run](int qubits) { Simulator(*run).checkRoom(qubits); };
}

Reading readingOf(const SimulatorOptions* run) {
  return run != nullptr ? Simulator(*run).reading() : Reading();
}

std::vector<size_t> keptQubits(const Program& program) {
  if (program.labels) return program.labels->kept;
  std::vector<size_t> all(program.qubits);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// The result's fields by name.
nb::dict simulate(const Program& program, const SimulatorOptions& options) {
  SimulationResult result;
  {
    const WithoutGil released;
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
  fields["method"] = result.method;
  fields["errors"] = result.errors;
  fields["memory"] = result.memory;
  fields["state"] = options.keepState ? exportArray(result.state) : nb::none();
  return fields;
}

}  // namespace

void bindSimulator(nb::module_& module) {
  nb::class_<Program>(module, "Program")
      .def("require_circuit", [](const Program& program) { program.asCircuit(); })
      .def_prop_ro("qubits",
                   [](const Program& program) {
                     return program.labels ? program.labels->declared : program.qubits;
                   })
      .def_prop_ro("parameters", [](const Program& program) { return program.parameters; })
      .def_prop_ro("kept", keptQubits);
  const nb::class_<SimulatorOptions> options(module, "Options");
  nb::class_<NoiseModel>(module, "NoiseModel")
      .def("on_qubits", &NoiseModel::onQubits)
      .def_static("from_json", &NoiseModel::fromJson)
      .def_static("read", [](const nb::bytes& path) {
        return NoiseModel::read({path.c_str(), path.size()});
      });
  module.def(
      "parse",
      [](std::string text, const SimulatorOptions* run, bool plansOnly) {
        return parseQasm(std::move(text), "<text>", roomCheck(run, plansOnly), readingOf(run));
      },
      nb::arg(), nb::arg().none(), nb::arg(), nb::call_guard<WithoutGil>());
  module.def(
      "read",
      [](const nb::bytes& path, const SimulatorOptions* run, bool plansOnly) {
        const std::string name(path.c_str(), path.size());
        const WithoutGil released;
        return readQasm(name, roomCheck(run, plansOnly), readingOf(run));
      },
      nb::arg(), nb::arg().none(), nb::arg());
  module.def("options", makeOptions, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg());
  module.def("write_file", [](const nb::bytes& path, const std::string& text) {
    OutputFile file({path.c_str(), path.size()});
    file.stream() << text;
    file.commit();
  });
  module.def("simulate", simulate);
  module.def(
      "describe_plan",
      [](const Program& circuit, const SimulatorOptions& settings, int ranks) {
        return Simulator(settings).describePlan(circuit, ranks);
      },
      nb::call_guard<WithoutGil>());
}

}  // namespace paddle::python
