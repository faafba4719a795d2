// What a call computes, with every type and shape settled. It is the one validation's result, and
// all that the twins share.
#pragma once

#include <array>

#include "paddle/function/map/text/Syntax.h"
#include "paddle/math/Array.h"

namespace paddle::map {

/// An argument, or scratch memory.
struct Buffer {
  ValueType type;
  TensorShape shape;
  Strides strides;
};

/// A value, as a function of the arrays as they were before the call. The operands of an operation
/// have one type, apart from a condition, and broadcast to its shape.
struct Node {
  Op op;
  ValueType type;
  TensorShape shape;
  /// Earlier nodes.
  std::vector<int> args;
  /// The buffer of a load, the term of a number, the value of a constant, the exponent of a whole
  /// power, or a reduction's axes as a set of bits.
  int64_t detail = 0;
};

struct Graph {
  /// The inputs, and then the outputs.
  std::vector<Buffer> buffers;
  std::vector<Node> nodes;
  /// For each output, the node of its last value, which has its type and shape.
  std::vector<int> results;

  size_t inputCount() const { return buffers.size() - results.size(); }
};

/// How two arguments lie in memory.
enum class Sharing { kApart, kSameView, kOverlapping };
Sharing sharingOf(const Array& a, const Array& b);

/// Appends all that `bind` reads of the numbers. Their values are otherwise free to change.
void describeNumbers(const Syntax& syntax, const Numbers& numbers, std::vector<int64_t>& signature);

/// `arrays` has the inputs and then the outputs. A null output is a new array, whose buffer gets
/// the type and shape of its first value. Throws, with the place in the text, for what does not
/// fit.
Graph bind(const Syntax& syntax, const Roles& roles, const Numbers& numbers,
           const std::vector<const Array*>& arrays);

}  // namespace paddle::map
