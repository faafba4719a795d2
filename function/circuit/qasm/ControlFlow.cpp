#include <algorithm>
#include <set>

#include "paddle/function/circuit/qasm/Reader.h"
#include "paddle/math/base/Fail.h"

namespace paddle::qasm {
namespace {

using E = Expression;
using S = Statement;

// What a statement may do, as far as its text tells.
struct Effects {
  std::set<std::string_view> changed;
  /// Passed to a subroutine, which changes them if they are arrays.
  std::set<std::string_view> passed;
  bool leavesLoop = false;
  bool returns = false;
  bool ends = false;

  static void addRoots(const Expression& target, std::set<std::string_view>& names) {
    if (target.kind == E::kName) names.insert(target.token.text);
    if (target.kind == E::kIndex) addRoots(target.items[0], names);
    if (target.kind != E::kChain) return;
    for (const Expression& item : target.items) addRoots(item, names);
  }

  void add(const Expression& expression) {
    for (const Expression& item : expression.items) {
      if (expression.kind == E::kCall) addRoots(item, passed);
      add(item);
    }
  }

  void add(const Statement& statement, bool inLoop) {
    const S::Kind kind = statement.kind;
    if (kind == S::kAssign || kind == S::kLet) addRoots(statement.items[0], changed);
    leavesLoop = leavesLoop || ((kind == S::kBreak || kind == S::kContinue) && !inLoop);
    returns = returns || kind == S::kReturn;
    ends = ends || kind == S::kEnd;
    for (const auto* list : {&statement.items, &statement.operands, &statement.modifiers}) {
      for (const Expression& item : *list) {
        if (kind == S::kCall) addRoots(item, passed);
        add(item);
      }
    }
    for (const Statement& inner : statement.body)
      add(inner, inLoop || kind == S::kFor || kind == S::kWhile);
  }
};

}  // namespace

bool Reader::mayEnd(const Statement& statement) {
  Effects effects;
  effects.add(statement, false);
  return effects.ends;
}

void Reader::settleResults() {
  for (const auto* shown : {&registers_, &outputs_}) {
    for (const auto& entry : *shown) memory_.settle(*entry.second.runs[0].variable);
  }
}

void Reader::settleFor(const Statement& statement) {
  if (gateBodies_ > 0) statement.word.refuse("in a gate's body, this must be known in advance");
  Effects effects;
  effects.add(statement, false);
  // After a jump that some shots take, the rest of its loop or subroutine is conditional too.
  const bool returns = effects.returns;
  if (effects.leavesLoop || returns) {
    for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) {
      effects.add(*frame->whole, true);
      if (frame->isCall || !returns) break;
    }
  }
  if (effects.ends || aDefEnds_) settleResults();
  // A name may be hidden by another, so each scope is searched.
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    for (const auto* names : {&effects.changed, &effects.passed}) {
      for (const std::string_view name : *names) {
        const auto found = scope->symbols.find(name);
        const Reference* reference =
            found == scope->symbols.end() ? nullptr : std::get_if<Reference>(&found->second);
        if (reference == nullptr || !reference->writable ||
            (names == &effects.passed && reference->type.dims.empty()))
          continue;
        for (const Run& run : reference->runs) memory_.settle(*run.variable);
      }
    }
    if (scope->isCall) break;
  }
}

Reader::Flow Reader::run(const Statement& statement) {
  count(statement.word, steps_, 1);
  const Setting deeper(nesting_, nesting_ + 1);
  if (nesting_ > 4 * kMaxNesting)
    statement.word.refuse(fmt::format("calls and blocks nest more than {} deep", 4 * kMaxNesting));
  if (gateBodies_ > 0) return runHere(statement);
  return statement.word.locate([&] { return runHere(statement); });
}

