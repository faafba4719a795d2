#include "paddle/function/SavedType.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "paddle/math/base/Fail.h"

namespace paddle {

using nlohmann::json;

json saveReal(double number) { return fmt::to_string(number); }

double loadReal(const json& saved) {
  const auto text = saved.get<std::string>();
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) fail("{:?} is no number", text);
  return number;
}

json saveNumbers(const std::vector<complex128>& numbers) {
  json saved = json::array();
  for (const complex128 number : numbers)
    saved.push_back(json::array({saveReal(number.real()), saveReal(number.imag())}));
  return saved;
}

std::vector<complex128> loadNumbers(const json& saved) {
  std::vector<complex128> numbers;
  for (const json& pair : saved) numbers.emplace_back(loadReal(pair.at(0)), loadReal(pair.at(1)));
  return numbers;
}

}  // namespace paddle
