#include <algorithm>
#include <charconv>
#include <numeric>
#include <set>

#include "paddle/function/circuit/FormulaEvaluation.h"
#include "paddle/function/circuit/qasm/Reader.h"
#include "paddle/math/base/Fail.h"

namespace paddle::qasm {
namespace {

using Qubits = std::vector<size_t>;

// How often a statement repeats over its whole registers.
size_t repeatsOf(const Token& word, const std::vector<Value>& operands) {
  std::optional<size_t> repeats;
  for (const Value& operand : operands) {
    if (!operand.type.whole) continue;
    if (repeats.value_or(operand.type.width) != operand.type.width) {
      word.refuse(fmt::format("the registers have different sizes, {} and {}", *repeats,
                              operand.type.width));
    }
    repeats = operand.type.width;
  }
  return repeats.value_or(1);
}

std::optional<size_t> repeatedIn(const Qubits& qubits) {
  for (auto qubit = qubits.begin(); qubit != qubits.end(); ++qubit) {
    if (std::find(qubits.begin(), qubit, *qubit) != qubit) return *qubit;
  }
  return std::nullopt;
}

// The name under which a model has a gate's errors. Some gates have another in Qiskit.
std::string noiseNameOf(const NoiseModel& model, std::string_view written) {
  constexpr std::pair<std::string_view, std::string_view> kSame[] = {
      {"U", "u"}, {"CX", "cx"}, {"cnot", "cx"}, {"phase", "p"}, {"cphase", "cp"}};
  for (const auto& [ours, theirs] : kSame) {
    if (written == ours && !model.names(std::string(ours))) return std::string(theirs);
  }
  return std::string(written);
}

}  // namespace

Value Reader::physicalQubit(const Token& token) {
  size_t number = SIZE_MAX;
  std::from_chars(token.text.data() + 1, token.text.data() + token.text.size(), number);
  if (number >= qubitLimit()) fail("{} passes the limit of {} qubits", token.shown(), qubitLimit());
  if (!usesPhysicalQubits_ && out_.qubits() > 0)
    fail("declared qubits cannot be mixed with {}", token.shown());
  usesPhysicalQubits_ = true;
  out_.declareQubits(number + 1);
  return Value::ofQubits({number}, false);
}

Value Reader::qubitsOf(const Expression& operand) {
  Value value = evaluate(operand);
  if (value.qubits) return value;
  const Token& name = operand.kind == Expression::kIndex ? operand.items[0].token : operand.token;
  name.refuse(name.shown() + " is classical, but qubits are needed here");
}

void Reader::forEachUse(const Token& word, const std::vector<Value>& operands,
                        const std::function<void(const Qubits&, size_t)>& once) {
  const size_t repeats = repeatsOf(word, operands);
  double choices = 1;
  for (const Value& operand : operands) choices *= static_cast<double>(operand.qubits->size());
  count(word, steps_, choices * static_cast<double>(repeats) - 1);
  Qubits qubits(operands.size());
  for (size_t choice = 0; choice < static_cast<size_t>(choices); ++choice) {
    for (size_t turn = 0; turn < repeats; ++turn) {
      std::optional<Formula> when = guard_;
      size_t rest = choice;
      for (size_t at = 0; at < operands.size(); ++at) {
        const QubitChoices& own = *operands[at].qubits;
        const QubitChoice& chosen = own[rest % own.size()];
        rest /= own.size();
        qubits[at] = chosen.qubits[operands[at].type.whole ? turn : 0];
        if (!chosen.when.isConstant())
          when = when ? when->then({FormulaOp::kAnd, 1}, chosen.when) : chosen.when;
      }
      const std::optional<size_t> repeated = repeatedIn(qubits);
      const auto complaint = [&] {
        return fmt::format("qubit {} is repeated in {}", *repeated, word.text);
      };
      if (repeated && choices == 1) word.refuse(complaint());
      if (when && when->isConstant()) continue;
      const size_t skip = when ? out_.jumpUnless(*when) : 0;
      repeated ? out_.require(Formula(), word.place() + ": " + complaint()) : once(qubits, turn);
      if (when) out_.land(skip);
    }
  }
}

std::vector<Reader::Modifier> Reader::modifiersOf(const Statement& statement) {
  std::vector<Modifier> modifiers;
  for (const Expression& written : statement.modifiers) {
    Modifier& modifier = modifiers.emplace_back();
    if (written.token.text == "inv") {
      modifier.power = -1;
    } else if (written.token.text == "pow") {
      const Setting inside(inAngle_, true);
      const Value power = toReal(evaluate(written.items[0]));
      if (!power.isConstant()) written.token.refuse("a gate's power must be known in advance");
      modifier.power = realOf(power.bits.number());
    } else {
      const int64_t controls =
          written.items.empty() ? 1 : constantOf(written.items[0], "the number of controls");
      if (controls < 1 || controls > Circuit::kMaxQubits)
        written.token.refuse(fmt::format("a gate cannot have {} controls", controls));
      modifier = {static_cast<size_t>(controls), written.token.text == "negctrl"};
    }
  }
  return modifiers;
}

void Reader::callGate(const Statement& statement) {
  const Token& name = statement.name;
  if (const auto def = defs_.find(name.text); def != defs_.end() && statement.gate == nullptr) {
    if (!statement.modifiers.empty()) name.refuse("a subroutine cannot have modifiers");
    // The specification's examples also write the qubits after the parentheses.
    std::vector<const Expression*> arguments;
    for (const auto* list : {&statement.items, &statement.operands}) {
      for (const Expression& argument : *list) arguments.push_back(&argument);
    }
    call(name, def->second, arguments);
    return;
  }
  if (statement.gate == nullptr && scopes_[0].symbols.count(name.text) > 0 &&
      findStandardGate(name.text) == nullptr && dialect_.version != 3)
    name.refuse(name.shown() + " is not a gate");
  const GateDefinition& gate = statement.gate != nullptr ? *statement.gate : gates_.find(name);
  const std::vector<Modifier> modifiers = modifiersOf(statement);
  size_t controls = 0;
  for (const Modifier& modifier : modifiers) controls += modifier.controls;
  const auto angles = std::make_shared<std::vector<Angle>>();
  for (const Expression& angle : statement.items) angles->push_back(angleOf(angle));
  std::vector<Value> operands;
  operands.reserve(statement.operands.size());
  for (const Expression& operand : statement.operands) operands.push_back(qubitsOf(operand));
  checkCounts(name, gate, angles->size(), operands.size(), controls);
  operands.resize(controls + gate.qubits);
  const size_t repeats = repeatsOf(name, operands);
  if (gateBodies_ == 0) count(name, work_, static_cast<double>(repeats) * gate.work);
  const bool holds = gateBodies_ == 0 && (gate.standard == nullptr || repeats > 1);
  forEachUse(name, operands, [&](const Qubits& qubits, size_t) {
    if (!modifiers.empty()) return applyModified(gate, modifiers, qubits, *angles);
    if (!holds) return apply(gate, qubits, *angles);
    held_.push_back({name, &gate, qubits, angles, out_.hold()});
  });
}

// Controls commute with powers, so all go outside, and a power's matrix stays small.
void Reader::applyModified(const GateDefinition& gate, const std::vector<Modifier>& modifiers,
                           const Qubits& qubits, const std::vector<Angle>& angles) {
  const Setting quiet(muted_, true);
  const Qubits outer = out_.controls();
  Qubits controls = outer;
  Qubits negated;
  auto next = qubits.begin();
  for (const Modifier& modifier : modifiers) {
    const auto end = next + static_cast<ptrdiff_t>(modifier.controls);
    controls.insert(controls.end(), next, end);
    if (modifier.negated) negated.insert(negated.end(), next, end);
    next = end;
  }
  const auto flipNegated = [&] {
    out_.setControls(outer);
    for (const size_t qubit : negated) out_.add(*findStandardGate("x"), {qubit}, {});
  };
  flipNegated();
  out_.setControls(controls);
  const size_t mark = out_.mark();
  apply(gate, {next, qubits.end()}, angles);
  for (auto modifier = modifiers.rbegin(); modifier != modifiers.rend(); ++modifier) {
    if (modifier->power != 1) out_.raiseFrom(mark, modifier->power);
  }
  flipNegated();
}

void Reader::apply(const GateDefinition& gate, const Qubits& qubits,
                   const std::vector<Angle>& angles) {
  // An angle can grow at each level of a definition, which a gate's `work` cannot foresee.
  constexpr size_t kMaxAngleOps = 100000000;
  for (const Angle& angle : angles) angleOps_ += angle.ops().size();
  if (angleOps_ > kMaxAngleOps)
    fail("the file's angles expand to more than {} operations", kMaxAngleOps);
  const NoiseModel* model = muted_ ? nullptr : out_.noise();
  const std::string name = model != nullptr ? noiseNameOf(*model, gate.name) : "";
  const bool isWhole = model != nullptr && (!gate.isComposite || model->names(name));
  {
    const Setting quiet(muted_, muted_ || isWhole);
    expand(gate, qubits, angles);
  }
  if (isWhole) out_.addErrors(name, qubits);
}

void Reader::expand(const GateDefinition& gate, const Qubits& qubits,
                    const std::vector<Angle>& angles) {
  if (gate.standard != nullptr) {
    if (gate.name == "u0" && angles[0].number() != std::trunc(angles[0].number()))
      fail("u0 takes a whole number of idle cycles, not {}", angles[0].number());
    return out_.add(*gate.standard, qubits, angles);
  }
  const Statement& source = *gate.source;
  if (source.word.text == "opaque") {
    // Qiskit gives each further duration a name of its own, such as delay_140648070063760.
    if (gate.name.substr(0, gate.name.find('_')) != "delay")
      fail("the gate {} is opaque, so it cannot be simulated", gate.name);
    // Version 2 has lost the unit of time.
    for (const size_t qubit : qubits) out_.delay(qubit, NAN, NAN);
    return;
  }
  Scope& scope = scopes_.emplace_back(Scope{{}, true});
  for (size_t at = 0; at < angles.size(); ++at)
    scope.symbols.emplace(source.items[at].token.text, Value::real(angles[at]));
  for (size_t at = 0; at < qubits.size(); ++at)
    scope.symbols.emplace(source.operands[at].token.text, Value::ofQubits({qubits[at]}, false));
  const Setting inside(gateBodies_, gateBodies_ + 1);
  const Setting unguarded(guard_, std::optional<Formula>());
  for (const Statement& statement : source.body) run(statement);
  scopes_.pop_back();
}

// Straight into the target's bits, if it is known which those are.
Value Reader::measure(const Expression& measurement, const Reference* target) {
  const Value qubits = qubitsOf(measurement.items[0]);
  const Type type{Type::kBits, qubits.type.width, qubits.type.whole};
  const bool ofBits =
      target != nullptr && target->type.kind == Type::kBits && target->type.dims.empty();
  if (ofBits && target->type.whole != type.whole &&
      (dialect_.version != 3 || target->type.width != type.width))
    measurement.token.refuse("a measurement takes two registers, or a qubit and a bit");
  if (ofBits && target->type.width != type.width) {
    measurement.token.refuse(fmt::format("the registers have different sizes, {} and {}",
                                         type.width, target->type.width));
  }
  const bool isDirect =
      ofBits && std::all_of(target->runs.begin(), target->runs.end(),
                            [](const Run& run) { return run.offset.isConstant(); });
  const Reference result = isDirect ? *target : Reference::fresh(type, false);
  std::vector<size_t> places;
  for (const Run& run : result.runs) {
    const size_t first = memory_.settle(*run.variable) + run.offset.number();
    for (size_t at = 0; at < run.size; ++at) places.push_back(first + at);
  }
  count(measurement.token, work_, static_cast<double>(places.size()));
  forEachUse(measurement.token, {qubits},
             [&](const Qubits& one, size_t turn) { out_.measure(one[0], places[turn], false); });
  if (isDirect) return {};
  Value value = memory_.load(result);
  if (target != nullptr) memory_.store(*target, convert(value, target->type));
  return value;
}

void Reader::runOnQubits(const Statement& statement) {
  const bool isDelay = statement.kind == Statement::kDelay;
  std::array<double, 2> time = {NAN, NAN};
  if (isDelay) {
    const Value length = convert(evaluate(statement.items[0]), {Type::kDuration, 128});
    if (length.isConstant())
      time = {realOf(length.part(0).number()), realOf(length.part(1).number())};
  }
  std::vector<Value> operands;
  operands.reserve(statement.operands.size());
  for (const Expression& operand : statement.operands) operands.push_back(qubitsOf(operand));
  if (statement.kind == Statement::kBarrier || (isDelay && out_.noise() == nullptr)) return;
  if (operands.empty()) {
    Qubits all(out_.qubits());
    std::iota(all.begin(), all.end(), 0);
    operands.push_back(Value::ofQubits(std::move(all), true));
  }
  for (const Value& operand : operands) {
    forEachUse(statement.word, {operand}, [&](const Qubits& one, size_t) {
      if (isDelay) return out_.delay(one[0], time[0], time[1]);
      out_.reset(one[0]);
      out_.addErrors("reset", one);
    });
  }
}

}  // namespace paddle::qasm
