#include "paddle/function/ConfigValue.h"

#include <fmt/ranges.h>

namespace paddle {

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
