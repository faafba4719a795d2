#include <utility>

#include "paddle/function/circuit/qasm/Syntax.h"

namespace paddle::qasm {
namespace {

bool assigns(const Token& token) {
  return token.isOneOf({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "**="});
}

Statement withItems(Statement statement, Expression first, Expression second = {}) {
  statement.items.push_back(std::move(first));
  statement.items.push_back(std::move(second));
  return statement;
}

}  // namespace

bool isKeyword(std::string_view word, int version) {
  const Token token{Token::kName, word};
  return token.isOneOf({"OPENQASM", "include", "qreg", "creg", "gate", "opaque", "measure", "reset",
                        "barrier", "if", "U", "pi"}) ||
         (version == 3
              ? token.isOneOf({"qubit",         "bit",     "input", "output", "else",    "delay",
                               "true",          "false",   "while", "for",    "switch",  "break",
                               "continue",      "end",     "def",   "return", "extern",  "ctrl",
                               "negctrl",       "inv",     "pow",   "let",    "const",   "int",
                               "uint",          "float",   "angle", "bool",   "complex", "array",
                               "duration",      "stretch", "box",   "cal",    "defcal",  "pragma",
                               "defcalgrammar", "π",       "tau",   "τ",      "euler",   "ℇ"})
              : token.isOneOf({"sin", "cos", "tan", "exp", "ln", "sqrt", "asin", "acos", "atan"}));
}

int Parser::version() {
  if (atEnd()) lexer_.peek().refuse("the file has no statement");
  if (!lexer_.accept("OPENQASM")) {
    bool includes3 = false;
    for (Lexer ahead = lexer_; ahead.peek().kind != Token::kEnd; ahead.take()) {
      const Token& token = ahead.peek();
      if (token.isOneOf({"qreg", "opaque", "\"qelib1.inc\"", "\"hqslib1.inc\""})) return 2;
      if (token.kind == Token::kHardwareQubit || token.text == "qubit") return 3;
      includes3 = includes3 || token.text == "\"stdgates.inc\"";
    }
    return includes3 ? 3 : 2;
  }
  const std::string_view number = lexer_.peek().text;
  const bool is3 = number.substr(0, number.find('.')) == "3";
  if (!is3 && number != "2.0" && number != "2") lexer_.refuseNext("the version 2.0 or 3.0");
  lexer_.take();
  if (lexer_.peek().text != ";") lexer_.refuseNext("';'");
  return is3 ? 3 : 2;
}

Statement Parser::ended(Statement statement) {
  lexer_.expect(";");
  return statement;
}

Statement Parser::block() {
  Statement result{Statement::kBlock, lexer_.peek()};
  lexer_.expect("{");
  while (!lexer_.accept("}")) result.body.push_back(statement());
  return result;
}

Statement Parser::statement() {
  const Nested nested(*this);
  const bool in3 = dialect_.version == 3;
  const Token word = lexer_.peek();
  if (lexer_.accept(";")) return {Statement::kBlock, word};
  if (in3 && word.text == "{") return block();
  if (in3 && word.isOneOf({"#", "pragma"})) return pragma(word);
  if (in3 && word.text == "@") {  // An annotation is for other tools.
    lexer_.skipLine(word);
    return {Statement::kBlock, word};
  }
  if (startsType() || word.isOneOf({"qreg", "creg"})) return declaration(word);
  lexer_.expect(Token::kName, "a statement");
  if (word.text == "include")
    return ended(
        {Statement::kInclude, word, lexer_.expect(Token::kString, "a file name in quotes")});
  if (word.isOneOf({"gate", "opaque"})) return gate(word);
  if (word.text == "if") return ifStatement(word);
  if (word.text == "barrier") return withOperands({Statement::kBarrier, word});
  return in3 ? onlyInVersion3(word) : operation(word);
}

Statement Parser::onlyInVersion3(const Token& word) {
  if (word.isOneOf({"const", "input", "output"})) return declaration(word);
  if (word.isOneOf({"extern", "cal", "defcal", "defcalgrammar"}))
    word.refuse(word.shown() + " is not supported, since it needs what lies outside the program");
  if (word.text == "def") return def(word);
  if (word.text == "for") return forStatement(word);
  if (word.text == "switch") return switchStatement(word);
  if (word.text == "break") return ended({Statement::kBreak, word});
  if (word.text == "continue") return ended({Statement::kContinue, word});
  if (word.text == "end") return ended({Statement::kEnd, word});
  if (word.text == "nop" && lexer_.peek().kind == Token::kHardwareQubit)
    return withOperands({Statement::kBarrier, word});
  if (word.text == "delay")
    return withOperands(withItems({Statement::kDelay, word}, enclosed("[", "]")));
  if (word.text == "return") {
    return ended(withItems({Statement::kReturn, word},
                           lexer_.peek().text == ";" ? Expression() : expression()));
  }
  if (word.text == "let") {
    const Token alias = name();
    lexer_.expect("=");
    return ended(withItems({Statement::kLet, word, alias}, expression()));
  }
  if (word.text == "box") {
    if (lexer_.peek().text == "[") enclosed("[", "]");
    return block();
  }
  if (word.text != "while") return operation(word);
  Statement loop = withItems({Statement::kWhile, word}, enclosed("(", ")"));
  loop.body.push_back(statement());
  return loop;
}

// The size of a `qreg` or a `creg` follows its name.
Statement Parser::parameter() {
  Statement result{Statement::kDeclare, lexer_.peek()};
  if (lexer_.peek().isOneOf({"readonly", "const", "mutable"})) lexer_.take();
  const bool sizeLast = lexer_.peek().isOneOf({"qreg", "creg"});
  result.items.push_back(sizeLast ? Expression{Expression::kType, lexer_.take()} : type());
  result.name = name();
  if (sizeLast && (dialect_.version != 3 || lexer_.peek().text == "["))
    result.items[0].items.push_back(enclosed("[", "]"));
  return result;
}

Statement Parser::declaration(const Token& qualifier) {
  Statement result = parameter();
  result.word = qualifier;
  result.items.push_back(dialect_.version == 3 && lexer_.accept("=") ? expression() : Expression());
  return ended(std::move(result));
}

Statement Parser::gate(const Token& word) {
  Statement result{Statement::kGate, word, name()};
  const bool opaque = word.text == "opaque";
  if (lexer_.accept("(")) list(")", [&] { result.items.push_back({Expression::kName, name()}); });
  list(opaque ? ";" : "{", [&] { result.operands.push_back({Expression::kName, name()}); });
  while (!opaque && !lexer_.accept("}")) result.body.push_back(statement());
  return result;
}

Statement Parser::def(const Token& word) {
  Statement result{Statement::kDef, word, name()};
  result.body.emplace_back();
  lexer_.expect("(");
  list(")", [&] { result.body.push_back(parameter()); });
  result.items.push_back(lexer_.accept("->") ? type() : Expression());
  result.body[0] = block();
  return result;
}

Statement Parser::ifStatement(const Token& word) {
  Statement result = withItems({Statement::kIf, word}, enclosed("(", ")"));
  if (dialect_.version != 3) {
    const Token guarded = lexer_.expect(Token::kName, "a gate, measure or reset");
    const bool isBarrier = guarded.text == "barrier";
    if (guarded.text == "if" || (isBarrier && !dialect_.hasClassical))
      guarded.refuse("an if can guard only a gate, measure or reset");
    result.body.push_back(isBarrier ? withOperands({Statement::kBarrier, guarded})
                                    : operation(guarded));
    return result;
  }
  result.body.push_back(statement());
  if (lexer_.accept("else")) result.body.push_back(statement());
  return result;
}

// Qiskit has written loops without a type.
Statement Parser::forStatement(const Token& word) {
  Statement loop{Statement::kFor, word};
  loop.items.push_back(startsType() ? type() : Expression());
  loop.name = name();
  lexer_.expect("in");
  const bool isRange = lexer_.accept("[");
  loop.items.push_back(isRange ? rangeOrExpression() : expression());
  if (isRange && loop.items[1].kind != Expression::kRange) lexer_.refuseNext("':'");
  if (isRange) lexer_.expect("]");
  loop.body.push_back(statement());
  return loop;
}

Statement Parser::switchStatement(const Token& word) {
  Statement result = withItems({Statement::kSwitch, word}, enclosed("(", ")"));
  lexer_.expect("{");
  while (!lexer_.accept("}")) {
    if (!result.body.empty() && result.body.back().items.empty())
      lexer_.refuseNext("'}' after the default");
    std::vector<Expression> labels;
    if (!lexer_.accept("default")) {
      lexer_.expect("case");
      do {
        labels.push_back(expression());
      } while (lexer_.accept(",") && lexer_.peek().text != "{");
    }
    result.body.push_back(block());
    result.body.back().items = std::move(labels);
  }
  return result;
}

Statement Parser::withOperands(Statement statement) {
  list(";", [&] { statement.operands.push_back(operand()); });
  return statement;
}

// A call, a measurement, a reset or an assignment, whose first word has been taken.
Statement Parser::operation(const Token& word) {
  if (word.text == "reset") {
    Statement reset{Statement::kReset, word};
    reset.operands.push_back(operand());
    return ended(std::move(reset));
  }
  if (word.text == "measure") {
    Expression measurement{Expression::kMeasure, word};
    measurement.items.push_back(operand());
    if (dialect_.version == 3 && lexer_.accept(";"))
      return withItems({Statement::kExpression, word}, std::move(measurement));
    const Token arrow = lexer_.peek();
    lexer_.expect("->");
    return ended(withItems({Statement::kAssign, arrow}, operand(), std::move(measurement)));
  }
  if (lexer_.peek().text == "[" || assigns(lexer_.peek())) {
    if (dialect_.version != 3 && !dialect_.hasClassical)
      word.refuse("an assignment needs OpenQASM 3, or include \"hqslib1.inc\";");
    Expression target = indexed({Expression::kName, word});
    if (!assigns(lexer_.peek())) lexer_.refuseNext("'='");
    const Token sign = lexer_.take();
    return ended(withItems({Statement::kAssign, sign}, std::move(target), expression()));
  }
  Statement call{Statement::kCall, word, word};
  while (dialect_.version == 3 && call.name.isOneOf({"ctrl", "negctrl", "inv", "pow"})) {
    Expression& modifier = call.modifiers.emplace_back(Expression{Expression::kCall, call.name});
    if (call.name.text == "pow" || (call.name.text != "inv" && lexer_.peek().text == "("))
      modifier.items.push_back(enclosed("(", ")"));
    lexer_.expect("@");
    call.name = lexer_.expect(Token::kName, "a gate");
  }
  if (lexer_.accept("(")) list(")", [&] { call.items.push_back(angle()); });
  return withOperands(std::move(call));
}

// A pragma fills its line. Only Braket's noise and unitaries change the state, and the
// specification has all others ignored.
Statement Parser::pragma(const Token& word) {
  Statement result{Statement::kBlock, word};
  lexer_.keepToLine(word);
  if (word.text == "#") lexer_.expect("pragma");
  if (lexer_.accept("braket") && (lexer_.accept("noise") || lexer_.peek().text == "unitary")) {
    result = {Statement::kPragma, word, name()};
    lexer_.expect("(");
    list(")", [&] { result.items.push_back(expression()); });
    do {
      result.operands.push_back(operand());
    } while (lexer_.accept(","));
    lexer_.accept(";");
    if (!atEnd()) lexer_.refuseNext("the end of the line");
  }
  lexer_.skipLine(word);
  return result;
}

}  // namespace paddle::qasm
