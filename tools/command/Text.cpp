#include "paddle/tools/command/Text.h"

#include <charconv>

#include "paddle/function/Function.h"
#include "paddle/function/Suggest.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

// Removes a number from the start of `text`.
template <class T>
std::optional<T> takeNumber(std::string_view& text) {
  const size_t sign = text.size() > 1 && text[0] == '+' && text[1] != '-' ? 1 : 0;
  T value{};
  const auto [end, error] = std::from_chars(text.data() + sign, text.data() + text.size(), value);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

template <class T>
std::optional<T> parseNumber(std::string_view text) {
  const std::optional<T> value = takeNumber<T>(text);
  return text.empty() ? value : std::nullopt;
}

// Such as 2, 0.5i or 1-2j.
std::optional<complex128> parseComplex(std::string_view text) {
  if (text.empty() || (text.back() != 'i' && text.back() != 'j')) return parseNumber<double>(text);
  text.remove_suffix(1);
  const std::optional<double> first = takeNumber<double>(text);
  if (!first) return std::nullopt;
  if (text.empty()) return complex128(0, *first);
  const std::optional<double> second = parseNumber<double>(text);
  if (!second || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  return complex128(*first, *second);
}

std::optional<bool> parseBool(const std::string& text) {
  if (text == "true" || text == "True" || text == "1") return true;
  if (text == "false" || text == "False" || text == "0") return false;
  return std::nullopt;
}

template <class T>
std::optional<std::vector<T>> parseList(const std::string& text) {
  std::vector<T> list;
  for (const std::string& item : splitList(text)) {
    const std::optional<T> value = parseNumber<T>(item);
    if (!value) return std::nullopt;
    list.push_back(*value);
  }
  return list;
}

void setKey(FuncConfig& config, const KeySchema& key, const std::string& text) {
  const auto set = [&](const auto& value) {
    if (!value) fail("the key {} must be {}, but is {:?}", key.name, keyTypeName(key.type), text);
    config.set(key.name, *value);
  };
  switch (key.type) {
    case KeyType::kBool:
      return set(parseBool(text));
    case KeyType::kInteger:
      return set(parseNumber<int64_t>(text));
    case KeyType::kReal:
      return set(parseNumber<double>(text));
    case KeyType::kComplex:
      return set(parseComplex(text));
    case KeyType::kIntegerList:
      return set(parseList<int64_t>(text));
    case KeyType::kText:
      return set(std::optional(text));
    case KeyType::kRealList:
      return set(parseList<double>(text));
    case KeyType::kObject:
      return set(std::optional<bool>());
  }
}

}  // namespace

std::vector<std::string> splitList(const std::string& text) {
  std::vector<std::string> items;
  for (size_t start = 0; !text.empty() && start <= text.size(); start += items.back().size() + 1) {
    items.push_back(text.substr(start, text.find(',', start) - start));
  }
  return items;
}

std::string functionTypeOf(const std::string& word) {
  const std::vector<std::string> types = functionTypes();
  const bool isName = FunctionBase::funcRegistrar_.hasType(word);
  for (const std::string& type : types) {
    if (type == (isName ? typeOfFunction(word) : word)) return type;
  }
  fail("unknown function {:?}{}", word, suggest(word, types));
}

std::map<std::string, double> parseNamedNumbers(const std::string& text) {
  std::map<std::string, double> numbers;
  for (const std::string& item : splitList(text)) {
    const size_t equals = item.find('=');
    const auto value = parseNumber<double>(item.substr(equals + 1));
    if (equals == std::string::npos || !value) fail("expected NAME=NUMBER, but got {:?}", item);
    if (!numbers.emplace(item.substr(0, equals), *value).second)
      fail("{} is given twice", item.substr(0, equals));
  }
  return numbers;
}

FuncConfig parseConfig(const std::vector<std::string>& words, const FunctionSchema& schema) {
  FuncConfig config;
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    if (equals == std::string::npos) fail("expected KEY=VALUE, but got {:?}", word);
    setKey(config, schema.key(word.substr(0, equals)), word.substr(equals + 1));
  }
  return config;
}

}  // namespace paddle
