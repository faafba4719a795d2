// A statement of shapes, such as "a: (..., m, n) -> out: (..., m)", and what it means for a call.
#pragma once

#include <limits>
#include <optional>

#include "paddle/function/Schema.h"

namespace paddle {

struct ShapeStatement {
  /// A name, or a number in a shape, which is a size that has only one value.
  struct Size {
    std::string name;
    size_t least = 0;
    size_t most = std::numeric_limits<size_t>::max() - 1;
  };

  struct Argument {
    /// Where its type comes from: the one that a call's arguments share, that type's real part, or
    /// the statement.
    enum class Typing { kShared, kReal, kFixed };

    std::string name;
    /// Such as "(..., m, n)".
    std::string text;
    Typing typing = Typing::kShared;
    ValueType fixedType = VALUE_TYPE_FLOAT;
    bool batched = false;
    /// Indices into `ShapeStatement::sizes`.
    std::vector<size_t> sizes;

    ValueType typeFor(ValueType shared) const {
      return typing == Typing::kShared ? shared
             : typing == Typing::kReal ? partTypeOf(shared)
                                       : fixedType;
    }
  };

  std::vector<Size> sizes;
  std::vector<Argument> inputs;
  std::vector<Argument> outputs;
  /// Those that the arguments may share.
  std::vector<ValueType> types;
  SizeRule rule;

  /// The inputs, and then the outputs.
  const Argument& argument(size_t number) const {
    return number < inputs.size() ? inputs[number] : outputs[number - inputs.size()];
  }
  size_t argumentCount() const { return inputs.size() + outputs.size(); }
};

/// Throws for a statement that does not read. It leaves `types` and `rule` empty.
ShapeStatement parseShapes(const std::string& statement);

/// Collects a call's sizes, batch and shared type, and refuses the first argument that disagrees.
/// What it is given must outlive it.
class SizeBinder {
 public:
  explicit SizeBinder(const ShapeStatement& shapes) : shapes_(shapes), sizes_(shapes) {}

  /// The sizes of dense arguments that have passed FunctionSchema::sizesOf() already.
  static NamedSizes sizesIn(const ShapeStatement& shapes, const BufferArgs& inputs,
                            const BufferArgs& outputs);

  /// `number` is as for `ShapeStatement::argument`.
  void take(size_t number, const BufferArg& arg);
  /// For a call that is being made up, in place of `take`.
  void choose(size_t size, size_t value) { sizes_.values_.at(size) = value; }
  void chooseBatch(const TensorShape& batch);
  /// Gives a size that is still unknown the value of the integer key of its name, and runs the
  /// rule.
  void derive(const FuncConfig& config);

  const NamedSizes& sizes() const { return sizes_; }
  std::optional<size_t> valueOf(size_t size) const;
  /// Throws if one of its sizes is unknown.
  TensorShape shapeOf(size_t number) const;
  /// The first of the statement's types that the arguments so far allow.
  ValueType sharedType() const;

 private:
  bool takeShape(const ShapeStatement::Argument& stated, const TensorShape& shape);
  uint64_t typesRuledOutBy(const ShapeStatement::Argument& stated, ValueType type) const;
  [[noreturn]] void refuse(size_t number, const BufferArg& arg) const;
  const char* roleOf(size_t number) const;
  void checkBounds(size_t size, const std::string& culprit) const;

  const ShapeStatement& shapes_;
  NamedSizes sizes_;
  /// Bit j says that the arguments so far rule out the statement's type j.
  uint64_t ruledOut_ = 0;
  const size_t* batch_ = nullptr;
  std::optional<size_t> batchRank_;
};

}  // namespace paddle
