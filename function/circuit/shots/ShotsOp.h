// RunShots: many shots of a program with noise, measurements and classical control, on small
// states.
#pragma once

#include <map>

#include "paddle/function/Schema.h"
#include "paddle/function/circuit/shots/ShotWalk.h"
#include "paddle/math/Workspace.h"

namespace paddle {

/// A program and its observables, with the tables that have been made of them.
struct ShotProgram {
  Program program;
  std::vector<PauliTerm> terms;
  std::optional<EncodedShots> encoded;
  /// By the GPU's number.
  std::map<int, std::shared_ptr<const Array>> onGpu;

  size_t observables() const { return terms.empty() ? 0 : terms.back().observable + 1; }
};

struct ShotsProblem {
  ShotProgram* own;
  uint64_t seed;
  uint64_t firstShot;
  int shots;
  const Array* bits;
  const Array* values;
  const Array* failure;

  /// With scratch for the results, and for `workers` whose states may take `bytes` in all.
  ShotJob jobOf(const ShotTables& tables, int workers, size_t bytes, Workspace& workspace) const;
  /// Copies the job's results to the outputs.
  void deliver(const ShotJob& job, const int32_t* failed) const;
};

class ShotsOp {
 public:
  static const FunctionSchema& schema();
  void configure(const FuncConfig& config);
  ShotsProblem validate(const BufferArgs& inputs, const BufferArgs& outputs) const;

  static size_t ops(const ShotsProblem& problem);
  static void reference(const ShotsProblem& problem);
  static void cpu(const ShotsProblem& problem, Workspace& workspace);
  static void gpu(const ShotsProblem& problem, Workspace& workspace);
  static std::vector<Case> cases();

 private:
  std::shared_ptr<ShotProgram> own_;
  uint64_t seed_ = 0;
  uint64_t firstShot_ = 0;
  size_t shots_ = 0;
};

/// The CPU's vector code. With `weighs` it changes nothing, and returns the result's squared norm.
double applyWithVectors(const GateCall& call, bool weighs);

}  // namespace paddle