Reader::Flow Reader::runHere(const Statement& statement) {
  switch (statement.kind) {
    case S::kBlock:
      return runScoped(statement);
    case S::kIf:
      return runIf(statement);
    case S::kSwitch:
      return runSwitch(statement);
    case S::kFor:
      return runFor(statement);
    case S::kWhile:
      return runWhile(statement);
    case S::kBreak:
    case S::kContinue:
    case S::kReturn:
    case S::kEnd:
      return leave(statement);
    case S::kDeclare:
      declare(statement);
      break;
    case S::kLet:
      addSymbol(statement.name, resolve(statement.items[0]));
      break;
    case S::kAssign:
      assign(statement);
      break;
    case S::kExpression:
      evaluate(statement.items[0]);
      break;
    case S::kCall:
      callGate(statement);
      break;
    case S::kReset:
    case S::kBarrier:
    case S::kDelay:
      runOnQubits(statement);
      break;
    case S::kPragma:
      runPragma(statement);
      break;
    case S::kInclude:
    case S::kGate:
    case S::kDef:
      fail("{} is allowed only at the top level", statement.word.shown());
  }
  return kNext;
}

Reader::Flow Reader::runScoped(const Statement& statement) {
  scopes_.emplace_back();
  Flow flow = statement.kind == S::kBlock ? kNext : run(statement);
  if (statement.kind == S::kBlock) {
    for (auto inner = statement.body.begin(); inner != statement.body.end() && flow == kNext;
         ++inner)
      flow = run(*inner);
  }
  scopes_.pop_back();
  return flow;
}

void Reader::runBranch(const Statement& statement) {
  const Setting inside(branches_, branches_ + 1);
  jumpFor(runScoped(statement));
}

// `end` has its jump already.
void Reader::jumpFor(Flow flow) {
  if (flow == kNext || flow == kEnd) return;
  Frame& frame = flow != kReturn ? frames_.back()
                                 : *std::find_if(frames_.rbegin(), frames_.rend(),
                                                 [](const Frame& each) { return each.isCall; });
  ++escapes_;
  (flow == kContinue ? frame.continues : frame.exits).push_back(out_.jump());
}

Reader::Flow Reader::leave(const Statement& statement) {
  if (statement.kind == S::kEnd) {
    settleResults();
    ends_.push_back(out_.jump());
    ++escapes_;
    return kEnd;
  }
  if (statement.kind != S::kReturn) {
    if (frames_.empty() || frames_.back().isCall)
      fail("{} is outside a loop", statement.word.shown());
    return statement.kind == S::kBreak ? kBreak : kContinue;
  }
  bool isConditional = false;
  auto frame = frames_.rbegin();
  for (; frame != frames_.rend(); ++frame) {
    isConditional = isConditional || !frame->exits.empty() || !frame->continues.empty();
    if (frame->isCall) break;
  }
  if (frame == frames_.rend()) fail("return is outside a subroutine");
  const std::optional<Reference> result = frame->result;
  isConditional = isConditional || branches_ > frame->branches;
  if (result.has_value() != (statement.items[0].kind != E::kNone))
    fail("this subroutine returns {}", result ? "a value" : "no value");
  if (!result) return kReturn;
  const Value value = evaluateAs(statement.items[0], result->type);
  if (isConditional) memory_.settle(*result->runs[0].variable);
  memory_.store(*result, value);
  return kReturn;
}

Reader::Flow Reader::runIf(const Statement& statement) {
  const Statement& first = statement.body[0];
  const bool testsEachRepeat = dialect_.version != 3 && first.word.text == "->";
  if (testsEachRepeat) settleFor(statement);
  const Formula condition = truthOf(evaluate(statement.items[0]));
  if (condition.isConstant()) {
    const size_t taken = condition.holds() ? 0 : 1;
    // Version 2 has no branch that may rely on never being read.
    if (taken == 1 && dialect_.version != 3) {
      const Setting never(guard_, std::optional(condition));
      if (first.kind != S::kAssign) run(first);
    }
    return taken < statement.body.size() ? runScoped(statement.body[taken]) : kNext;
  }
  if (testsEachRepeat) {
    const Setting guarded(guard_, std::optional(condition));
    return run(first);
  }
  settleFor(statement);
  size_t jump = out_.jumpUnless(condition);
  runBranch(first);
  if (statement.body.size() > 1) {
    out_.land(std::exchange(jump, out_.jump()));
    runBranch(statement.body[1]);
  }
  out_.land(jump);
  return kNext;
}

