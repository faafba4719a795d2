#include "paddle/function/FuncConfig.h"

namespace paddle {

std::string FuncConfig::toString() const {
  std::string text;
  for (const auto& [key, value] : values_) {
    text += (text.empty() ? "" : " ") + key + "=" + value.toString();
  }
  return text;
}

void FuncConfig::report(const std::string& key, const std::string& fault, Error* error) {
  const Error failure("the key %s %s", key.c_str(), fault.c_str());
  if (error == nullptr) return failure.check();
  *error = failure;
}

}  // namespace paddle
