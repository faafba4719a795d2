// The settings that FunctionBase::init() takes.
#pragma once

#include <map>
#include <string>

#include "paddle/function/ConfigValue.h"
#include "paddle/function/Error.h"

namespace paddle {

/// A function's settings, by key. A failure throws, unless `error` is given to receive it.
class FuncConfig {
 public:
  /// Adds a key, and fails if it is set already. A braced list, as in `set("targets", {3, 1})`, is
  /// a list of integers.
  template <class T = std::vector<int64_t>>
  FuncConfig& set(const std::string& key, const T& value, Error* error = nullptr) {
    if (!values_.emplace(key, ConfigValue(value)).second) report(key, "is set twice", error);
    return *this;
  }

  /// A key's value, converted as ConfigValue describes. It fails if the key is missing or the value
  /// does not fit, and with `error` then returns `T()`.
  template <class T>
  T get(const std::string& key, Error* error = nullptr) const {
    const auto found = values_.find(key);
    if (found == values_.end()) {
      report(key, "is missing", error);
      return T();
    }
    if (std::optional<T> value = found->second.as<T>()) return *std::move(value);
    report(key, "is " + found->second.toString() + ", which does not fit the type asked for",
           error);
    return T();
  }

  /// The same, but empty if the key is missing.
  template <class T>
  std::optional<T> find(const std::string& key) const {
    if (!has(key)) return std::nullopt;
    return get<T>(key);
  }

  /// Whether the key is set.
  bool has(const std::string& key) const { return values_.count(key) > 0; }
  /// Every key, with its value.
  const std::map<std::string, ConfigValue>& values() const { return values_; }
  /// Such as "aTrans=true scaleT=2".
  std::string toString() const;

 private:
  static void report(const std::string& key, const std::string& fault, Error* error);

  std::map<std::string, ConfigValue> values_;
};

}  // namespace paddle
