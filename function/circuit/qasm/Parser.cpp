#include <algorithm>
#include <charconv>
#include <deque>
#include <filesystem>
#include <iterator>
#include <optional>
#include <utility>

#include "paddle/function/circuit/qasm/ConditionParser.h"
#include "paddle/function/circuit/qasm/Expansion.h"
#include "paddle/function/circuit/qasm/Operands.h"
#include "paddle/function/circuit/qasm/Qasm.h"
#include "paddle/math/Fail.h"
#include "paddle/math/io/File.h"

namespace paddle {
namespace qasm {
namespace {

constexpr size_t kMaxFiles = 1000;

std::string contentsOf(const std::string& path) {
  std::ifstream stream = openFile(path);
  return {std::istreambuf_iterator<char>(stream), {}};
}

class Parser {
 public:
  Listing parse(Source source, const QubitCheck& check) {
    Lexer lexer(sources_.emplace_back(std::move(source)), version_);
    if (lexer.peek().kind == Token::kEnd) lexer.peek().refuse("the file has no statement");
    version_ = 2;
    if (lexer.accept("OPENQASM")) {
      const std::string_view number = lexer.peek().text;
      if (number.substr(0, number.find('.')) == "3") {
        version_ = 3;
      } else if (number != "2.0" && number != "2") {
        lexer.refuseNext("the version 2.0 or 3.0");
      }
      lexer.take();
      lexer.expect(";");
    }
    while (lexer.peek().kind != Token::kEnd) statement(lexer);
    if (check) check(out_.qubits);
    expansion_.finish();
    for (const Source& read : sources_) out_.sources.push_back(read.name);
    return std::move(out_);
  }

 private:
  void statement(Lexer& lexer) {
    if (lexer.accept(";")) return;
    if (lexer.peek().text == "@") lexer.peek().refuse("an annotation is not supported");
    const Token word = lexer.expect(Token::kName, "a statement");
    const bool in3 = version_ == 3;
    if (word.text == "if") return ifStatement(lexer, word);
    if (word.text == "barrier" || (in3 && word.text == "delay")) return idle(lexer, word);
    const bool declares =
        word.text == "include" || word.text == "qreg" || word.text == "creg" ||
        word.text == "gate" || word.text == "opaque" ||
        (in3 && (word.text == "qubit" || word.text == "bit" || word.text == "input"));
    if (!declares) return operation(lexer, word, std::nullopt);
    if (blocks_ > 0) word.refuse(word.shown() + " is not supported inside an if");
    if (word.text == "include") return include(lexer);
    if (word.text == "gate" || word.text == "opaque")
      return gateDefinition(lexer, word.text == "opaque");
    if (word.text == "input") return input(lexer);
    declaration(lexer, word.text[0] == 'q', word.text == "qubit" || word.text == "bit");
  }

  void include(Lexer& lexer) {
    namespace fs = std::filesystem;
    const Token file = lexer.expect(Token::kString, "a file name in quotes");
    lexer.expect(";");
    const fs::path name = file.text.substr(1, file.text.size() - 2);
    if (name == "qelib1.inc" || name == "stdgates.inc") return symbols_.includeLibrary(file);
    if (++includes_ > kMaxNesting || sources_.size() > kMaxFiles) {
      file.refuse(
          fmt::format("more than {} includes, or {} nested ones; does a file include itself?",
                      kMaxFiles, kMaxNesting));
    }
    const fs::path beside = fs::path(file.source->name).parent_path() / name;
    std::error_code ignored;
    const std::string path = fs::exists(beside, ignored) ? beside : name;
    file.locate([&] {
      if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
        fail("{} is not a regular file", path);
      sources_.push_back({path, contentsOf(path)});
    });
    Lexer inner(sources_.back(), version_);
    while (inner.peek().kind != Token::kEnd) statement(inner);
    --includes_;
  }

  // `qreg q[2];`, or with `sizeFirst` `qubit[2] q;` and `qubit q;`.
  void declaration(Lexer& lexer, bool quantum, bool sizeFirst) {
    Token name = sizeFirst ? lexer.peek() : lexer.expect(Token::kName, "a name");
    Range range{quantum, quantum ? out_.qubits : out_.clbits, 1,
                !sizeFirst || lexer.peek().text == "["};
    if (range.whole) {
      lexer.expect("[");
      range.size = parseCount(lexer, "a size");
      lexer.expect("]");
    }
    if (sizeFirst) name = lexer.expect(Token::kName, "a name");
    if (lexer.peek().text == "=") lexer.peek().refuse("an initial value is not supported");
    lexer.expect(";");
    const size_t limit = quantum ? Circuit::kMaxQubits : kMaxClbits;
    if (range.size > limit - range.first) {
      name.refuse(fmt::format("{} passes the limit of {} {}", name.shown(), limit,
                              quantum ? "qubits" : "classical bits"));
    }
    symbols_.addRegister(name, range);
    if (quantum) {
      if (usesHardwareQubits_) name.refuse("declared qubits cannot be mixed with $0, $1 and so on");
      out_.qubits += static_cast<int>(range.size);
    } else {
      out_.registers.push_back({std::string(name.text), range.first, range.size});
      out_.clbits += range.size;
    }
  }

