#include "paddle/function/map/text/Syntax.h"

#include <algorithm>
#include <cmath>

#include "paddle/math/base/Fail.h"

namespace paddle::map {
namespace {

constexpr size_t kMaxArrays = 256;

bool continuesCharacter(char byte) { return (byte & 0xc0) == 0x80; }

}  // namespace

void Syntax::refuse(size_t place, const std::string& message) const {
  constexpr size_t kContext = 60;
  const auto characters = [&](size_t from) {
    return place - from - std::count_if(&text[from], &text[place], continuesCharacter);
  };
  const size_t start = place == 0 ? 0 : text.rfind('\n', place - 1) + 1;
  size_t first = std::max(start, place - std::min(place, kContext));
  size_t end = std::min({text.find('\n', place), text.size(), place + kContext});
  while (first < place && continuesCharacter(text[first])) ++first;
  while (end > place && continuesCharacter(text[end])) --end;
  std::string shown = text.substr(first, end - first);
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  fail("line {}, column {}: {}\n  {}\n  {:>{}}", 1 + std::count(text.data(), &text[start], '\n'),
       1 + characters(start), message, shown, '^', 1 + characters(first));
}

std::optional<Number> builtinNumber(const std::string& name) {
  if (name == "pi") return Number{Kind::kReal, M_PI};
  if (name == "inf") return Number{Kind::kReal, INFINITY};
  if (name == "nan") return Number{Kind::kReal, NAN};
  return std::nullopt;
}

Roles rolesOf(const Syntax& syntax, const std::set<std::string>& numbers) {
  Roles roles;
  const auto add = [&](std::vector<int>& list, int name) {
    if (roles.inputs.size() + roles.outputs.size() == kMaxArrays) {
      syntax.refuse(syntax.names[name].place,
                    fmt::format("there are more than {} arrays, which is the limit", kMaxArrays));
    }
    list.push_back(name);
  };
  for (size_t i = 0; i < syntax.names.size(); ++i) {
    const Name& name = syntax.names[i];
    if (!name.isAssigned && numbers.count(name.text) == 0 && !builtinNumber(name.text))
      add(roles.inputs, static_cast<int>(i));
  }
  for (const Statement& statement : syntax.statements) {
    const Name& name = syntax.names[statement.name];
    if (numbers.count(name.text) > 0) {
      syntax.refuse(statement.place,
                    name.text + " is given as a number, but only an array can be written");
    }
    if (!name.isTemporary() &&
        std::count(roles.outputs.begin(), roles.outputs.end(), statement.name) == 0)
      add(roles.outputs, statement.name);
  }
  if (roles.outputs.empty())
    syntax.refuse(syntax.text.size(), "there is no result: assign a name that has no _ in front");
  return roles;
}

Numbers foldNumbers(const Syntax& syntax, const std::map<std::string, Number>& given) {
  Numbers ofNames;
  for (const Name& name : syntax.names) {
    const auto found = given.find(name.text);
    ofNames.push_back(name.isAssigned        ? std::nullopt
                      : found != given.end() ? found->second
                                             : builtinNumber(name.text));
  }
  Numbers values;
  values.reserve(syntax.terms.size());
  const auto valueOf = [&](const Term& term) -> std::optional<Number> {
    if (term.op == Op::kNumber) return term.number;
    if (term.op == Op::kName) return ofNames[term.name];
    if (!term.isOperator || !values[term.args.front()] || !values[term.args.back()])
      return std::nullopt;
    try {
      return applyOperator(*term.operation, *values[term.args.front()], *values[term.args.back()]);
    } catch (const Exception& error) {
      syntax.refuse(term.place, error.what());
    }
  };
  for (const Statement& statement : syntax.statements) {
    while (static_cast<int>(values.size()) <= statement.value)
      values.push_back(valueOf(syntax.terms[values.size()]));
    if (syntax.names[statement.name].isTemporary()) ofNames[statement.name] = values.back();
  }
  return values;
}

}  // namespace paddle::map
