// What a function takes. It drives the checks on every call, the command, and the sweep.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "paddle/function/Case.h"
#include "paddle/function/NamedSizes.h"

namespace paddle {

/// The type of a key's value, and the C++ type to read it as.
enum class KeyType {
  kBool,         ///< `bool`
  kInteger,      ///< `int64_t`
  kReal,         ///< `double`
  kComplex,      ///< paddle::complex128
  kIntegerList,  ///< `std::vector<int64_t>`
  kText,         ///< `std::string`
  kObject,       ///< Any other type, which the function itself checks.
  kRealList,     ///< `std::vector<double>`
};

/// The type in words, for messages.
const char* keyTypeName(KeyType type);

/// One key that a function's FuncConfig may have.
struct KeySchema {
  /// As FuncConfig::set() takes it.
  std::string name;
  /// A value that does not convert to this type is refused.
  KeyType type;
  /// The default, in words. Empty for a key that must be given.
  std::string fallback;
  /// What it means, for `paddle_like list`.
  std::string help;
  /// Whether it also takes an object of another type, which the function itself checks.
  bool mayBeObject = false;
};

/// One input or output of a function.
struct ArgSchema {
  /// What an argument may be besides one dense array on the function's device.
  enum Trait : unsigned {
    /// It may be a sparse matrix.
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
    /// Under a statement of shapes, this output may be ADD_TO. A kernel's outputs get it unasked.
    kMayAdd = 64,
    /// An infinity in this output is a documented result, which the NaN trap lets pass.
    kMayBeInfinite = 128,
  };

  /// What messages call it.
  std::string name;
  /// The value types that it may have.
  std::vector<ValueType> types;
  /// Its shape and meaning, for `paddle_like list`.
  std::string help;
  /// Any of the Trait values, joined with `|`.
  unsigned traits = 0;
  /// Under a statement of shapes, fills this argument in the sweep's cases, for one that cannot
  /// take just any numbers. The array is row-major and on the host, and is as CaseArg::random()
  /// made it.
  std::function<void(const Array& array, Random& random, const NamedSizes& sizes)> sample;

  /// Whether `traits` includes this one.
  bool has(Trait trait) const { return (traits & trait) != 0; }
};

/// What a caller must allocate for one output.
struct OutputSpec {
  ValueType type;     ///< The type of its elements.
  TensorShape shape;  ///< Its extents.
  /// Whether the call adds to what the output held, so that a new one must start as zeros.
  bool isRead = false;
};

/// What the cross-check should know of a function. The defaults suit most. Each callback gets a
/// call's arguments on the host.
struct CrossCheckRules {
  /// A callback about one call. An empty one takes the default.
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
  /// first output in row-major order, and then if it goes on of the next, the sum of its terms'
  /// sizes.
  Question<std::vector<double>> termSizes;
  /// Whether a method may carry a NaN from one element of an output to all others along the last
  /// dimension, as a product with the zeros of a fused matrix does.
  bool mixesRows = false;
  /// The type that it computes in, where a key can make that narrower than its arguments'.
  Question<ValueType> workingType;
};

/// A function's description of itself, which FunctionBase::schema() returns.
struct FunctionSchema {
  std::string help;                ///< What it computes, for `paddle_like list`.
  std::vector<KeySchema> keys;     ///< Any other key is refused.
  std::vector<ArgSchema> inputs;   ///< In the order of a call.
  std::vector<ArgSchema> outputs;  ///< In the order of a call.
  /// The dense outputs that fit these inputs. Null if the caller must bring the outputs.
  std::function<std::vector<OutputSpec>(const FuncConfig&, const BufferArgs& inputs)> outputSpecs;
  /// Makes cases for the sweep, which add to those that come from a statement of shapes.
  std::function<std::vector<Case>()> cases;
  /// How the cross-check judges its results.
  CrossCheckRules crossCheck;
  /// The integer key that seeds the function's random draws, if it makes any. Where the caller
  /// leaves it out, the registry gives `init` a new one before each call.
  std::string seedKey;
  /// Whether the same inputs give the same bits, as the sweep and a replay then demand. A kernel
  /// that sums with floating-point atomics does not.
  bool givesSameBits = true;

