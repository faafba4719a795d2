#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "paddle/function/circuit/writer/AerNoise.h"
#include "paddle/function/circuit/writer/ProgramBuilder.h"
#include "paddle/math/base/Fail.h"
#include "paddle_like/python/Module.h"
#include "paddle_like/simulator/Simulator.h"

namespace paddle::python {
namespace {

using Qubits = ProgramBuilder::Qubits;
using Numbers = nb::ndarray<const complex128, nb::c_contig, nb::device::cpu>;

std::vector<complex128> copyOf(const Numbers& numbers) {
  return {numbers.data(), numbers.data() + numbers.size()};
}

Angle angleOf(nb::handle value) {
  return nb::isinstance<Angle>(value) ? nb::cast<Angle>(value) : nb::cast<double>(value);
}

const StandardGate& gateNamed(std::string_view name) {
  const StandardGate* gate = findStandardGate(name);
  if (gate == nullptr) fail("unknown gate {:?}", name);
  return *gate;
}

void add(ProgramBuilder& builder, std::string_view name, const Qubits& qubits,
         const nb::args& angles) {
  std::vector<Angle> values;
  for (const nb::handle angle : angles) values.push_back(angleOf(angle));
  builder.add(gateNamed(name), qubits, values);
}

// Null if the key is absent.
nb::handle lookUp(const nb::dict& table, nb::handle key) {
  PyObject* value = PyDict_GetItemWithError(table.ptr(), key.ptr());
  if (value == nullptr && PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

// Adds Qiskit's instructions for as long as they are standard gates that `names` has, with plain
// numbers for angles. Returns the first other one, or None at the end. `places` has our numbers
// for the qubits: a dictionary by qubit, or a list by a qubit's index in its register.
nb::object addQiskitGates(ProgramBuilder& builder, nb::handle instructions, const nb::dict& names,
                          nb::handle places) {
  const auto interned = [](const char* text) {
    return nb::steal(PyUnicode_InternFromString(text));
  };
  const nb::object isStandard = interned("is_standard_gate");
  const nb::object name = interned("name");
  const nb::object params = interned("params");
  const nb::object qubitsName = interned("qubits");
  const nb::object index = interned("_index");
  const Qubits byIndex = nb::isinstance<nb::list>(places) ? nb::cast<Qubits>(places) : Qubits();
  Qubits qubits;
  std::vector<Angle> angles;
  for (const nb::handle instruction : instructions) {
    const nb::handle ours = lookUp(names, nb::getattr(instruction, name));
    if (!ours.is_valid() || !nb::cast<bool>(instruction.attr(isStandard)()))
      return nb::borrow(instruction);
    const StandardGate& gate = gateNamed(nb::cast<std::string_view>(ours));
    angles.clear();
    if (gate.angles > 0) {
      for (const nb::handle angle : nb::getattr(instruction, params)) {
        if (!PyFloat_Check(angle.ptr())) return nb::borrow(instruction);
        angles.emplace_back(PyFloat_AsDouble(angle.ptr()));
      }
    }
    qubits.clear();
    const auto listed = nb::cast<nb::tuple>(nb::getattr(instruction, qubitsName));
    for (const nb::handle qubit : listed) {
      qubits.push_back(byIndex.empty() ? nb::cast<size_t>(places[qubit])
                                       : byIndex.at(nb::cast<size_t>(nb::getattr(qubit, index))));
    }
    builder.add(gate, qubits, angles);
  }
  return nb::none();
}

void addEvolution(ProgramBuilder& builder,
                  const std::vector<std::tuple<double, uint64_t, uint64_t>>& terms,
                  const Qubits& qubits, nb::handle time) {
  std::vector<PauliTerm> hamiltonian;
  hamiltonian.reserve(terms.size());
  for (const auto& [weight, flips, signs] : terms) hamiltonian.push_back({weight, flips, signs});
  builder.addEvolution(std::move(hamiltonian), qubits, angleOf(time));
}

using FormulaOps = std::vector<std::tuple<FormulaOp::Kind, uint32_t, uint64_t>>;

Formula formulaOf(const FormulaOps& given) {
  std::vector<FormulaOp> ops;
  ops.reserve(given.size());
  for (const auto& [kind, size, value] : given) ops.push_back({kind, size, value});
  return Formula::fromOps(ops);
}

void addKraus(ProgramBuilder& builder, const Numbers& operators, const Qubits& qubits) {
  std::vector<Channel::Matrix> matrices;
  const size_t each = operators.size() / std::max<size_t>(operators.shape(0), 1);
  for (size_t at = 0; at < operators.size(); at += each)
    matrices.emplace_back(operators.data() + at, operators.data() + at + each);
  builder.addChannel(Channel(std::move(matrices)), qubits);
}

// Without a run, the program keeps all its gates.
Program finish(ProgramBuilder& builder, size_t lowest, const SimulatorOptions* run) {
  Reading reading{nullptr, lowest, true};
  if (run != nullptr) {
    reading = Simulator(*run).reading();
    reading.lowest = lowest;
  }
  return std::move(builder).finish(reading);
}

void bindAngle(nb::module_& module) {
  using Op = AngleOp;
  nb::class_<Angle> angle(module, "Angle");
  const auto binary = [&](const std::string& name, Op::Kind kind) {
    angle.def(("__" + name + "__").c_str(),
              [kind](const Angle& x, nb::handle y) { return Angle::apply(kind, x, angleOf(y)); });
    angle.def(("__r" + name + "__").c_str(),
              [kind](const Angle& y, double x) { return Angle::apply(kind, x, y); });
  };
  binary("add", Op::kAdd);
  binary("sub", Op::kSubtract);
  binary("mul", Op::kMultiply);
  binary("truediv", Op::kDivide);
  binary("pow", Op::kPower);
  const std::pair<const char*, Op::Kind> unary[] = {
      {"__neg__", Op::kNegate}, {"sin", Op::kSin},     {"cos", Op::kCos},     {"tan", Op::kTan},
      {"arcsin", Op::kAsin},    {"arccos", Op::kAcos}, {"arctan", Op::kAtan}, {"exp", Op::kExp},
      {"log", Op::kLog},        {"abs", Op::kAbs},     {"sign", Op::kSign}};
  for (const auto& entry : unary)
    angle.def(entry.first, [kind = entry.second](const Angle& x) { return Angle::apply(kind, x); });
}

void bindFormulaOps(nb::module_& module) {
  using Op = FormulaOp;
  nb::enum_<Op::Kind> kinds(module, "Op");
  const std::pair<const char*, Op::Kind> named[] = {{"NUMBER", Op::kNumber},
                                                    {"BITS", Op::kBits},
                                                    {"LOGIC_NOT", Op::kNot},
                                                    {"BIT_NOT", Op::kInvert},
                                                    {"RESIZE", Op::kResize},
                                                    {"TO_REAL", Op::kToReal},
                                                    {"TO_INTEGER", Op::kToInteger},
                                                    {"JOIN", Op::kJoin},
                                                    {"LOGIC_OR", Op::kOr},
                                                    {"LOGIC_AND", Op::kAnd},
                                                    {"BIT_OR", Op::kBitOr},
                                                    {"BIT_XOR", Op::kBitXor},
                                                    {"BIT_AND", Op::kBitAnd},
                                                    {"EQUAL", Op::kEqual},
                                                    {"LESS", Op::kLess},
                                                    {"SHIFT_LEFT", Op::kShiftLeft},
                                                    {"SHIFT_RIGHT", Op::kShiftRight},
                                                    {"ADD", Op::kAdd},
                                                    {"SUB", Op::kSubtract},
                                                    {"MUL", Op::kMultiply},
                                                    {"DIV", Op::kDivide},
                                                    {"REAL", Op::kRealOperation},
                                                    {"REAL_LESS", Op::kRealLess},
                                                    {"REAL_EQUAL", Op::kRealEqual}};
  for (const auto& [name, kind] : named) kinds.value(name, kind);
  nb::dict real;
  real["ADD"] = static_cast<int>(AngleOp::kAdd);
  real["SUB"] = static_cast<int>(AngleOp::kSubtract);
  real["MUL"] = static_cast<int>(AngleOp::kMultiply);
  real["DIV"] = static_cast<int>(AngleOp::kDivide);
  module.attr("REAL_OPERATIONS") = real;
}

}  // namespace

void bindBuilder(nb::module_& module) {
  bindAngle(module);
  bindFormulaOps(module);
  nb::class_<ProgramBuilder>(module, "Builder")
      .def(
          "__init__",
          [](ProgramBuilder* builder, size_t qubits, const SimulatorOptions* run) {
            new (builder) ProgramBuilder(qubits, run != nullptr ? run->noise : nullptr);
          },
          nb::arg(), nb::arg().none())
      .def("add_parameter", &ProgramBuilder::addParameter)
      .def("add_register", &ProgramBuilder::addRegister)
      .def("set_controls", &ProgramBuilder::setControls)
      .def("add", add)
      .def("add_qiskit_gates", addQiskitGates, nb::call_guard<CallScope>())
      .def("add_matrix", [](ProgramBuilder& builder, const Numbers& matrix,
                            const Qubits& qubits) { builder.addMatrix(copyOf(matrix), qubits); })
      .def("add_pauli_rotation",
           [](ProgramBuilder& builder, const std::string& letters, const Qubits& qubits,
              nb::handle angle) { builder.addPauliRotation(letters, qubits, angleOf(angle)); })
      .def("add_evolution", addEvolution)
      .def("mark", &ProgramBuilder::mark)
      .def("raise_from", &ProgramBuilder::raiseFrom)
      .def("start_with",
           [](ProgramBuilder& builder, const Numbers& amplitudes, const Qubits& qubits) {
             return builder.startWith(copyOf(amplitudes), qubits);
           })
      .def("has_model", [](const ProgramBuilder& builder) { return builder.noise() != nullptr; })
      .def("has_errors_for",
           [](const ProgramBuilder& builder, const std::string& name) {
             return builder.noise() != nullptr && builder.noise()->names(name);
           })
      .def("add_errors", &ProgramBuilder::addErrors)
      .def("add_kraus", addKraus)
      .def("add_aer_error",
           [](ProgramBuilder& builder, const std::string& json, const Qubits& qubits) {
             builder.addChannel(channelFromAer(json, static_cast<int>(qubits.size())), qubits);
           })
      .def("add_relaxation",
           [](ProgramBuilder& builder, size_t qubit, double t1, double t2, double time,
              double excited) {
             builder.addChannel(Channel::thermalRelaxation(t1, t2, time, excited), {qubit});
           })
      .def("delay", &ProgramBuilder::delay)
      .def(
          "misread",
          [](ProgramBuilder& builder, std::vector<size_t> bits, std::vector<double> probabilities) {
            builder.misread({std::move(bits), std::move(probabilities)});
          })
      .def("add_variable", &ProgramBuilder::addVariable)
      .def("assign",
           [](ProgramBuilder& builder, size_t first, size_t span, const FormulaOps& offset,
              const FormulaOps& value) {
             builder.assign({first, span, formulaOf(offset), formulaOf(value)});
           })
      .def("measure", &ProgramBuilder::measure)
      .def("reset", &ProgramBuilder::reset)
      .def("jump", &ProgramBuilder::jump)
      .def("jump_unless",
           [](ProgramBuilder& builder, const FormulaOps& condition) {
             return builder.jumpUnless(formulaOf(condition));
           })
      .def("land", &ProgramBuilder::land)
      .def("start_loop", &ProgramBuilder::startLoop)
      .def("end_loop", &ProgramBuilder::endLoop)
      .def("require",
           [](ProgramBuilder& builder, const FormulaOps& condition, std::string message) {
             builder.require(formulaOf(condition), std::move(message));
           })
      .def("finish", finish, nb::arg(), nb::arg().none() = nb::none())
      .def("copy", [](const ProgramBuilder& builder) { return builder; });
}

}  // namespace paddle::python