Reader::Flow Reader::runSwitch(const Statement& statement) {
  const Value value = evaluate(statement.items[0]);
  if (!value.type.isInteger())
    fail("a switch needs an integer, but has the type {}", value.type.name());
  std::set<int64_t> seen;
  std::vector<Formula> tests;
  for (const Statement& branch : statement.body) {
    Formula test(branch.items.empty() ? 1 : 0);
    for (const Expression& label : branch.items) {
      Value number = Value::integer(constantOf(label, "a case"));
      number.literal = true;
      if (!seen.insert(static_cast<int64_t>(number.bits.number())).second)
        label.token.refuse("the case is repeated");
      test = test.then({FormulaOp::kOr, 1}, applyBinary("==", value, number).bits);
    }
    tests.push_back(std::move(test));
  }
  if (value.isConstant()) {
    for (size_t at = 0; at < tests.size(); ++at) {
      if (tests[at].holds()) return runScoped(statement.body[at]);
    }
    return kNext;
  }
  settleFor(statement);
  std::vector<size_t> done;
  for (size_t at = 0; at < tests.size(); ++at) {
    const size_t skip = out_.jumpUnless(tests[at]);
    runBranch(statement.body[at]);
    done.push_back(out_.jump());
    out_.land(skip);
  }
  for (const size_t jump : done) out_.land(jump);
  return kNext;
}

// Where some shots have jumped to the turn's end, the others need a jump to leave.
Reader::Flow Reader::runTurn(const Statement& body) {
  Flow flow = runScoped(body);
  if (flow == kContinue) flow = kNext;
  if (frames_.back().continues.empty()) return flow;
  jumpFor(flow);
  for (const size_t jump : std::exchange(frames_.back().continues, {})) out_.land(jump);
  return kNext;
}

Reader::Flow Reader::unroll(const Statement& loop, const std::function<bool()>& startTurn,
                            const std::function<void()>& afterwards) {
  frames_.push_back({&loop});
  scopes_.emplace_back();
  Flow flow = kNext;
  while (flow == kNext && startTurn()) {
    count(loop.word, steps_, 1);
    flow = runTurn(loop.body[0]);
  }
  if (flow == kNext && afterwards) afterwards();
  if (flow == kBreak) flow = kNext;
  if (!frames_.back().exits.empty()) jumpFor(std::exchange(flow, kNext));
  for (const size_t jump : frames_.back().exits) out_.land(jump);
  scopes_.pop_back();
  frames_.pop_back();
  return flow;
}

// The loop's frame is open, and the shots that come here make its first turn. `goesOn` writes the
// test for each further one.
void Reader::loopInShots(const Statement& loop, const std::function<void()>& startTurn,
                         const std::function<Formula()>& goesOn) {
  const Setting inside(branches_, branches_ + 1);
  const Setting looping(loopsInShots_, loopsInShots_ + 1);
  const size_t start = out_.startLoop();
  if (startTurn) startTurn();
  jumpFor(runTurn(loop.body[0]));
  const Formula condition = goesOn();
  frames_.back().exits.push_back(out_.jumpUnless(condition));
  out_.endLoop(start, loop.word.place());
}

// It is unrolled until a measurement may decide whether it goes on.
Reader::Flow Reader::runWhile(const Statement& statement) {
  const auto test = [&] { return truthOf(evaluate(statement.items[0])); };
  const size_t escapesBefore = escapes_;
  Formula condition;
  int turns = 0;
  const auto startTurn = [&] {
    if (turns++ > Instruction::kMaxTurns)
      fail("the loop has passed the limit of {} turns", Instruction::kMaxTurns);
    condition = test();
    return escapes_ == escapesBefore && condition.isConstant() && condition.holds();
  };
  return unroll(statement, startTurn, [&] {
    if (condition.isConstant() && !condition.holds()) return;
    settleFor(statement);
    frames_.back().exits.push_back(out_.jumpUnless(condition));
    loopInShots(statement, {}, test);
  });
}

