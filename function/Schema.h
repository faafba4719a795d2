// What a function takes. It drives the checks on every call, the command, and the sweep.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "paddle/function/Case.h"

namespace paddle {

/// Read them as bool, int64_t, double, complex128, std::vector<int64_t> and std::string. The
/// function itself checks an object's type.
enum class KeyType { kBool, kInteger, kReal, kComplex, kIntegerList, kText, kObject };

const char* keyTypeName(KeyType type);

struct KeySchema {
  std::string name;
  KeyType type;
  /// The default, in words. Empty for a key that must be given.
  std::string fallback;
  std::string help;
};

struct ArgSchema {
  enum Trait : unsigned {
    kMayBeSparse = 1,
    /// A GPU function also takes this input from host memory.
    kMayBeOnHost = 2,
    /// The function reads this output and changes it, whatever its ArgType.
    kInPlace = 4,
    /// A call may leave this input out, with all that follow it.
    kOptional = 8,
    /// A call gives one or more of this argument, which is the last.
    kRepeats = 16,
    /// This output may overlap inputs, and other outputs that have the trait.
    kMayOverlap = 32,
  };

  std::string name;
  std::vector<ValueType> types;
  std::string help;
  unsigned traits = 0;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

struct OutputSpec {
  ValueType type;
  TensorShape shape;
  /// Whether the call adds to what the output held, so that a new one must start as zeros.
  bool isRead = false;
};

/// What the cross-check should know of a function. The defaults suit most. Each callback gets a
/// call's arguments on the host.
struct CrossCheckRules {
  template <class Answer>
  using Question =
      std::function<Answer(const FuncConfig&, const BufferArgs& inputs, const BufferArgs& outputs)>;

  /// Whether each result is a sum of products of the inputs. A small one is then held to its own
  /// size, and not to that of the largest.
  bool sumsOfProducts = false;
  /// The most terms that one result adds up. By default, half of `ops` for each result.
  Question<double> longestSum;
  /// Where right answers differ by more than rounding: why these outputs are wrong, or else
  /// nothing.
  Question<std::string> fault;
  /// The outputs that a call need not write.
  Question<std::vector<int64_t>> scratch;
  /// The reference's operations, where they can be many more than `ops`.
  Question<double> referenceOps;
  /// Where keys weight the terms of a sum, and so can make them cancel: for each element of the
  /// first output, in row-major order, the sum of its terms' sizes.
  Question<std::vector<double>> termSizes;
  /// Whether a method may carry a NaN from one element of an output to all others along the last
  /// dimension, as a product with the zeros of a fused matrix does.
  bool mixesRows = false;
};

struct FunctionSchema {
  std::string help;
  std::vector<KeySchema> keys;
  std::vector<ArgSchema> inputs;
  std::vector<ArgSchema> outputs;
  /// The dense outputs that fit these inputs. Null if the caller must bring the outputs.
  std::function<std::vector<OutputSpec>(const FuncConfig&, const BufferArgs& inputs)> outputSpecs;
  /// Null for a function that the sweep does not cover.
  std::function<std::vector<Case>()> cases;
  CrossCheckRules crossCheck;
  /// The integer key that seeds the function's random draws, if it makes any. Where the caller
  /// leaves it out, the registry gives `init` a new one before each call.
  std::string seedKey;

  /// Throws for an unknown key, and suggests the nearest.
  const KeySchema& key(const std::string& name) const;

  // Each check throws with the argument's name, to which the caller adds the function's.
  /// Known keys, of the right types, with none missing.
  void checkConfig(const FuncConfig& config) const;
  /// Numbers and value types of arguments.
  void checkInputs(const BufferArgs& args) const;
  void checkOutputs(const BufferArgs& args) const;
  /// For `validate`: the outputs have these types and shapes, and none is ADD_TO.
  void checkAssigned(const BufferArgs& args, const std::vector<OutputSpec>& specs) const;
  /// Every argument has data, aligned and in `place`, and no output overlaps what it may not.
  void checkMemory(const BufferArgs& inputArgs, const BufferArgs& outputArgs, Place place) const;
};

/// Whether a call may give this many of the arguments.
bool takesCount(const std::vector<ArgSchema>& args, size_t count);

/// Such as "2 inputs (A, B)".
std::string countText(const std::vector<ArgSchema>& args, const char* noun);

/// Such as "float32, float64".
std::string typeNames(const std::vector<ValueType>& types);

}  // namespace paddle
