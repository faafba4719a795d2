// Makes a saved call again, for the command and for Python.
#pragma once

#include "paddle/function/Function.h"
#include "paddle/function/check/CallRecord.h"

namespace paddle {

class Replay {
 public:
  /// The verdict of the function's twin.
  struct Verdict {
    /// Empty if nothing could judge the call.
    std::string twin;
    /// How the results differ, or why nothing judged them. Empty if they agree.
    std::string fault;
  };

  struct Timing {
    /// Of each call, in ascending order.
    std::vector<double> seconds;
    /// How many of them gave other bits than the first call of all did.
    size_t changed = 0;
  };

  /// `call` must outlive it. If `name` is not empty, that function stands in for the saved one.
  Replay(const CallRecord& call, const std::string& name);

  const std::string& name() const { return name_; }
  const BufferArgs& inputs() const { return live_.inputs; }
  const BufferArgs& outputs() const { return live_.outputs; }

  bool promisesSameBits() const {
    return function_->schema() == nullptr || function_->schema()->givesSameBits;
  }

  /// Makes the call, from the arguments as they were saved, and returns its seconds.
  double run();
  /// These three come after `run`. A reference that needs more operations does not judge.
  Verdict judge(double maxReferenceOps) const;
  /// As `nonFiniteOutput` says it.
  std::string nonFinite() const;
  Timing repeat(size_t count);

 private:
  std::vector<Array> results() const;

  const CallRecord& call_;
  std::string name_;
  std::unique_ptr<FunctionBase> function_;
  LiveCall live_;
};

}  // namespace paddle
