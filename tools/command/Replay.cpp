#include "paddle/tools/command/Replay.h"

#include "paddle/function/CheckedCall.h"
#include "paddle/function/check/Judge.h"
#include "paddle/function/check/SavedCall.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Machine.h"
#include "paddle/math/io/File.h"
#include "paddle/tools/command/Command.h"
#include "paddle/tools/command/Files.h"

namespace paddle {

int replay(const std::string& folder, const std::string& function,
           const std::vector<std::string>& targets) {
  const FilesRead read;
  const CallRecord call = loadCall(folder);
  const std::string name = function.empty() ? call.function : function;
  if (function.empty() && !FunctionBase::funcRegistrar_.hasType(name))
    fail(
        "this program has no function {}; link the host's functions with paddle_like::command_main",
        name);
  if (deviceOfFunction(name) == DEVICE_TYPE_GPU && gpuCount() == 0)
    fail("{} needs a GPU, but {}; `run {}-CPU --replay=...` takes the CPU", name, whyNoGpu(),
         typeOfFunction(name));
  const CrossCheckPause pause;
  const auto own = FunctionBase::funcRegistrar_.createByType(name);
  const std::string twin = twinOf(name);
  if (twin.empty()) fail("{} has no twin that can run here", name);
  if (!targets.empty() && targets.size() != call.outputs.size())
    fail("the call has {} outputs, but --out names {}", call.outputs.size(), targets.size());

  const LiveCall live(call, deviceOfFunction(name));
  std::vector<AnyArray> outputs;
  for (size_t i = 0; i < targets.size(); ++i) {
    const BufferArg& output = live.outputs[i];
    outputs.push_back(output.isSparseArg() ? AnyArray(output.sparse().sparseArray())
                                           : output.array());
    checkResultFits(targets[i], outputs[i]);
  }
  own->init(call.config);
  checkTargets(targets, read.paths());
  own->calc(live.inputs, live.outputs);
  writeArrays(targets, outputs);
  const Judge judge(call, twin);
  if (twin == name && judge.repeatsTheCall()) fail("{} has no twin that can run here", name);
  const std::string fault = judge.faultIn(live.outputs);
  fmt::print("{} {} -> {} with {{{}}}\n", name, live.inputs.toString(), live.outputs.toString(),
             call.config.toString());
  if (fault.empty()) {
    fmt::print("agrees with {}\n", judge.twin());
    return 0;
  }
  fmt::print("differs from {}: {}\n", judge.twin(), fault);
  return kExitComparisonFailed;
}

}  // namespace paddle