  void input(Lexer& lexer) {
    if (!lexer.accept("float"))
      lexer.peek().refuse("an input of type " + lexer.peek().shown() +
                          " is not supported; float is");
    if (lexer.accept("[")) {
      parseCount(lexer, "a width");
      lexer.expect("]");
    }
    const Token name = lexer.expect(Token::kName, "a name");
    lexer.expect(";");
    symbols_.addParameter(name);
    parameters_.push_back(Angle::parameter(static_cast<int>(parameters_.size())));
    out_.parameters.emplace_back(name.text);
  }

  void gateDefinition(Lexer& lexer, bool opaque) {
    const Token name = lexer.expect(Token::kName, "a name");
    Scope angles;
    Scope qubits;
    const auto declare = [&](Scope& scope) {
      const Token local = lexer.expect(Token::kName, "a name");
      symbols_.checkSpelling(local);
      if (angles.count(local.text) + qubits.count(local.text) > 0)
        local.refuse(local.shown() + " is repeated");
      scope.emplace(local.text, static_cast<int>(scope.size()));
    };
    if (lexer.accept("(")) parseList(lexer, ")", [&] { declare(angles); });
    parseList(lexer, opaque ? ";" : "{", [&] { declare(qubits); });
    if ((qubits.empty() && version_ != 3) || qubits.size() > Circuit::kMaxQubits) {
      name.refuse(fmt::format("a gate needs 1 to {} qubits", Circuit::kMaxQubits));
    }
    GateDefinition gate{name.text, angles.size(), qubits.size(), nullptr, opaque};
    while (!opaque && !lexer.accept("}")) {
      if (!lexer.accept(";")) callInBody(lexer, angles, qubits, gate);
    }
    if (gate.depth > kMaxNesting)
      name.refuse(fmt::format("gate definitions nest more than {} deep", kMaxNesting));
    symbols_.addGate(name, std::move(gate));
  }

  void callInBody(Lexer& lexer, const Scope& angles, const Scope& qubits, GateDefinition& into) {
    const Token word = lexer.expect(Token::kName, "a gate or '}'");
    if (word.text == "measure" || word.text == "reset" || word.text == "if") {
      word.refuse(word.shown() + " is not allowed in a gate's body");
    }
    const bool barrier = word.text == "barrier";
    GateDefinition::Call call{barrier ? nullptr : &gateNamed(word), parseAngles(lexer, angles)};
    parseList(lexer, ";", [&] {
      const Token qubit = lexer.expect(Token::kName, "a qubit");
      const auto found = qubits.find(qubit.text);
      if (found == qubits.end()) qubit.refuse(qubit.shown() + " is not one of this gate's qubits");
      if (!barrier && std::count(call.qubits.begin(), call.qubits.end(), found->second) > 0) {
        qubit.refuse("the qubit " + qubit.shown() + " is repeated");
      }
      call.qubits.push_back(found->second);
    });
    if (barrier) return;
    checkCounts(word, *call.gate, call.angles.size(), call.qubits.size());
    into.addCall(std::move(call));
  }

  const GateDefinition& gateNamed(const Token& word) {
    if (version_ == 3 && isUnsupportedWord(word.text))
      word.refuse(word.shown() + " is not supported");
    return symbols_.gate(word);
  }

  static std::vector<Expression> parseAngles(Lexer& lexer, const Scope& scope) {
    std::vector<Expression> angles;
    if (lexer.accept("("))
      parseList(lexer, ")", [&] { angles.push_back(parseExpression(lexer, scope)); });
    return angles;
  }

  static void checkCounts(const Token& word, const GateDefinition& gate, size_t angles,
                          size_t qubits) {
    // PennyLane writes qubits after gphase.
    if (angles == gate.angles && (qubits == gate.qubits || gate.qubits == 0)) return;
    word.refuse(fmt::format("{} takes {} parameters and {} qubits, but got {} and {}", word.shown(),
                            gate.angles, gate.qubits, angles, qubits));
  }

  Range operand(Lexer& lexer, bool quantum) {
    if (!quantum || version_ != 3 || lexer.peek().kind != Token::kHardwareQubit) {
      return parseOperand(lexer, symbols_,
                          lexer.expect(Token::kName, quantum ? "a qubit" : "a classical bit"),
                          quantum);
    }
    const Token token = lexer.take();
    int number = Circuit::kMaxQubits;
    std::from_chars(token.text.data() + 1, token.text.data() + token.text.size(), number);
    if (number >= Circuit::kMaxQubits)
      token.refuse(
          fmt::format("{} passes the limit of {} qubits", token.shown(), Circuit::kMaxQubits));
    if (!usesHardwareQubits_ && out_.qubits > 0)
      token.refuse("declared qubits cannot be mixed with " + token.shown());
    usesHardwareQubits_ = true;
    out_.qubits = std::max(out_.qubits, number + 1);
    return {true, static_cast<size_t>(number), 1, false};
  }

