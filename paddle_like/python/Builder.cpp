#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "paddle/function/circuit/ProgramBuilder.h"
#include "paddle/math/Fail.h"
#include "paddle_like/python/Module.h"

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

using ConditionOp = std::tuple<Condition::Op::Kind, size_t, size_t, std::vector<bool>>;

size_t jumpUnless(ProgramBuilder& builder, const std::vector<ConditionOp>& ops) {
  Condition condition;
  for (const auto& [kind, first, size, number] : ops)
    condition.ops.push_back({kind, first, size, number});
  return builder.jumpUnless(std::move(condition));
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

void bindConditionOps(nb::module_& module) {
  using Op = Condition::Op;
  nb::enum_<Op::Kind>(module, "Op")
      .value("BITS", Op::kBits)
      .value("NUMBER", Op::kNumber)
      .value("LOGIC_NOT", Op::kNot)
      .value("BIT_NOT", Op::kInvert)
      .value("RESIZE", Op::kResize)
      .value("LOGIC_OR", Op::kOr)
      .value("LOGIC_AND", Op::kAnd)
      .value("BIT_OR", Op::kBitOr)
      .value("BIT_XOR", Op::kBitXor)
      .value("BIT_AND", Op::kBitAnd)
      .value("EQUAL", Op::kEqual)
      .value("NOT_EQUAL", Op::kUnequal)
      .value("LESS", Op::kLess)
      .value("LESS_EQUAL", Op::kAtMost)
      .value("GREATER", Op::kGreater)
      .value("GREATER_EQUAL", Op::kAtLeast)
      .value("SHIFT_LEFT", Op::kShiftLeft)
      .value("SHIFT_RIGHT", Op::kShiftRight)
      .value("ADD", Op::kAdd)
      .value("SUB", Op::kSubtract);
}

}  // namespace

void bindBuilder(nb::module_& module) {
  bindAngle(module);
  bindConditionOps(module);
  nb::class_<ProgramBuilder>(module, "Builder")
      .def(nb::init<size_t>())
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
      .def("measure", &ProgramBuilder::measure)
      .def("reset", &ProgramBuilder::reset)
      .def("jump", &ProgramBuilder::jump)
      .def("jump_unless", jumpUnless)
      .def("land", &ProgramBuilder::land)
      .def("finish",
           [](ProgramBuilder& builder, size_t kept) { return std::move(builder).finish(kept); })
      .def("copy", [](const ProgramBuilder& builder) { return builder; });
}

}  // namespace paddle::python
