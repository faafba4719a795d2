// A pass is one walk over a shape, which writes some arrays and reduces some values.
#pragma once

#include "paddle/function/map/plan/Code.h"

namespace paddle::map {

/// How many parts of at most `each` hold `count`.
inline size_t partsOf(size_t count, size_t each) { return (count + each - 1) / each; }

/// A buffer as a pass walks it.
struct Operand {
  int buffer;
  ValueType type;
  /// In elements, for each of the pass's dimensions.
  Strides strides;
};

/// The instructions whose values go to an operand: one, or two for a complex type.
struct Store {
  int operand;
  std::vector<int> parts;
};

/// A reduction of real values, which runs in float64 or int64 and is rounded once. The sum of
/// complex values is two of these.
struct Total {
  Op op;
  int value;
  int operand;
  int part;
};

/// What a value changes with. A back end computes it no more often than that.
enum class Span { kNothing, kRows, kElements };

struct Pass {
  /// At least one dimension, and none of extent 0. Those that can be are merged, and the last is
  /// the one along which memory runs. A row is a line along it.
  std::vector<size_t> extents;
  /// Whether the totals run over the dimension.
  std::vector<bool> reduced;
  std::vector<Operand> operands;
  Code code;
  /// For each instruction.
  std::vector<Span> spans;
  std::vector<Store> stores;
  std::vector<Total> totals;

  size_t elements() const { return TensorShape(extents).getElements(); }
  /// Whether memory runs across the rows for some operand, as for one that is transposed.
  bool crossesRows() const;
};

/// A node that a pass leaves in a buffer.
struct Target {
  int node;
  int buffer;
  /// Whether the pass reduces or holds the node's operand. Otherwise it stores the node itself.
  bool makesNode;
};

/// The node whose values the pass walks over.
inline int walkedNode(const Graph& graph, const Target& target) {
  return target.makesNode ? graph.nodes[target.node].args[0] : target.node;
}

/// `homes` gives each node's buffer if an earlier pass has left it in one, and else -1.
Pass makePass(const Graph& graph, const std::vector<Buffer>& buffers, const std::vector<int>& homes,
              const std::vector<Target>& targets);

/// Leaves the instructions that a store or a total needs.
void dropUnusedCode(Pass& pass);
/// Sets `spans` anew, from the code and the operands.
void findSpans(Pass& pass);

/// The passes of a call, in order. Each output is written once.
struct Schedule {
  /// The graph's, and then row-major scratch buffers.
  std::vector<Buffer> buffers;
  std::vector<Pass> passes;

  /// The bytes of all scratch buffers, and with `scratch` the address of every buffer.
  size_t scratchBytes(size_t arguments) const;
  std::vector<void*> locate(std::vector<void*> arguments, void* scratch) const;
  /// For the log.
  std::string toString() const;
};

Schedule makeSchedule(const Graph& graph);

}  // namespace paddle::map
