#include "paddle/function/circuit/qasm/Symbols.h"

#include <unordered_set>

#include "paddle/function/Suggest.h"
#include "paddle/math/LockFree.h"

namespace paddle::qasm {
namespace {

using Words = std::unordered_set<std::string_view>;

// Whether a file that includes the standard gates cannot define this name.
bool isReserved(const StandardGate* gate, int version) {
  if (gate == nullptr || !gate->inPaper) return false;
  const std::string_view name = gate->name;
  return version != 3 || (name != "cu1" && name != "cu3");
}

bool isKeyword(std::string_view word, int version) {
  const Words& both = lasting([] {
    return Words{"OPENQASM", "include", "qreg",    "creg", "gate", "opaque",
                 "measure",  "reset",   "barrier", "if",   "U"};
  });
  const Words& in3 =
      lasting([] { return Words{"qubit", "bit", "input", "else", "delay", "true", "false"}; });
  return both.count(word) > 0 || (version == 3 && (in3.count(word) > 0 || isUnsupportedWord(word)));
}

}  // namespace

bool isUnsupportedWord(std::string_view word) {
  const Words& words = lasting([] {
    return Words{"while",   "for",    "switch", "break",   "continue", "end",
                 "def",     "return", "extern", "ctrl",    "negctrl",  "inv",
                 "pow",     "let",    "const",  "output",  "int",      "uint",
                 "float",   "angle",  "bool",   "complex", "array",    "duration",
                 "stretch", "box",    "cal",    "defcal",  "pragma",   "defcalgrammar"};
  });
  return words.count(word) > 0;
}

void Symbols::includeLibrary(const Token& at) {
  if (hasLibrary_) at.refuse("the standard gates are included twice");
  for (const std::string& name : standardGateNames()) {
    if (isReserved(findStandardGate(name), version_) && isDeclared(name)) {
      at.refuse("this defines the gate " + name + ", but that name is taken");
    }
  }
  hasLibrary_ = true;
}

void Symbols::checkSpelling(const Token& name) const {
  if (isKeyword(name.text, version_) || isMathWord(name.text, version_)) {
    name.refuse(name.shown() + " is a reserved word");
  }
  if (version_ != 3 && (name.text[0] < 'a' || name.text[0] > 'z')) {
    name.refuse("a name must start with a lower-case letter, and " + name.shown() + " does not");
  }
}

bool Symbols::isDeclared(std::string_view name) const {
  return registers_.count(name) + parameters_.count(name) + ownGates_.count(name) > 0;
}

void Symbols::checkFree(const Token& name) const {
  checkSpelling(name);
  if (hasLibrary_ && isReserved(findStandardGate(name.text), version_)) {
    name.refuse(name.shown() + " is already a standard gate");
  }
  if (isDeclared(name.text)) name.refuse(name.shown() + " is already defined");
}

void Symbols::addRegister(const Token& name, Range range) {
  checkFree(name);
  registers_[name.text] = range;
}

void Symbols::addParameter(const Token& name) {
  checkFree(name);
  parameters_.emplace(name.text, static_cast<int>(parameters_.size()));
}

void Symbols::addGate(const Token& name, GateDefinition gate) {
  checkFree(name);
  // An opaque line only announces a gate that the simulator is expected to know.
  const StandardGate* standard = findStandardGate(name.text);
  if (gate.opaque && standard != nullptr && standard->angles == gate.angles &&
      standard->qubits() == gate.qubits) {
    gate.standard = standard;
  }
  ownGates_.emplace(name.text, std::move(gate));
}

const Range* Symbols::findRegister(std::string_view name) const {
  const auto found = registers_.find(name);
  return found == registers_.end() ? nullptr : &found->second;
}

const GateDefinition& Symbols::gate(const Token& name) {
  if (const auto own = ownGates_.find(name.text); own != ownGates_.end()) return own->second;
  const StandardGate* standard = findStandardGate(name.text);
  if (standard == nullptr) {
    if (isDeclared(name.text)) name.refuse(name.shown() + " is not a gate");
    std::vector<std::string> known = standardGateNames();
    for (const auto& entry : ownGates_) known.emplace_back(entry.first);
    name.refuse("the gate " + name.shown() + " is not defined" +
                suggest(std::string(name.text), known));
  }
  if (!hasLibrary_ && standard->inPaper && name.text != "U" && name.text != "CX") {
    name.refuse("the gate " + name.shown() + " is not defined; it needs include \"" +
                (version_ == 3 ? "stdgates" : "qelib1") + ".inc\";");
  }
  const GateDefinition definition{standard->name, standard->angles, standard->qubits(), standard};
  return standardGates_.try_emplace(standard->name, definition).first->second;
}

}  // namespace paddle::qasm
