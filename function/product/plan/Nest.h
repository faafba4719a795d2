// One step as nested loops, ordered so that neighbouring turns touch neighbouring memory.
#pragma once

#include <array>

#include "paddle/function/product/plan/Program.h"
#include "paddle/math/base/Loops.h"

namespace paddle::contract {

/// Indexes `Nest::buffers` and the loops' strides.
enum Side : size_t { kOut, kLeft, kRight };

struct Nest {
  enum Kind {
    /// Each element of the output is one sum. All their loops are `rows`.
    kPlain,
    /// Our own matrix product, which gathers its tiles. It has no fewer rows than columns.
    kTiled,
    /// Our own product of a few long rows and columns, whose threads share each sum.
    kStreamed,
    /// The BLAS's product. `rows`, `cols` and `sums` have one loop each.
    kLibrary,
  };

  Kind kind = kPlain;
  /// -1 for an input that the step lacks.
  std::array<int, 3> buffers = {-1, -1, -1};
  std::array<bool, 3> conj{};
  /// The right input has no `rows`, the left no `cols`, and the output no `sums`.
  Loops batch, rows, cols, sums;
  double scale = 1;
  bool accumulate = false;
  /// The sums are cut into this many even parts, whose outputs lie one after the other.
  size_t splits = 1;

  size_t inputs() const { return buffers[kRight] >= 0 ? 2 : buffers[kLeft] >= 0 ? 1 : 0; }
  size_t outputs() const { return loopCount(batch) * loopCount(rows) * loopCount(cols); }
  /// The elements that a side touches.
  double size(Side side) const;
  /// Whether the side's smallest stride is in `group`, one of the four above.
  bool runsAlong(Side side, const Loops& group) const;
  /// Whether the larger input's smallest stride is in the sums.
  bool sumsRunFastest() const;
};

inline size_t partsOf(size_t count, size_t each) { return (count + each - 1) / each; }

/// A tiled nest, whose loops are in no useful order yet.
Nest nestOf(const Step& step, const std::vector<Buffer>& buffers);
/// The same work as a plain nest.
Nest plain(Nest nest);
/// Orders, joins and splits the loops of a nest for one of our own kernels.
void arrange(Nest& nest, ValueType type);

/// From the largest stride of that side to the smallest.
Loops sortedBy(Loops loops, Side side);
/// Joins the neighbours that continue evenly.
Loops joined(const Loops& loops);
/// Gives a side the strides of a compact array, whose outermost loops are the first group's.
void makeCompact(const std::vector<Loops*>& groups, Side side);

}  // namespace paddle::contract