Reader::Flow Reader::runFor(const Statement& statement) {
  const Expression& over = statement.items[1];
  std::optional<Type> type;
  if (statement.items[0].kind != E::kNone) type = typeOf(statement.items[0]);
  const auto setVariable = [&](const Value& value) {
    const Reference variable = newVariable(type.value_or(value.type));
    memory_.store(variable, convert(value, variable.type));
    scopes_.back().symbols.clear();
    addSymbol(statement.name, variable);
  };
  if (over.kind != E::kRange) {
    const std::vector<Value> values = elementsOf(over);
    size_t next = 0;
    return unroll(statement, [&] {
      if (next < values.size()) setVariable(values[next]);
      return next++ < values.size();
    });
  }
  if (over.items[0].kind == E::kNone || over.items[2].kind == E::kNone)
    over.token.refuse("a loop's range needs a start and an end");
  const auto boundOf = [&](const Expression& bound) {
    const Setting plain(inAngle_, false);
    return Value{{Type::kInt, 64}, memory_.freeze(wordOf(evaluate(bound)))};
  };
  Value next = boundOf(over.items[0]);
  const int64_t step = over.items[1].kind == E::kNone ? 1 : constantOf(over.items[1], "a step");
  if (step == 0) over.token.refuse("a range cannot have the step 0");
  const Value last = boundOf(over.items[2]);
  const auto isWithin = [&] { return applyBinary(step > 0 ? "<=" : ">=", next, last).bits; };
  if (next.isConstant() && last.isConstant()) {
    const auto numberOf = [](const Value& bound) { return toReal(bound).angle().value().number(); };
    double turns = 0;
    count(statement.word, turns, (numberOf(last) - numberOf(next)) / static_cast<double>(step));
    return unroll(statement, [&] {
      if (!isWithin().holds()) return false;
      setVariable(std::exchange(next, applyBinary("+", next, Value::integer(step))));
      return true;
    });
  }
  return unroll(
      statement, [] { return false; },
      [&] {
        settleFor(statement);
        const Reference counter = newVariable(next.type);
        memory_.store(counter, next);
        memory_.settle(*counter.runs[0].variable);
        next = memory_.load(counter);
        frames_.back().exits.push_back(out_.jumpUnless(isWithin()));
        loopInShots(
            statement, [&] { setVariable(next); },
            [&] {
              memory_.store(counter, applyBinary("+", next, Value::integer(step)));
              return isWithin();
            });
      });
}

// Those of a set, an array or a register, as they are before the loop.
std::vector<Value> Reader::elementsOf(const Expression& collection) {
  std::vector<Value> values;
  if (collection.kind == E::kList) {
    for (const Expression& item : collection.items) values.push_back(evaluate(item));
  } else {
    const Symbol symbol = resolve(collection);
    const auto* value = std::get_if<Value>(&symbol);
    const Reference whole = value != nullptr ? Reference::of(*value) : std::get<Reference>(symbol);
    Reference element{whole.type};
    if (whole.type.dims.empty() && whole.type.kind == Type::kBits)
      element.type = {Type::kBits, 1};
    else if (whole.type.dims.size() == 1)
      element.type.dims.clear();
    else
      fail("a loop cannot go through a value of the type {}", whole.type.name());
    for (size_t first = 0; first < whole.type.bits(); first += element.type.width) {
      element.runs.clear();
      whole.select(first, element.type.width, element.runs);
      values.push_back(memory_.load(element));
    }
  }
  for (Value& value : values) value.bits = memory_.freeze(value.bits);
  return values;
}

}  // namespace paddle::qasm
