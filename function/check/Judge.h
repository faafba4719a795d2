// Whether a call's results are right, as far as its twin can tell.
#pragma once

#include "paddle/function/Function.h"
#include "paddle/function/check/CallRecord.h"

namespace paddle {

/// The CPU's function for the GPU's. For the CPU's, the GPU's if there is a GPU, and else the
/// reference. Empty if there is none.
std::string twinOf(const std::string& name);

/// How far rounding may take an element from the twin's.
struct Allowance {
  /// A share of the result, and the share by which inputs are nudged.
  double ofResult = 0;
  double ofInputs = 0;
  /// The largest factor that a key may put on a sum that underflowed.
  double gain = 1;
  /// Whether each element is held to its own size, and not to the largest.
  bool eachAlone = false;
  /// Whether a NaN or an infinity came in. How far those spread depends on the method.
  bool tainted = false;
};

class Judge {
 public:
  /// `call` must outlive it.
  Judge(const CallRecord& call, std::string twin);

  /// The twin's operations if it is the reference, and else 0.
  double referenceOps() const;
  /// What is wrong with the outputs that the call gave, or else nothing. They may lie anywhere.
  std::string faultIn(const BufferArgs& outputs) const;
  /// Whether the sums are so long that their bound would let a useless result pass.
  bool isCoarse() const;

 private:
  std::vector<Array> runTwin(const CallRecord& call) const;
  double longestSum() const;
  Allowance allowance() const;
  bool readsNonFinite() const;

  const CallRecord& call_;
  std::string twinName_;
  std::unique_ptr<FunctionBase> twin_;
  CrossCheckRules rules_;
  /// On the host, and never run.
  LiveCall original_;
};

}  // namespace paddle
