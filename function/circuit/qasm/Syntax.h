// OpenQASM as trees, before any name is looked up.
#pragma once

#include <vector>

#include "paddle/function/circuit/qasm/Lexer.h"

namespace paddle::qasm {

/// The most that parentheses, blocks, calls, gate definitions or includes may nest.
constexpr int kMaxNesting = 256;

struct GateDefinition;

struct Expression {
  enum Kind {
    kNone,     // A part that was left out.
    kLiteral,  // A number, a string of bits, or a physical qubit.
    kUnit,     // items[0] with the unit `token`, such as ns or im.
    kName,
    kUnary,    // The operator `token` on items[0].
    kChain,    // Its items, combined from the left by each one's `joiner`.
    kPower,    // items[0] ** items[1].
    kCall,     // The function `token` on its items.
    kType,     // The type `token`. Its items are a width, or an array's element type and extents.
    kCast,     // items[1] as the type items[0].
    kIndex,    // items[0], with the further items in brackets.
    kRange,    // A start, a step and an end.
    kList,     // Its items in braces, or in a pragma's brackets.
    kMeasure,  // A measurement of items[0].
    kUnknownDuration,
  };

  Kind kind = kNone;
  Token token;
  std::vector<Expression> items;
  Token joiner;
};

struct Statement {
  enum Kind {
    kBlock,       // `body` in a scope of its own.
    kInclude,     // The file `name`.
    kDeclare,     // `name` of the type items[0], with the value items[1]. `word` may qualify it.
    kLet,         // `name` for items[0].
    kAssign,      // items[0], the operator `word`, and items[1].
    kExpression,  // items[0] for its effects.
    kCall,        // The gate or subroutine `name`, with `modifiers`, `items` and `operands`.
    kReset,       // Of `operands`, as are the next two.
    kBarrier,
    kDelay,   // For the time items[0].
    kIf,      // body[0] if items[0] holds, and else body[1].
    kFor,     // body[0] for each `name` of the type items[0] in items[1].
    kWhile,   // body[0] while items[0] holds.
    kSwitch,  // On items[0]. Each block of `body` has its labels as items, or none.
    kBreak,
    kContinue,
    kReturn,  // With items[0].
    kEnd,
    kGate,    // `name` with the angles `items`, the qubits `operands`, and `body`.
    kDef,     // `name` with the declarations body[1...], the result items[0], and body[0].
    kPragma,  // Braket's noise or unitary `name`, with `items` and `operands`.
  };

  Kind kind = kBlock;
  /// Its first token, unless the kind says otherwise.
  Token word;
  Token name;
  std::vector<Expression> items;
  std::vector<Expression> operands;
  /// Each is a call of ctrl, negctrl, inv or pow.
  std::vector<Expression> modifiers;
  std::vector<Statement> body;
  /// In a gate's body, what `name` meant when that gate was defined.
  const GateDefinition* gate = nullptr;
};

/// Which words and operators a file has.
struct Dialect {
  /// 2, 3, or 0 while it is not known.
  int version = 0;
  /// Whether version 2 has Quantinuum's assignments and expressions.
  bool hasClassical = false;
};

/// Reads one statement at a time, so that a long file is never a whole tree.
class Parser {
 public:
  Parser(const Source& source, const Dialect& dialect)
      : lexer_(source, dialect.version), dialect_(dialect) {}

  /// Takes the version line. Without one, the first word that only one version has decides.
  int version();
  bool atEnd() const { return lexer_.peek().kind == Token::kEnd; }
  Statement statement();

 private:
  // Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser);
    ~Nested() { --depth_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    int& depth_;
  };

  /// Parses `item` until `closing`, which it takes. Commas separate, and one may trail.
  template <class Item>
  void list(std::string_view closing, const Item& item) {
    while (!lexer_.accept(closing)) {
      item();
      if (!lexer_.accept(",")) return lexer_.expect(closing);
    }
  }
  Token name() { return lexer_.expect(Token::kName, "a name"); }
  bool startsType() const;

  // StatementParser.cpp
  Statement ended(Statement statement);
  Statement block();
  Statement onlyInVersion3(const Token& word);
  Statement declaration(const Token& qualifier);
  Statement parameter();
  Statement gate(const Token& word);
  Statement def(const Token& word);
  Statement ifStatement(const Token& word);
  Statement forStatement(const Token& word);
  Statement switchStatement(const Token& word);
  Statement operation(const Token& word);
  Statement pragma(const Token& word);
  Statement withOperands(Statement statement);

  // ExpressionParser.cpp
  Expression expression(int least = 0);
  /// In version 2, ^ is then a power.
  Expression angle();
  Expression unary();
  Expression atom();
  Expression indexed(Expression base);
  Expression operand();
  Expression rangeOrExpression();
  Expression type();
  Expression enclosed(std::string_view opening, std::string_view closing);

  Lexer lexer_;
  const Dialect& dialect_;
  bool inAngle_ = false;
  int depth_ = 0;
};

/// Whether nothing may be declared with this name.
bool isKeyword(std::string_view word, int version);

}  // namespace paddle::qasm
