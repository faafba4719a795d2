#include "paddle/function/circuit/qasm/Gates.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "paddle/function/Suggest.h"

namespace paddle::qasm {
namespace {

// Amazon Braket's gates that are not standard. Its files include nothing.
constexpr const char* kBraket = R"(
gate i a { }
gate si a { sdg a; }
gate ti a { tdg a; }
gate v a { sx a; }
gate vi a { sxdg a; }
gate cv a, b { csx a, b; }
gate cnot a, b { cx a, b; }
gate ccnot a, b, c { ccx a, b, c; }
gate phaseshift(t) a { p(t) a; }
gate cphaseshift(t) a, b { cp(t) a, b; }
gate cphaseshift00(t) a, b { negctrl(2) @ gphase(t) a, b; }
gate cphaseshift01(t) a, b { negctrl @ p(t) a, b; }
gate cphaseshift10(t) a, b { negctrl @ p(t) b, a; }
gate pswap(t) a, b { swap a, b; gphase(t / 2); rzz(t) a, b; }
gate xy(t) a, b { xx_plus_yy(-t, 0) a, b; }
gate xx(t) a, b { rxx(t) a, b; }
gate yy(t) a, b { ryy(t) a, b; }
gate zz(t) a, b { rzz(t) a, b; }
gate prx(t, f) a { r(t, f) a; }
gate gpi(f) a { gphase(pi / 2); r(pi, f) a; }
gate gpi2(f) a { r(pi / 2, f) a; }
gate ms(f, g, t) a, b { p(-f) a; p(-g) b; rxx(t) a, b; p(f) a; p(g) b; }
)";

// What Quantinuum's hqslib1.inc has beside the standard gates.
constexpr const char* kQuantinuum = R"(
gate U1q(t, f) a { r(t, f) a; }
gate Rz(t) a { rz(t) a; }
gate ZZ a, b { rzz(pi / 2) a, b; }
gate RZZ(t) a, b { rzz(t) a, b; }
gate Rxxyyzz(t, f, g) a, b { rxx(t) a, b; ryy(f) a, b; rzz(g) a, b; }
gate sleep(t) a { delay[t * 1s] a; }
)";

// Quantinuum's hints for its scheduler, which do nothing to the state.
std::string schedulingGates() {
  std::string text;
  std::string qubits = "q1";
  for (int count = 2; count <= 20; ++count) {
    qubits += fmt::format(", q{}", count);
    text += fmt::format("gate order{0} {1} {{ }} gate group{0} {1} {{ }}", count, qubits);
  }
  return text;
}

double sizeOf(const Expression& expression) {
  double size = 1;
  for (const Expression& item : expression.items) size += 1 + sizeOf(item);
  return size;
}

bool hasName(const std::vector<Expression>& names, std::string_view name) {
  return std::any_of(names.begin(), names.end(),
                     [&](const Expression& each) { return each.token.text == name; });
}

}  // namespace

void checkCounts(const Token& name, const GateDefinition& gate, size_t angles, size_t qubits,
                 size_t controls) {
  // PennyLane writes qubits after gphase.
  if (angles == gate.angles &&
      (qubits == controls + gate.qubits || (gate.qubits == 0 && qubits > controls)))
    return;
  name.refuse(fmt::format("{} takes {} parameters and {} qubits, but got {} and {}", name.shown(),
                          gate.angles, controls + gate.qubits, angles, qubits));
}

bool Gates::include(const Token& file, std::string_view name) {
  const bool isQuantinuum = name == "hqslib1.inc" || name == "hqslib1_dev.inc";
  if (name != "qelib1.inc" && name != "stdgates.inc" && !isQuantinuum) return false;
  if (isQuantinuum && !std::exchange(dialect_.hasClassical, true)) {
    load(kQuantinuum + schedulingGates());
  } else if (hasStandard_ && !dialect_.hasClassical) {
    file.refuse("the standard gates are included twice");
  }
  hasStandard_ = true;
  return true;
}

bool Gates::reserves(std::string_view name) const {
  const StandardGate* gate = findStandardGate(name);
  return hasStandard_ && gate != nullptr && gate->inPaper &&
         (dialect_.version != 3 || (name != "cu1" && name != "cu3"));
}

void Gates::load(const std::string& library) {
  const Dialect dialect{3};
  Parser parser(libraries_.emplace_back(Source{"<built-in gates>", library}), dialect);
  while (!parser.atEnd()) define(parser.statement(), vendor_);
}

