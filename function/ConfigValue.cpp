#include "paddle/function/ConfigValue.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace paddle {

bool ConfigValue::isSameAs(const ConfigValue& other) const {
  if (value_.type() != other.value_.type()) return false;
  if (const auto* text = std::any_cast<std::string>(&value_))
    return *text == *std::any_cast<std::string>(&other.value_);
  const auto same = [](const Number& a, const Number& b) {
    return a == b && std::signbit(a.real()) == std::signbit(b.real()) &&
           std::signbit(a.imag()) == std::signbit(b.imag());
  };
  return numbers_ && other.numbers_ &&
         std::equal(numbers_->begin(), numbers_->end(), other.numbers_->begin(),
                    other.numbers_->end(), same);
}

std::string ConfigValue::toString() const {
  constexpr size_t kShownBytes = 60;
  if (const auto* flag = std::any_cast<bool>(&value_)) return *flag ? "true" : "false";
  if (const auto* text = std::any_cast<std::string>(&value_)) {
    return fmt::format("{:?}{}", text->substr(0, kShownBytes),
                       text->size() > kShownBytes ? "..." : "");
  }
  if (!numbers_) return "an object";
  std::vector<std::string> items;
  for (const Number& number : *numbers_) {
    const std::optional<int64_t> integer = fit<int64_t>(number);
    const complex128 value(number);
    items.push_back(integer             ? fmt::to_string(*integer)
                    : value.imag() == 0 ? fmt::to_string(value.real())
                                        : fmt::format("{}{:+}i", value.real(), value.imag()));
  }
  return fmt::to_string(fmt::join(items, ","));
}

}  // namespace paddle
