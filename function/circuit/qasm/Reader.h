// Carries out statements as far as they do not depend on a measurement, and writes instructions for
// the rest. So loops with known bounds are unrolled, and subroutines are expanded at each call.
#pragma once

#include <functional>
#include <utility>
#include <variant>

#include "paddle/function/circuit/qasm/Gates.h"
#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/function/circuit/qasm/Variables.h"

namespace paddle::qasm {

std::string contentsOf(const std::string& path);

class Reader {
 public:
  explicit Reader(const Reading& reading) : reading_(reading), out_(0, reading.noise) {}

  Program read(Source source, const QubitCheck& check);

 private:
  /// How a statement ended.
  enum Flow { kNext, kBreak, kContinue, kReturn, kEnd };

  /// A Value is a constant, or qubits.
  using Symbol = std::variant<Value, Reference>;

  struct Scope {
    std::unordered_map<std::string_view, Symbol> symbols;
    /// Whether it is a subroutine's or a gate's, and so sees only the global scope around it.
    bool isCall = false;
  };

  /// A loop or a call that is under way, and the jumps that wait for its ends.
  struct Frame {
    /// The loop, or the subroutine's body.
    const Statement* whole;
    bool isCall = false;
    std::vector<size_t> continues;
    std::vector<size_t> exits;
    /// A call's `branches_` at its start, and its value.
    int branches = 0;
    std::optional<Reference> result;
  };

  /// A call at the top level that stands for many is expanded only when all are counted. So a short
  /// file which stands for too many, or whose state cannot fit, is refused at once.
  struct HeldCall {
    Token name;
    const GateDefinition* gate;
    std::vector<size_t> qubits;
    std::shared_ptr<const std::vector<Angle>> angles;
    size_t place;
  };

  struct Modifier {
    /// For ctrl and negctrl. Otherwise it is a power.
    size_t controls = 0;
    bool negated = false;
    double power = 1;
  };

  // Reader.cpp: files, scopes and declarations.
  void readAll(Parser& parser);
  void include(const Token& file);
  void define(Statement statement);
  void declare(const Statement& statement);
  void declareQubits(const Statement& statement, const Type& type);
  void declareInput(const Statement& statement, const Type& type);
  Reference newVariable(const Type& type) const;
  void addSymbol(const Token& name, Symbol symbol);
  void checkName(const Token& name, bool isGlobal) const;
  const Symbol* findSymbol(std::string_view name, bool* isOutside = nullptr) const;
  void showResults();
  static void count(const Token& word, double& total, double more);
  size_t qubitLimit() const;

  // Evaluation.cpp: expressions.
  Value evaluate(const Expression& expression);
  Value evaluateHere(const Expression& expression);
  /// Keeps the value from changing, if `later` calls a subroutine.
  Value heldAcross(Value value, const Expression& later);
  Value evaluateChain(const Expression& chain);
  Value shortCircuit(const Value& left, const Expression& right);
  Value combine(const Token& sign, std::string_view text, const Value& x, const Value& y);
  Value evaluateCall(const Expression& call);
  /// As a value of this type, which may be an array's.
  Value evaluateAs(const Expression& expression, const Type& type);
  Angle angleOf(const Expression& expression);
  int64_t constantOf(const Expression& expression, const char* what);
  Type typeOf(const Expression& expression);
  void assign(const Statement& statement);

  // Indexing.cpp: names, indices and aliases.
  Symbol resolve(const Expression& expression);
  Symbol concatenate(const Expression& chain);
  Reference index(const Reference& base, const Expression& indexed, size_t at);
  Value indexQubits(const Value& base, const Expression& indexed);
  std::vector<size_t> positionsOf(const Expression& list, size_t size, const Token& name);
  Formula positionOf(const Expression& index, size_t size, const Token& name);