void Gates::define(Statement statement) { define(std::move(statement), own_); }

void Gates::define(Statement statement, Table& table) {
  Statement& kept = statements_.emplace_back(std::move(statement));
  const Token& name = kept.name;
  std::set<std::string_view> locals;
  for (const auto* names : {&kept.items, &kept.operands}) {
    for (const Expression& local : *names) {
      if (!locals.insert(local.token.text).second)
        local.token.refuse(local.token.shown() + " is repeated");
    }
  }
  GateDefinition gate{name.text, kept.items.size(), kept.operands.size(), nullptr, &kept};
  if ((gate.qubits == 0 && dialect_.version != 3) || gate.qubits > Circuit::kMaxQubits)
    name.refuse(fmt::format("a gate needs 1 to {} qubits", Circuit::kMaxQubits));
  for (Statement& inner : kept.body) resolve(inner, kept, gate, &table == &vendor_);
  if (gate.depth > kMaxNesting)
    name.refuse(fmt::format("gate definitions nest more than {} deep", kMaxNesting));
  const StandardGate* standard = findStandardGate(name.text);
  gate.isComposite = &table == &own_ && standard == nullptr;
  // An opaque line only announces a gate that the simulator is expected to know.
  if (kept.word.text == "opaque" && standard != nullptr && standard->angles == gate.angles &&
      standard->qubits() == gate.qubits) {
    gate.standard = standard;
  }
  table.emplace(name.text, gate);
}

void Gates::resolve(Statement& statement, const Statement& gate, GateDefinition& into,
                    bool inLibrary) {
  using S = Statement;
  const S::Kind kind = statement.kind;
  if (kind != S::kCall && kind != S::kBarrier && kind != S::kDelay && kind != S::kBlock &&
      kind != S::kFor) {
    const Token& word = statement.word.text == "->" ? statement.items[1].token : statement.word;
    word.refuse(word.shown() + " is not allowed in a gate's body");
  }
  for (Statement& inner : statement.body) resolve(inner, gate, into, inLibrary);
  std::set<std::string_view> used;
  for (const Expression& operand : statement.operands) {
    const Token& qubit = operand.token;
    if (operand.kind != Expression::kName || !hasName(gate.operands, qubit.text))
      qubit.refuse(qubit.shown() + " is not one of this gate's qubits");
    if (!used.insert(qubit.text).second && kind == S::kCall)
      qubit.refuse("the qubit " + qubit.shown() + " is repeated");
  }
  if (kind != S::kCall) return;
  statement.gate = inLibrary ? findStandard(statement.name.text) : &find(statement.name);
  if (statement.modifiers.empty())
    checkCounts(statement.name, *statement.gate, statement.items.size(), used.size(), 0);
  // Angles are evaluated at every call, so many or long ones count too.
  constexpr double kOpsPerCall = 32;
  constexpr double kOpsPerAngle = 3;
  double ops = 0;
  for (const Expression& angle : statement.items) ops += kOpsPerAngle + sizeOf(angle);
  into.work += statement.gate->work + std::floor(ops / kOpsPerCall);
  into.depth = std::max(into.depth, statement.gate->depth + 1);
}

const GateDefinition* Gates::findStandard(std::string_view name) {
  if (const auto found = standard_.find(name); found != standard_.end()) return &found->second;
  const StandardGate* gate = findStandardGate(name);
  if (gate == nullptr) return nullptr;
  return &(standard_[gate->name] = {gate->name, gate->angles, gate->qubits(), gate});
}

const GateDefinition& Gates::find(const Token& name) {
  if (const auto own = own_.find(name.text); own != own_.end()) return own->second;
  if (const GateDefinition* gate = findStandard(name.text)) {
    if (dialect_.version != 3 && !hasStandard_ && gate->standard->inPaper &&
        !name.isOneOf({"U", "CX"}))
      name.refuse("the gate " + name.shown() + " is not defined; it needs include \"qelib1.inc\";");
    return *gate;
  }
  if (dialect_.version == 3 && vendor_.count("cnot") == 0) load(kBraket);
  if (const auto vendor = vendor_.find(name.text); vendor != vendor_.end()) return vendor->second;
  std::vector<std::string> known = standardGateNames();
  for (const auto& entry : own_) known.emplace_back(entry.first);
  name.refuse("the gate " + name.shown() + " is not defined" +
              suggest(std::string(name.text), known));
}

}  // namespace paddle::qasm
