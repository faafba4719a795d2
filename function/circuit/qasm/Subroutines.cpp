#include "paddle/function/circuit/qasm/Reader.h"
#include "paddle/math/base/Fail.h"

namespace paddle::qasm {

// Qubits and arrays are passed by reference, and all else by value.
Reader::Symbol Reader::bind(const Statement& parameter, const Expression& argument) {
  const Expression& stated = parameter.items[0];
  if (stated.token.text == "array") {
    Symbol symbol = resolve(argument);
    if (const auto* value = std::get_if<Value>(&symbol)) symbol = Reference::of(*value);
    auto& array = std::get<Reference>(symbol);
    const Type type = typeOf(stated);
    const bool statesRank = stated.items.back().joiner.text == "#";
    if (array.type.kind != type.kind || array.type.width != type.width ||
        (statesRank ? array.type.dims.size() != type.dims[0] : array.type.dims != type.dims))
      argument.token.refuse(
          fmt::format("{} cannot be the argument {}", array.type.name(), parameter.name.shown()));
    if (parameter.word.text == "mutable" && !array.writable)
      argument.token.refuse("the array cannot be changed here");
    array.writable = parameter.word.text == "mutable";
    return symbol;
  }
  const Type type = typeOf(stated);
  if (type.kind != Type::kQubits) {
    Reference copy = newVariable(type);
    memory_.store(copy, evaluateAs(argument, type));
    return copy;
  }
  Value qubits = qubitsOf(argument);
  if (qubits.type.width != type.width) {
    argument.token.refuse(fmt::format("the argument {} has {} qubits, but {} are given",
                                      parameter.name.shown(), type.width, qubits.type.width));
  }
  qubits.type = type;
  return qubits;
}

Value Reader::call(const Token& name, const Statement& def,
                   const std::vector<const Expression*>& given) {
  if (gateBodies_ > 0) name.refuse("a subroutine cannot be called in a gate's body");
  if (given.size() + 1 != def.body.size()) {
    name.refuse(fmt::format("{} takes {} arguments, but got {}", name.shown(), def.body.size() - 1,
                            given.size()));
  }
  const Setting plain(inAngle_, false);
  const Setting deeper(nesting_, nesting_ + 3);
  std::vector<Symbol> arguments;
  arguments.reserve(given.size());
  for (size_t at = 0; at < given.size(); ++at)
    arguments.push_back(bind(def.body[at + 1], *given[at]));
  scopes_.push_back({{}, true});
  for (size_t at = 0; at < given.size(); ++at) addSymbol(def.body[at + 1].name, arguments[at]);
  std::optional<Reference> result;
  if (def.items[0].kind != Expression::kNone)
    result = Reference::fresh(typeOf(def.items[0]), false);
  frames_.push_back({def.body.data(), true, {}, {}, branches_, result});
  const size_t escapes = escapes_ - ends_.size();
  const Flow flow = runScoped(def.body[0]);
  if (result && flow == kNext) {
    const std::string message = name.shown() + " ends without returning a value";
    if (frames_.back().exits.empty() && ends_.empty()) name.refuse(message);
    out_.require(Formula(), name.place() + ": " + message);
  }
  for (const size_t jump : frames_.back().exits) out_.land(jump);
  escapes_ = escapes + ends_.size();
  frames_.pop_back();
  scopes_.pop_back();
  return result ? memory_.load(*result) : Value();
}

}  // namespace paddle::qasm