  void idle(Lexer& lexer, const Token& word) {
    if (word.text == "delay") {
      lexer.expect("[");
      lexer.expect(lexer.peek().kind == Token::kReal ? Token::kReal : Token::kInteger,
                   "a duration");
      lexer.expect(Token::kName, "a unit of time");
      lexer.expect("]");
    }
    parseList(lexer, ";", [&] { operand(lexer, true); });
  }

  void ifStatement(Lexer& lexer, const Token& word) {
    lexer.expect("(");
    const size_t condition = out_.conditions.size();
    out_.conditions.push_back(parseCondition(lexer, symbols_));
    lexer.expect(")");
    if (version_ == 2) {
      const Token guarded = lexer.expect(Token::kName, "a gate, measure or reset");
      if (guarded.text == "barrier" || guarded.text == "if")
        guarded.refuse("an if can guard only a gate, measure or reset");
      return operation(lexer, guarded, condition);
    }
    if (++blocks_ > kMaxNesting)
      word.refuse(fmt::format("ifs nest more than {} deep", kMaxNesting));
    size_t jump = emit({Instruction::kJumpUnless, condition});
    block(lexer);
    if (lexer.accept("else")) {
      land(std::exchange(jump, emit({Instruction::kJump})));
      block(lexer);
    }
    land(jump);
    --blocks_;
  }

  void block(Lexer& lexer) {
    if (!lexer.accept("{")) return statement(lexer);
    while (!lexer.accept("}")) statement(lexer);
  }

  // A gate, a measurement or a reset. Under version 2's `if`, each repeat tests the condition
  // again.
  void operation(Lexer& lexer, const Token& word, std::optional<size_t> condition) {
    std::vector<Range> operands;
    const auto repeat = [&](const GateDefinition* gate, const auto& once) {
      const size_t repeats = repeatsOf(word, operands);
      expansion_.count(word, gate, repeats);
      for (size_t turn = 0; turn < repeats; ++turn) {
        const size_t jump = condition ? emit({Instruction::kJumpUnless, *condition}) : 0;
        once(turn);
        if (condition) land(jump);
      }
    };
    const Range* assigned = version_ == 3 ? symbols_.findRegister(word.text) : nullptr;
    if (word.text == "measure" || word.text == "reset" ||
        (assigned != nullptr && !assigned->quantum)) {
      operands = measuredOperands(lexer, word);
      return repeat(nullptr, [&](size_t turn) {
        emit({operands.size() == 2 ? Instruction::kMeasure : Instruction::kReset,
              operands.back().element(turn), static_cast<int>(operands[0].element(turn))});
      });
    }
    const GateDefinition& gate = gateNamed(word);
    const auto angles = std::make_shared<std::vector<Angle>>();
    for (const Expression& angle : parseAngles(lexer, symbols_.parameters())) {
      word.locate([&] { angles->push_back(evaluate(angle, parameters_)); });
    }
    parseList(lexer, ";", [&] { operands.push_back(operand(lexer, true)); });
    checkCounts(word, gate, angles->size(), operands.size());
    if (gate.qubits == 0) operands.clear();
    repeat(&gate, [&](size_t turn) {
      expansion_.add({word, &gate, qubitsAt(word, operands, turn), angles, emit({})},
                     repeatsOf(word, operands));
    });
  }

  // The qubits, and for a measurement the bits.
  std::vector<Range> measuredOperands(Lexer& lexer, const Token& word) {
    std::vector<Range> operands(word.text == "reset" ? 1 : 2);
    if (word.text != "measure" && word.text != "reset") {
      operands[1] = parseOperand(lexer, symbols_, word, false);
      if (!lexer.accept("=") || !lexer.accept("measure")) {
        lexer.peek().refuse("a classical assignment is not supported, except of a measurement");
      }
    }
    operands[0] = operand(lexer, true);
    if (word.text == "measure") {
      if (lexer.peek().text == ";")
        word.refuse("a measurement without a classical bit is not supported");
      lexer.expect("->");
      operands[1] = operand(lexer, false);
    }
    lexer.expect(";");
    if (operands[0].whole != operands.back().whole &&
        (version_ == 2 || operands[0].size != operands.back().size)) {
      word.refuse("a measurement takes two registers, or a qubit and a bit");
    }
    return operands;
  }

  size_t emit(const Instruction& instruction) {
    out_.instructions.push_back(instruction);
    return out_.instructions.size() - 1;
  }

  void land(size_t jump) { out_.instructions[jump].target = out_.instructions.size(); }

  int version_ = 0;
  /// Tokens and names point into these.
  std::deque<Source> sources_;
  Symbols symbols_{version_};
  std::vector<Angle> parameters_;
  Listing out_;
  Expansion expansion_{out_};
  bool usesHardwareQubits_ = false;
  int includes_ = 0;
  int blocks_ = 0;
};

}  // namespace
}  // namespace qasm

Program parseQasm(std::string text, const std::string& name, const QubitCheck& check) {
  return arrange(qasm::Parser().parse({name, std::move(text)}, check));
}

Program readQasm(const std::string& path, const QubitCheck& check) {
  return parseQasm(qasm::contentsOf(path), path, check);
}

}  // namespace paddle
