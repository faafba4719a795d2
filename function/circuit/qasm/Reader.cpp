#include "paddle/function/circuit/qasm/Reader.h"

#include <filesystem>
#include <iterator>
#include <numeric>

#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"

namespace paddle {
namespace qasm {
namespace {

constexpr size_t kMaxFiles = 1000;
constexpr size_t kMaxClbits = 100000;

ClassicalRegister::Format formatOf(const Type& type) {
  if (type.kind == Type::kInt) return ClassicalRegister::kSigned;
  if (type.kind == Type::kUint) return ClassicalRegister::kUnsigned;
  return type.kind >= Type::kReal ? ClassicalRegister::kReal : ClassicalRegister::kBits;
}

}  // namespace

std::string contentsOf(const std::string& path) {
  std::ifstream stream = openFile(path);
  return {std::istreambuf_iterator<char>(stream), {}};
}

Program Reader::read(Source source, const QubitCheck& check) {
  Parser parser(sources_.emplace_back(std::move(source)), dialect_);
  dialect_.version = parser.version();
  readAll(parser);
  showResults();
  for (const size_t end : ends_) out_.land(end);
  if (!reading_.noise && !hasChannels_ && out_.qubits() <= Circuit::kMaxQubits) {
    reading_.lowest = SIZE_MAX;
    if (check) check(static_cast<int>(out_.qubits()));
  }
  for (; !held_.empty(); held_.pop_front()) {
    const HeldCall& call = held_.front();
    call.name.locate(
        [&] { out_.fill(call.place, [&] { apply(*call.gate, call.qubits, *call.angles); }); });
  }
  std::vector<std::string> names;
  names.reserve(sources_.size());
  for (const Source& each : sources_) names.push_back(each.name);
  out_.setSources(std::move(names));
  return std::move(out_).finish(reading_);
}

void Reader::readAll(Parser& parser) {
  while (!parser.atEnd()) {
    Statement statement = parser.statement();
    if (statement.kind == Statement::kInclude) {
      include(statement.name);
    } else if (statement.kind == Statement::kGate || statement.kind == Statement::kDef) {
      define(std::move(statement));
    } else {
      run(statement);
    }
  }
}

void Reader::include(const Token& file) {
  namespace fs = std::filesystem;
  const std::string_view text = file.text.substr(1, file.text.size() - 2);
  if (gates_.include(file, text)) {
    for (const std::string& name : standardGateNames()) {
      if (gates_.reserves(name) && (gates_.isOwn(name) || findSymbol(name) != nullptr))
        file.refuse("this defines the gate " + name + ", but that name is taken");
    }
    return;
  }
  if (includes_ >= kMaxNesting || sources_.size() > kMaxFiles) {
    file.refuse(fmt::format("more than {} includes, or {} nested ones; does a file include itself?",
                            kMaxFiles, kMaxNesting));
  }
  const Setting deeper(includes_, includes_ + 1);
  const fs::path name = text;
  const fs::path beside = fs::path(file.source->name).parent_path() / name;
  std::error_code ignored;
  const std::string path = fs::exists(beside, ignored) ? beside : name;
  file.locate([&] {
    if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
      fail("{} is not a regular file", path);
    sources_.push_back({path, contentsOf(path)});
  });
  Parser inner(sources_.back(), dialect_);
  readAll(inner);
}

void Reader::define(Statement statement) {
  checkName(statement.name, true);
  if (statement.kind == Statement::kDef) {
    const std::string_view name = statement.name.text;
    aDefEnds_ = aDefEnds_ || mayEnd(statement);
    defs_.emplace(name, std::move(statement));
    return;
  }
  for (const auto* names : {&statement.items, &statement.operands}) {
    for (const Expression& local : *names) checkName(local.token, false);
  }
  gates_.define(std::move(statement));
}

void Reader::checkName(const Token& name, bool isGlobal) const {
  if (isKeyword(name.text, dialect_.version)) name.refuse(name.shown() + " is a reserved word");
  if (dialect_.version != 3 && !dialect_.hasClassical && (name.text[0] < 'a' || name.text[0] > 'z'))
    name.refuse("a name must start with a lower-case letter, and " + name.shown() + " does not");
  if (!isGlobal) return;
  if (gates_.reserves(name.text)) name.refuse(name.shown() + " is already a standard gate");
  if (gates_.isOwn(name.text) || defs_.count(name.text) + scopes_[0].symbols.count(name.text) > 0)
    name.refuse(name.shown() + " is already defined");
}

void Reader::addSymbol(const Token& name, Symbol symbol) {
  checkName(name, scopes_.size() == 1);
  if (!scopes_.back().symbols.emplace(name.text, std::move(symbol)).second)
    name.refuse(name.shown() + " is already defined");
}

const Reader::Symbol* Reader::findSymbol(std::string_view name, bool* isOutside) const {
  for (size_t at = scopes_.size(); at-- > 0;) {
    const Scope& scope = scopes_[at];
    if (const auto found = scope.symbols.find(name); found != scope.symbols.end())
      return &found->second;
    if (!scope.isCall) continue;
    at = 1;
    if (isOutside != nullptr) *isOutside = true;
  }
  return nullptr;
}

Reference Reader::newVariable(const Type& type) const {
  return Reference::fresh(type, loopsInShots_ > 0 || !ends_.empty());
}

size_t Reader::qubitLimit() const {
  constexpr size_t kMostWithIdleOnes = 100000;
  return reading_.lowest > Circuit::kMaxQubits ? Circuit::kMaxQubits : kMostWithIdleOnes;
}

void Reader::declare(const Statement& statement) {
  const Token& name = statement.name;
  const Expression& given = statement.items[1];
  const bool isGlobal = scopes_.size() == 1;
  const Type type = typeOf(statement.items[0]);
  if (!isGlobal && (type.kind == Type::kQubits || statement.word.isOneOf({"input", "output"})))
    statement.word.refuse(statement.word.shown() + " is allowed only at the top level");
  if (given.kind != Expression::kNone &&
      (type.kind == Type::kQubits || statement.word.text == "input"))
    given.token.refuse(name.shown() + " cannot have an initial value");
  if (type.kind == Type::kQubits) return declareQubits(statement, type);
  if (statement.word.text == "input") return declareInput(statement, type);
  if (statement.word.text == "const") {
    if (given.kind == Expression::kNone)
      name.refuse("the constant " + name.shown() + " has no value");
    const Value value = evaluateAs(given, type);
    if (!value.isConstant()) name.refuse("the value of " + name.shown() + " is not a constant");
    return addSymbol(name, value);
  }
  const Reference variable = newVariable(type);
  if (given.kind == Expression::kMeasure) {
    measure(given, &variable);
  } else if (given.kind != Expression::kNone) {
    memory_.store(variable, evaluateAs(given, type));
  } else if (statement.items[0].token.text == "stretch") {
    memory_.store(variable, evaluate({Expression::kUnknownDuration, name}));
  }
  variable.runs[0].variable->isUsed = given.kind != Expression::kNone;
  addSymbol(name, variable);
  if (statement.word.text == "output") {
    if (type.kind != Type::kBits && type.kind < Type::kComplex && type.width > 64)
      name.refuse("an output that is a number may have at most 64 bits");
    outputs_.emplace_back(name.text, variable);
  } else if (isGlobal && type.kind == Type::kBits && type.dims.empty()) {
    registerBits_ += type.width;
    if (registerBits_ > kMaxClbits)
      name.refuse(
          fmt::format("{} passes the limit of {} classical bits", name.shown(), kMaxClbits));
    registers_.emplace_back(name.text, variable);
  }
}

void Reader::declareQubits(const Statement& statement, const Type& type) {
  const Token& name = statement.name;
  if (usesPhysicalQubits_) name.refuse("declared qubits cannot be mixed with $0, $1 and so on");
  if (type.width > qubitLimit() - out_.qubits())
    name.refuse(fmt::format("{} passes the limit of {} qubits", name.shown(), qubitLimit()));
  std::vector<size_t> qubits(type.width);
  std::iota(qubits.begin(), qubits.end(), out_.qubits());
  out_.declareQubits(out_.qubits() + type.width);
  addSymbol(name, Value::ofQubits(std::move(qubits), type.whole));
}

// A parameter is a real number. A shot converts one of another type, and checks that it fits.
void Reader::declareInput(const Statement& statement, const Type& type) {
  const Token& name = statement.name;
  if (!type.dims.empty() || type.kind > Type::kReal || (type.isInteger() && type.width > 64))
    name.refuse(fmt::format("an input of the type {} is not supported", type.name()));
  const Value real = Value::real(out_.addParameter(std::string(name.text)));
  const Reference variable = newVariable(type.isInteger() ? type : real.type);
  if (type.isInteger()) {
    const Value value = convert(convert(real, {Type::kInt, 64}), type);
    out_.require(applyBinary("==", toReal(value), real).bits,
                 fmt::format("{}: the value of the input {} is no {}", name.place(), name.text,
                             type.name()));
    memory_.store(variable, value);
  } else {
    memory_.store(variable, real);
  }
  addSymbol(name, variable);
}

// An array, a complex number or a duration is shown as its parts.
void Reader::showResults() {
  for (const auto& [name, variable] : outputs_.empty() ? registers_ : outputs_) {
    const Type& type = variable.type;
    const size_t address = memory_.settle(*variable.runs[0].variable);
    const size_t each = type.kind >= Type::kReal ? 64 : type.width;
    size_t done = 0;
    do {
      out_.show({std::string(name), address + done, each, formatOf(type)},
                !outputs_.empty() || variable.runs[0].variable->isUsed);
      done += each;
    } while (done < type.bits());
  }
}

void Reader::count(const Token& word, double& total, double more) {
  constexpr double kMaxWork = 2e7;
  total += more;
  if (total > kMaxWork)
    word.refuse(fmt::format("the file expands to more than {:.0f} operations", kMaxWork));
}

}  // namespace qasm

Program parseQasm(std::string text, const std::string& name, const QubitCheck& check,
                  const Reading& reading) {
  return qasm::Reader(reading).read({name, std::move(text)}, check);
}

Program readQasm(const std::string& path, const QubitCheck& check, const Reading& reading) {
  return parseQasm(qasm::contentsOf(path), path, check, reading);
}

}  // namespace paddle
