// Which of a program's buffers share memory.
#pragma once

#include <map>

#include "paddle/function/product/plan/Program.h"

namespace paddle::contract {

class Aliasing {
 public:
  /// `addresses` has the data of each argument. The program may gain buffers later.
  Aliasing(const Program& program, const std::vector<void*>& addresses)
      : program_(program), addresses_(addresses) {}

  /// The same elements in the same places.
  bool identical(int a, int b) const;
  bool overlap(int a, int b) const;
  /// For two that overlap: whether a slice of one along its dimension meets only the slice of the
  /// other with the same number.
  bool overlapBySlices(int a, size_t aDim, int b, size_t bDim) const;

  /// Calls with equal signatures have the same answers above.
  static void appendSignature(const std::vector<const Array*>& arguments,
                              std::vector<int64_t>& signature);

 private:
  Array viewOf(int buffer) const;

  const Program& program_;
  const std::vector<void*>& addresses_;
  mutable std::map<std::pair<int, int>, bool> known_;
};

}  // namespace paddle::contract
