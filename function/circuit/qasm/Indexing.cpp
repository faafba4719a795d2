#include <algorithm>
#include <set>

#include "paddle/function/circuit/qasm/Reader.h"
#include "paddle/math/base/Fail.h"

namespace paddle::qasm {
namespace {

using E = Expression;

const Token& nameIn(const Expression& indexed) {
  return indexed.kind == E::kIndex ? nameIn(indexed.items[0]) : indexed.token;
}

bool isMany(const Expression& index) { return index.kind == E::kRange || index.kind == E::kList; }

// A negative index counts from the end.
size_t checkedPosition(int64_t index, size_t size, const Token& at, const Token& name) {
  const auto extent = static_cast<int64_t>(size);
  if (index < -extent || index >= extent) {
    at.refuse(fmt::format("the index {} is out of range for {}, which has {} elements", index,
                          name.shown(), size));
  }
  return index < 0 ? index + extent : index;
}

Formula both(const Formula& x, const Formula& y) {
  return x.isConstant() ? y : y.isConstant() ? x : x.then({FormulaOp::kAnd, 1}, y);
}

void checkChoices(size_t count) {
  constexpr size_t kMaxChoices = 100000;
  if (count > kMaxChoices) fail("an operand has more than {} choices of qubits", kMaxChoices);
}

Value joinedQubits(const Value& x, const Value& y) {
  checkChoices(x.qubits->size() * y.qubits->size());
  auto choices = std::make_shared<QubitChoices>();
  for (const QubitChoice& low : *x.qubits) {
    for (const QubitChoice& high : *y.qubits) {
      QubitChoice& whole =
          choices->emplace_back(QubitChoice{both(low.when, high.when), low.qubits});
      whole.qubits.insert(whole.qubits.end(), high.qubits.begin(), high.qubits.end());
      if (whole.when.isConstant() &&
          std::set(whole.qubits.begin(), whole.qubits.end()).size() < whole.qubits.size())
        fail("registers that share a qubit cannot be joined");
    }
  }
  return {{Type::kQubits, x.type.width + y.type.width, true}, Formula(), {}, std::move(choices)};
}

}  // namespace

Reader::Symbol Reader::resolve(const Expression& expression) {
  const Token& token = expression.token;
  if (expression.kind == E::kIndex) {
    const Symbol base = resolve(expression.items[0]);
    const auto* value = std::get_if<Value>(&base);
    if (value != nullptr && value->qubits) return indexQubits(*value, expression);
    return index(value != nullptr ? Reference::of(*value) : std::get<Reference>(base), expression,
                 1);
  }
  if (expression.kind == E::kChain && expression.items.back().joiner.text == "++")
    return concatenate(expression);
  if (expression.kind != E::kName) return evaluate(expression);
  bool isOutside = false;
  const Symbol* found = findSymbol(token.text, &isOutside);
  if (found == nullptr) {
    if (std::optional<Value> constant = constantNamed(token.text, dialect_.version))
      return std::move(*constant);
    token.refuse(inAngle_ ? token.shown() + " is not a parameter, a constant or a function"
                          : "the register " + token.shown() + " is not defined");
  }
  Symbol symbol = *found;
  if (const auto* reference = std::get_if<Reference>(found)) {
    for (const Run& run : reference->runs) {
      if (run.variable) run.variable->isUsed = true;
    }
  }
  if (auto* reference = std::get_if<Reference>(&symbol); reference != nullptr && isOutside) {
    if (gateBodies_ > 0) token.refuse(token.shown() + " is a variable, which a gate cannot see");
    reference->writable = false;
  }
  return symbol;
}

Reader::Symbol Reader::concatenate(const Expression& chain) {
  Symbol whole = resolve(chain.items[0]);
  for (auto item = chain.items.begin() + 1; item != chain.items.end(); ++item) {
    if (item->joiner.text != "++") item->joiner.refuse("++ needs parentheses around an expression");
    const Symbol next = resolve(*item);
    const auto* x = std::get_if<Value>(&whole);
    const auto* y = std::get_if<Value>(&next);
    if (x != nullptr && y != nullptr && x->qubits && y->qubits) {
      whole = joinedQubits(*x, *y);
      continue;
    }
    Reference low = x != nullptr ? Reference::of(*x) : std::get<Reference>(whole);
    const Reference high = y != nullptr ? Reference::of(*y) : std::get<Reference>(next);
    Type& type = low.type;
    const bool ofBits = type.kind == Type::kBits && type.dims.empty() && high.type.dims.empty();
    const bool ofArrays = !type.dims.empty() && !high.type.dims.empty() &&
                          type.width == high.type.width &&
                          std::equal(type.dims.begin() + 1, type.dims.end(),
                                     high.type.dims.begin() + 1, high.type.dims.end());
    if (type.kind != high.type.kind || (!ofBits && !ofArrays))
      fail("++ does not take the types {} and {}", type.name(), high.type.name());
    if (ofBits) type = {Type::kBits, type.width + high.type.width, true};
    if (ofArrays) type.dims[0] += high.type.dims[0];
    count(item->joiner, steps_, static_cast<double>(type.bits()));
    low.runs.insert(low.runs.end(), high.runs.begin(), high.runs.end());
    low.writable = low.writable && high.writable;
    whole = std::move(low);
  }
  return whole;
}

// A range includes its end.
std::vector<size_t> Reader::positionsOf(const Expression& list, size_t size, const Token& name) {
  const auto at = [&](const Expression& index) {
    return checkedPosition(constantOf(index, "an index of a slice"), size, index.token, name);
  };
  std::vector<size_t> positions;
  if (list.kind == E::kList) {
    for (const Expression& item : list.items) positions.push_back(at(item));
    return positions;
  }
  const auto isGiven = [&](int part) { return list.items[part].kind != E::kNone; };
  const int64_t step = isGiven(1) ? constantOf(list.items[1], "a step") : 1;
  if (step == 0) list.token.refuse("a range cannot have the step 0");
  if (size == 0) return positions;
  const size_t first = isGiven(0) ? at(list.items[0]) : step > 0 ? 0 : size - 1;
  const size_t last = isGiven(2) ? at(list.items[2]) : step > 0 ? size - 1 : 0;
  for (size_t position = first; position < size && (step > 0 ? position <= last : position >= last);
       position += step)
    positions.push_back(position);
  count(list.token, steps_, static_cast<double>(positions.size()));
  return positions;
}

Formula Reader::positionOf(const Expression& index, size_t size, const Token& name) {
  const Setting plain(inAngle_, false);
  const Value value = evaluate(index);
  if (!value.type.isInteger())
    index.token.refuse("an index must be an integer, but this is of the type " + value.type.name());
  const bool isSigned = value.type.kind == Type::kInt;
  if (value.isConstant()) {
    const bool isHuge = !isSigned && (value.type.width > 64 || value.bits.number() >> 63 != 0);
    const int64_t number = isHuge ? INT64_MAX : static_cast<int64_t>(wordOf(value).number());
    return Formula(checkedPosition(number, size, index.token, name), 64);
  }
  Formula position = wordOf(value);
  const Formula extent(size, 64);
  if (isSigned) {
    position =
        position.then({FormulaOp::kAdd, 64},
                      slice(position, Formula(63, 64), 1).then({FormulaOp::kMultiply, 64}, extent));
  }
  position = memory_.freeze(position);
  out_.require(position.then({FormulaOp::kLess, 1}, extent),
               fmt::format("{}: an index is out of range for {}, which has {} elements",
                           index.token.place(), name.shown(), size));
  return position;
}

// Takes the indices from `at` on. Those past an array's dimensions choose bits.
Reference Reader::index(const Reference& base, const Expression& indexed, size_t at) {
  if (at == indexed.items.size()) return base;
  const Expression& chosen = indexed.items[at];
  const Token& name = nameIn(indexed);
  const bool isArray = !base.type.dims.empty();
  if (!isArray && (base.type.kind < Type::kBool || base.type.kind > Type::kAngle))
    indexed.token.refuse("a value of the type " + base.type.name() + " has no index");
  Reference element{isArray ? base.type : Type{Type::kBits, 1}, {}, base.writable};
  if (isArray) element.type.dims.erase(element.type.dims.begin());
  const size_t size = isArray ? base.type.dims[0] : base.type.width;
  const size_t stride = element.type.bits();
  if (isMany(chosen)) {
    const std::vector<size_t> positions = positionsOf(chosen, size, name);
    if (positions.empty()) chosen.token.refuse("the slice is empty");
    Reference whole{{}, {}, base.writable};
    for (const size_t position : positions) {
      element.runs.clear();
      base.select(position * stride, stride, element.runs);
      const Reference inner = index(element, indexed, at + 1);
      inner.select(0, inner.type.bits(), whole.runs);
      whole.type = inner.type;
    }
    if (!isArray) whole.type = {Type::kBits, positions.size(), true};
    if (isArray) whole.type.dims.insert(whole.type.dims.begin(), positions.size());
    return whole;
  }
  const Formula offset =
      positionOf(chosen, size, name).then({FormulaOp::kMultiply, 64}, Formula(stride, 64));
  if (offset.isConstant()) {
    base.select(offset.number(), stride, element.runs);
  } else {
    const Reference flat = base.runs.size() == 1 ? base : Reference::of(memory_.load(base));
    const Run& run = flat.runs[0];
    element.runs = {
        {run.variable, offset.then({FormulaOp::kAdd, 64}, run.offset), stride, run.source}};
    element.writable = flat.writable;
  }
  return index(element, indexed, at + 1);
}

Value Reader::indexQubits(const Value& base, const Expression& indexed) {
  if (indexed.items.size() != 2) indexed.token.refuse("a register of qubits takes one index");
  const Expression& chosen = indexed.items[1];
  const Token& name = nameIn(indexed);
  const size_t size = base.type.width;
  auto choices = std::make_shared<QubitChoices>();
  const auto add = [&](const Formula& when, const std::vector<size_t>& positions) {
    for (const QubitChoice& outer : *base.qubits) {
      QubitChoice& choice = choices->emplace_back(QubitChoice{both(outer.when, when), positions});
      for (size_t& qubit : choice.qubits) qubit = outer.qubits[qubit];
    }
    checkChoices(choices->size());
  };
  if (isMany(chosen)) {
    add(Formula(1), positionsOf(chosen, size, name));
  } else if (const Formula position = positionOf(chosen, size, name); position.isConstant()) {
    add(Formula(1), {position.number()});
  } else {
    if (size == 0) chosen.token.refuse(name.shown() + " has no qubit");
    for (size_t each = 0; each < size; ++each)
      add(position.then({FormulaOp::kEqual, 1}, Formula(each, 64)), {each});
  }
  const Type type{Type::kQubits, choices->front().qubits.size(), isMany(chosen)};
  return {type, Formula(), {}, std::move(choices)};
}

}  // namespace paddle::qasm
