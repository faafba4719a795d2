// Whether a call's results are right, as far as its twin can tell.
#pragma once

#include <map>

#include "paddle/function/Function.h"
#include "paddle/function/check/CallRecord.h"
#include "paddle/function/check/CrossCheck.h"
#include "paddle/function/check/Doubts.h"

namespace paddle {

/// The CPU's function for the GPU's. For the CPU's, the GPU's if there is a GPU, and else the
/// reference. Without those, the function itself if it also runs in double precision, and else
/// nothing.
std::string twinOf(const std::string& name);

class Judge {
 public:
  /// `call` must outlive it. Where long sums need a higher precision than `twin` has, the reference
  /// takes its place, if there is one and it needs at most `maxReferenceOps`.
  Judge(const CallRecord& call, const std::string& twin,
        double maxReferenceOps = CrossCheckOptions().maxReferenceOps);

  const std::string& twin() const { return twinName_; }
  /// Whether the twin would only repeat the very call that was recorded.
  bool repeatsTheCall() const { return twinName_ == call_.function && !wide_; }
  /// The twin's operations if it is the reference, and else 0.
  double referenceOps() const;
  /// What is wrong with the outputs that the call gave, or else nothing. They may lie anywhere.
  std::string faultIn(const BufferArgs& outputs) const;

 private:
  /// By the number of the output.
  using OpenDoubts = std::map<size_t, Doubts>;

  void setTwin(const std::string& name);
  void raisePrecision(double maxReferenceOps);
  /// The call as the twin gets it.
  const CallRecord& twinsCall() const { return wide_ ? *wide_ : call_; }
  std::vector<Array> runTwin(const CallRecord& call) const;
  double longestSum() const;
  Allowance allowance() const;
  bool sumsLikeSignedTerms(const std::vector<Array>& expected) const;
  OpenDoubts doubtsIn(const std::vector<Array>& actual, const std::vector<Array>& expected,
                      const Allowance& allowed) const;
  void explainByTerms(OpenDoubts& doubts) const;
  void excuseNonFinite(OpenDoubts& doubts, const std::vector<Array>& expected) const;

  const CallRecord& call_;
  /// On the host, and never run.
  LiveCall original_;
  std::string twinName_;
  std::unique_ptr<FunctionBase> twin_;
  CrossCheckRules rules_;
  std::optional<CallRecord> wide_;
};

}  // namespace paddle
