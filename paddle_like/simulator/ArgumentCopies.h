// Brings a caller's arrays to the place and the width that a function takes, and results back.
#pragma once

#include "paddle/math/Array.h"
#include "paddle/math/Workspace.h"

namespace paddle {

/// For one call in `place`. Copies lie in the two workspaces, which must be running.
class ArgumentCopies {
 public:
  ArgumentCopies(Place place, Workspace& host, Workspace& gpu)
      : place_(place), host_(host), gpu_(gpu) {}

  Place place() const { return place_; }
  Array scratch(ValueType type, const TensorShape& shape) { return scratch(type, shape, place_); }

  /// The array itself, or a copy of it.
  Array input(const Array& given, ValueType type);
  /// The array itself, or scratch memory that `finish` copies to it.
  Array output(const Array& given, ValueType type, bool mustBeContiguous = false);
  /// It waits only if a result goes to the host.
  void finish();

 private:
  Array scratch(ValueType type, const TensorShape& shape, Place place);
  /// In the source's place.
  Array converted(const Array& source, ValueType type);

  Place place_;
  Workspace& host_;
  Workspace& gpu_;
  /// Pairs of scratch memory and the caller's array.
  std::vector<std::pair<Array, Array>> results_;
};

}  // namespace paddle
