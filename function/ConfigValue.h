// The value of one key of a FuncConfig.
#pragma once

#include <any>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "paddle/math/ValueType.h"

namespace paddle {

/// A value of any copyable type. Numbers, and lists of them, can be read as any other type of
/// number that they fit; a single number can also be read as a list.
class ConfigValue {
 public:
  /// Keeps a copy. A C string is kept as a std::string.
  template <class T>
  explicit ConfigValue(const T& value) {
    if constexpr (std::is_convertible_v<const T&, const char*>) {
      value_ = std::string(value);
    } else {
      value_ = value;
    }
    if constexpr (kIsNumber<T>) {
      numbers_ = {Number(value)};
    } else if constexpr (IsNumberList<T>::value) {
      numbers_.emplace(value.begin(), value.end());
      isList_ = true;
    }
  }

  /// The value as a T. Empty if it is no T and does not convert to one.
  template <class T>
  std::optional<T> as() const {
    if (const T* exact = std::any_cast<T>(&value_)) return *exact;
    if constexpr (kIsNumber<T>) {
      if (numbers_ && !isList_) return fit<T>(numbers_->front());
    } else if constexpr (IsNumberList<T>::value) {
      if (!numbers_) return std::nullopt;
      T list;
      for (const Number& number : *numbers_) {
        const auto item = fit<typename T::value_type>(number);
        if (!item) return std::nullopt;
        list.push_back(*item);
      }
      return list;
    }
    return std::nullopt;
  }

  /// Whether it is a list of numbers, and not a single one.
  bool isList() const { return isList_; }

  /// Whether both are the same numbers, or the same text, in the same type. Objects of other types
  /// never are.
  bool isSameAs(const ConfigValue& other) const;

  /// As the command spells it. Long text is cut.
  std::string toString() const;

 private:
  // Holds any 64-bit integer exactly.
  using Number = std::complex<long double>;

  template <class T>
  static constexpr bool kIsNumber = std::is_arithmetic_v<T> || kIsComplex<T>;
  template <class T>
  struct IsNumberList : std::false_type {};
  template <class T>
  struct IsNumberList<std::vector<T>> : std::bool_constant<kIsNumber<T>> {};

  template <class Part>
  static bool fits(long double part) {
    const bool inRange =
        part >= std::numeric_limits<Part>::lowest() && part <= std::numeric_limits<Part>::max();
    if constexpr (std::is_integral_v<Part>) {
      return inRange && part == std::trunc(part);
    } else {
      return inRange || !std::isfinite(part);
    }
  }

  template <class T>
  static std::optional<T> fit(Number number) {
    if constexpr (kIsComplex<T>) {
      if (fits<PartOf<T>>(number.real()) && fits<PartOf<T>>(number.imag())) return T(number);
    } else {
      if (fits<T>(number.real()) && number.imag() == 0) return static_cast<T>(number.real());
    }
    return std::nullopt;
  }

  std::any value_;
  std::optional<std::vector<Number>> numbers_;
  bool isList_ = false;
};

}  // namespace paddle
