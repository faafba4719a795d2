// A contraction as tasks for a back end. It knows no device, only the sizes of one.
#pragma once

#include <string>
#include <variant>

#include "paddle/function/product/plan/Chain.h"
#include "paddle/function/product/plan/Nest.h"
#include "paddle/math/Workspace.h"

namespace paddle::contract {

/// A product is streamed if it has at most so many rows and columns, and at least so many terms.
constexpr size_t kStreamedSide = 16;
constexpr size_t kStreamedTerms = 1024;

struct Target {
  /// The memory for a chain's locals.
  size_t fastBytes;
  /// The least M, N and K from which the BLAS takes a product: as it lies, and after copies.
  double librarySide;
  double copiedLibrarySide;
  /// Into how many parts to cut a nest's sums, so that the whole device has work and no part
  /// is too long for its precision.
  size_t (*splitsOf)(const Nest&, ValueType);
  /// The least rows of a tiled product.
  size_t tiledRows = 16;
  /// Whether there is code for streamed products.
  bool streams = false;
};

using Task = std::variant<Chain, Nest>;

struct Schedule {
  ValueType type = VALUE_TYPE_DOUBLE;
  std::vector<Buffer> buffers;
  std::vector<Task> tasks;
  /// Where each intermediate lies in the scratch memory, in bytes.
  std::vector<ArenaBlock> blocks;
  size_t scratchBytes = 0;

  /// Where each buffer is in a call with these arguments.
  std::vector<void*> locate(const std::vector<void*>& addresses, Workspace& workspace) const;
  /// A line for each task.
  std::string toString() const;
};

/// `addresses` only tells how the arguments overlap.
Schedule makeSchedule(Program program, const std::vector<void*>& addresses, const Target& target);

}  // namespace paddle::contract
