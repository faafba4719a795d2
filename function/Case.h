// A case of the sweep: one call that every back end of a function must answer alike.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "paddle/function/BufferArg.h"
#include "paddle/function/FuncConfig.h"
#include "paddle/math/Compare.h"
#include "paddle/math/Random.h"

namespace paddle {

/// How the sweep lays an argument out in memory. Sparse arguments have only the first and the last.
enum class Layout {
  kRowMajor,
  /// The last two dimensions are exchanged in memory.
  kColumnMajor,
  /// Row-major, with a gap after every row and after every larger block.
  kPadded,
  /// The same, but the last dimension has a stride of 2.
  kStrided,
  /// Every stride is negative.
  kReversed,
  /// Row-major, at an address that is aligned only as far as C++ demands.
  kUnaligned,
};

const char* layoutName(Layout layout);

struct CaseArg {
  /// Makes the contents, on the host.
  std::function<AnyArray(Random&)> generate;
  Layout layout = Layout::kRowMajor;
  /// An output starts as NaN or garbage, unless it is ADD_TO or `isRead`.
  ArgType argType = ASSIGN_TO;
  bool isRead = false;
  /// Stays on the host for a GPU function.
  bool onHost = false;

  /// Uniform on [-1, 1), or on [-100, 100) for integers.
  static CaseArg random(ValueType type, const TensorShape& shape,
                        Layout layout = Layout::kRowMajor);
};

struct Case {
  /// Letters, digits and underscores, unique within the function. With the seed it fixes the data.
  std::string name;
  FuncConfig config;
  std::vector<CaseArg> inputs;
  std::vector<CaseArg> outputs;
  /// If empty, each output gets `Tolerance::of` its type.
  std::optional<Tolerance> tolerance;
};

}  // namespace paddle
