#pragma once

#include <optional>
#include <string>

#include "paddle/function/Case.h"

namespace paddle {

/// A copy of an array in a given layout and place, with guard bytes around it and in its gaps.
class GuardedArray {
 public:
  enum Role {
    /// The guards are NaN, which a read past the end carries into the result.
    kInput,
    /// The guards are ordinary numbers, so that scaling one changes it.
    kOutput,
  };

  GuardedArray(const Array& contents, Layout layout, Place place, Role role);

  const Array& array() const { return array_; }
  /// Where a byte changed that must not: a guard, or any byte of an input.
  std::optional<std::string> damage() const;

 private:
  Array viewInto(const Array& bytes) const;

  Role role_;
  Array contents_;
  Strides strides_;
  size_t firstByte_ = 0;
  Array before_;
  Array live_;
  Array array_;
};

}  // namespace paddle
