// Map: element-wise statements and reductions, fused into few passes over memory.
#pragma once

#include "paddle/function/Schema.h"
#include "paddle/function/map/plan/Graph.h"
#include "paddle/math/Workspace.h"

namespace paddle {

struct MapProblem;

namespace map {

/// What a back end has prepared for calls of one signature.
using Runner = std::function<void(const MapProblem&, Workspace&)>;

struct Planned {
  Graph graph;
  /// By the GPU's number, or -1 for the CPU.
  std::map<int, Runner> runners;
};

}  // namespace map

struct MapProblem {
  std::shared_ptr<map::Planned> planned;
  /// For the arguments' names.
  const FunctionSchema* schema;
  const map::Numbers* numbers;
  /// The inputs, and then the outputs.
  std::vector<const Array*> arrays;
  /// By the GPU's number: zeros, which its kernels count with and leave as zeros.
  std::map<int, MemoryHandle>* counters;

  std::vector<void*> addresses() const;
};

class MapOp {
 public:
  /// Once there is a text, it names that text's arguments.
  const FunctionSchema& schema() const;
  void configure(const FuncConfig& config);
  MapProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const MapProblem& problem);
  static void reference(const MapProblem& problem);
  static void cpu(const MapProblem& problem, Workspace& workspace);
  static void gpu(const MapProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  struct Text {
    map::Syntax syntax;
    map::Roles roles;
    FunctionSchema schema;
    /// By all that a plan depends on: types, shapes, strides, alignment, overlaps, and the kinds of
    /// the numbers.
    std::map<std::vector<int64_t>, std::shared_ptr<map::Planned>> plans;
  };

  /// By the text and the names of its numbers.
  std::map<std::pair<std::string, std::set<std::string>>, std::shared_ptr<Text>> texts_;
  std::shared_ptr<Text> current_;
  map::Numbers numbers_;
  std::vector<int64_t> numbersSignature_;
  mutable std::map<int, MemoryHandle> counters_;
};

}  // namespace paddle