  // ControlFlow.cpp
  Flow run(const Statement& statement);
  Flow runHere(const Statement& statement);
  Flow runScoped(const Statement& statement);
  Flow runIf(const Statement& statement);
  Flow runSwitch(const Statement& statement);
  Flow runFor(const Statement& statement);
  Flow runWhile(const Statement& statement);
  /// Runs turns of a loop while `startTurn` holds, and then `afterwards` unless the loop was left.
  Flow unroll(const Statement& loop, const std::function<bool()>& startTurn,
              const std::function<void()>& afterwards = {});
  Flow runTurn(const Statement& body);
  void loopInShots(const Statement& loop, const std::function<void()>& startTurn,
                   const std::function<Formula()>& goesOn);
  std::vector<Value> elementsOf(const Expression& collection);
  void runBranch(const Statement& statement);
  void jumpFor(Flow flow);
  Flow leave(const Statement& statement);
  /// Settles what the statement may change, before instructions that only some shots run.
  void settleFor(const Statement& statement);
  void settleResults();
  static bool mayEnd(const Statement& statement);

  // Subroutines.cpp
  Value call(const Token& name, const Statement& def, const std::vector<const Expression*>& given);
  Symbol bind(const Statement& parameter, const Expression& argument);

  // Operations.cpp: what acts on qubits.
  void callGate(const Statement& statement);
  std::vector<Modifier> modifiersOf(const Statement& statement);
  void applyModified(const GateDefinition& gate, const std::vector<Modifier>& modifiers,
                     const std::vector<size_t>& qubits, const std::vector<Angle>& angles);
  void apply(const GateDefinition& gate, const std::vector<size_t>& qubits,
             const std::vector<Angle>& angles);
  void expand(const GateDefinition& gate, const std::vector<size_t>& qubits,
              const std::vector<Angle>& angles);
  Value qubitsOf(const Expression& operand);
  Value physicalQubit(const Token& token);
  /// Calls `once` for each choice of qubits, and for each element of whole registers.
  void forEachUse(const Token& word, const std::vector<Value>& operands,
                  const std::function<void(const std::vector<size_t>&, size_t turn)>& once);
  Value measure(const Expression& measurement, const Reference* target);
  void runOnQubits(const Statement& statement);

  // Pragmas.cpp
  void runPragma(const Statement& statement);
  std::vector<complex128> matrixOf(const Expression& rows);

  Reading reading_;
  Dialect dialect_;
  /// Tokens and names point into these.
  std::deque<Source> sources_;
  ProgramBuilder out_;
  Memory memory_{out_};
  Gates gates_{dialect_};
  std::unordered_map<std::string_view, Statement> defs_;
  std::deque<Scope> scopes_{1};
  std::deque<Frame> frames_;
  std::deque<HeldCall> held_;
  /// The global registers of bits, and the variables that are declared as outputs.
  std::vector<std::pair<std::string_view, Reference>> registers_;
  std::vector<std::pair<std::string_view, Reference>> outputs_;
  std::vector<size_t> ends_;
  /// How many jumps have been written for break, continue, return and end.
  size_t escapes_ = 0;
  /// Version 2's `if` tests this before each repeat of its operation.
  std::optional<Formula> guard_;

  /// How many of each are open around the present statement.
  int includes_ = 0;
  int nesting_ = 0;
  int branches_ = 0;
  int loopsInShots_ = 0;
  int gateBodies_ = 0;
  /// Whether the present calls are parts of a gate, and so get no noise of their own.
  bool muted_ = false;
  bool inAngle_ = false;
  bool usesPhysicalQubits_ = false;
  bool hasChannels_ = false;
  bool aDefEnds_ = false;
  size_t registerBits_ = 0;
  /// What the calls are expected to take, what has been run, and the length of all angles.
  double work_ = 0;
  double steps_ = 0;
  size_t angleOps_ = 0;
};

/// Gives a variable another value while it lives.
template <class T>
class Setting {
 public:
  Setting(T& variable, T value)
      : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
  ~Setting() { variable_ = old_; }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;

 private:
  T& variable_;
  T old_;
};

}  // namespace paddle::qasm
