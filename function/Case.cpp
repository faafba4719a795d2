#include "paddle/function/Case.h"

#include <array>

namespace paddle {

const char* layoutName(Layout layout) {
  constexpr std::array<const char*, 7> kNames = {"rowMajor", "columnMajor", "padded",   "strided",
                                                 "reversed", "unaligned",   "broadcast"};
  return kNames.at(static_cast<size_t>(layout));
}

CaseArg CaseArg::random(ValueType type, const TensorShape& shape, Layout layout) {
  const double bound = isIntegerType(type) ? 100 : 1;
  return {[=](Random& source) { return source.array(type, shape, -bound, bound); }, layout};
}

}  // namespace paddle
