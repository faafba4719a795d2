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

/// How the sweep lays an argument out in memory. Sparse arguments have only kRowMajor and
/// kUnaligned.
enum class Layout {
  /// Contiguous, with the last index varying fastest.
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
  /// For an input: its first dimension has a stride of 0, and repeats the contents at index 0.
  kBroadcast,
};

/// A word for the layout, to use in a case's name.
const char* layoutName(Layout layout);

/// How the sweep makes one argument of a case.
struct CaseArg {
  /// Makes the contents, on the host.
  std::function<AnyArray(Random&)> generate;
  /// How the contents are then laid out.
  Layout layout = Layout::kRowMajor;
  /// An output starts as NaN or garbage, unless it is ADD_TO or `isRead`.
  ArgType argType = ASSIGN_TO;
  /// Whether the function reads this output, which then starts with its generated contents.
  bool isRead = false;
  /// Stays on the host for a GPU function.
  bool onHost = false;

  /// Uniform on [-1, 1), or on [-100, 100) for integers.
  static CaseArg random(ValueType type, const TensorShape& shape,
                        Layout layout = Layout::kRowMajor);
};

/// One call of the sweep, the test that runs two back ends on the same random data.
struct Case {
  /// Letters, digits and underscores, unique within the function. With the seed it fixes the data.
  std::string name;
  /// What `init` gets.
  FuncConfig config;
  /// The call's inputs, in order.
  std::vector<CaseArg> inputs;
  /// The call's outputs, in order.
  std::vector<CaseArg> outputs;
  /// If empty, each output gets `Tolerance::of` its type.
  std::optional<Tolerance> tolerance;
  /// Whether a difference past the tolerance still passes if the cross-check puts it down to
  /// rounding, and other data do not show it. The cases from a statement of shapes set it, since
  /// their sums may cancel by chance.
  bool mayCancel = false;
};

}  // namespace paddle