  /// The statement of shapes, which schemaOf() sets. The four members below need one.
  std::shared_ptr<const ShapeStatement> shapes;
  /// The sweep makes its cases from the statement once for each of these, so each needs the keys
  /// that have no default. With none, it makes no such cases.
  std::vector<FuncConfig> sweepConfigs = {FuncConfig()};
  /// The `norm` of those cases' Tolerance, in machine epsilons, if the default does not suit.
  std::optional<double> sweepEpsilons;
  /// The floating-point operations of a kernel's call, for the profile and the cross-check.
  std::function<size_t(const NamedSizes&)> operations;
  /// The sizes of a call that has the right number of arguments. Throws if they do not fit.
  NamedSizes sizesOf(const FuncConfig& config, const BufferArgs& inputArgs,
                     const BufferArgs& outputArgs) const;

  /// What describes a call's output of this number, counted from 0. The last may repeat.
  const ArgSchema& output(size_t number) const;
  /// Whether `outputSpecs` can stand in for the caller, which it cannot for an output in place.
  bool makesOutputs() const;
  /// The key of this name. Throws for an unknown one, and suggests the nearest.
  const KeySchema& key(const std::string& name) const;

  /// Throws unless the keys are known and of the right types, with none missing. Like the other
  /// checks it names the culprit, and leaves the function's name to its caller.
  void checkConfig(const FuncConfig& config) const;
  /// Throws unless the arguments have the right number and value types.
  ///@{
  void checkInputs(const BufferArgs& args) const;
  void checkOutputs(const BufferArgs& args) const;
  ///@}

  /// Throws unless the outputs have these types and shapes, and none is ADD_TO. It needs a spec for
  /// each.
  void checkAssigned(const BufferArgs& args, const std::vector<OutputSpec>& specs) const;
  /// Throws unless every argument has data, aligned and in `place`, and no output overlaps what it
  /// may not.
  void checkMemory(const BufferArgs& inputArgs, const BufferArgs& outputArgs, Place place) const;
};

/// Says what follows from the sizes that a call's inputs have, as in `sizes.set("k", sizes["n"] /
/// 2)`. It throws paddle::Exception to refuse the call.
using SizeRule = std::function<void(const FuncConfig& config, NamedSizes& sizes)>;

/// A schema from a statement of shapes, such as "a: (..., m, n), b: (n) -> out: (..., m)". From it
/// come the checks of each call, the outputs' allocation, and the sweep's cases. The arguments
/// share one of `types`, unless a type stands before a shape, as in "index: int32 (k)". Bounds may
/// follow, as in "; 1 <= n <= 3, m >= 1". Throws if the statement does not read.
FunctionSchema schemaOf(std::string help, const std::string& statement,
                        std::vector<ValueType> types, SizeRule rule = nullptr);

/// The same with C++ types, as in `schemaOf<float, double>(help, statement)`.
template <class... Types>
FunctionSchema schemaOf(std::string help, const std::string& statement, SizeRule rule = nullptr) {
  static_assert(sizeof...(Types) > 0, "name the types, as in schemaOf<float, double>");
  return schemaOf(std::move(help), statement, {DataType<Types>::value...}, std::move(rule));
}

/// Such as "output C", or without a schema "output 0".
std::string outputName(const FunctionSchema* schema, size_t number);

/// Whether a call may give this many of the arguments.
bool takesCount(const std::vector<ArgSchema>& args, size_t count);

/// Such as "2 inputs (A, B)".
std::string countText(const std::vector<ArgSchema>& args, const char* noun);

/// Such as "float32, float64".
std::string typeNames(const std::vector<ValueType>& types);

}  // namespace paddle
