// How an object that a key holds goes into a saved call. Its family says so, and check/ only asks.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "paddle/function/FuncConfig.h"

namespace paddle {

struct SavedType {
  /// Marks the type in a saved call, so it never changes.
  const char* name;
  /// Null if the value is of another type.
  nlohmann::json (*save)(const ConfigValue& value);
  /// Sets the key. `format` is that of the saved call, which may be an earlier one.
  void (*load)(const nlohmann::json& saved, int format, const std::string& key, FuncConfig& config);
};

/// Builtins.cpp lists them.
std::vector<SavedType> builtinSavedTypes();

// JSON has no infinity and no NaN, so real numbers are text.
nlohmann::json saveReal(double number);
double loadReal(const nlohmann::json& saved);
nlohmann::json saveNumbers(const std::vector<complex128>& numbers);
std::vector<complex128> loadNumbers(const nlohmann::json& saved);

}  // namespace paddle
