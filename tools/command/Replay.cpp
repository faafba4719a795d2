#include "paddle/tools/command/Replay.h"

#include <cmath>

#include "paddle/function/check/CrossCheck.h"
#include "paddle/function/check/Replay.h"
#include "paddle/function/check/SavedCall.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/io/File.h"
#include "paddle/tools/command/Command.h"
#include "paddle/tools/command/Files.h"

namespace paddle {
namespace {

// Returns whether every call gave the same bits, or need not have.
bool printTiming(Replay& call, double firstSeconds, size_t repeats) {
  const Replay::Timing timing = call.repeat(repeats);
  fmt::print(
      "{} calls: median {:.4g} ms, least {:.4g} ms, most {:.4g} ms; the first took {:.4g} ms\n",
      repeats, 1e3 * timing.seconds[repeats / 2], 1e3 * timing.seconds.front(),
      1e3 * timing.seconds.back(), 1e3 * firstSeconds);
  if (timing.changed > 0) fmt::print("{} of them gave other bits than the first\n", timing.changed);
  return timing.changed == 0 || !call.promisesSameBits();
}

}  // namespace

int replay(const std::string& folder, const std::string& function,
           const std::vector<std::string>& targets, size_t repeats) {
  const FilesRead read;
  const CallRecord record = loadCall(folder);
  if (function.empty() && !FunctionBase::funcRegistrar_.hasType(record.function)) {
    fail(
        "this program has no function {}; give --plugin, or link the host's functions with "
        "paddle_like::command_main",
        record.function);
  }
  Replay call(record, function);
  if (!targets.empty() && targets.size() != record.outputs.size())
    fail("the call has {} outputs, but --out names {}", record.outputs.size(), targets.size());
  std::vector<AnyArray> outputs;
  for (size_t i = 0; i < targets.size(); ++i) {
    const BufferArg& output = call.outputs()[i];
    outputs.push_back(output.isSparseArg() ? AnyArray(output.sparse().sparseArray())
                                           : output.array());
    checkResultFits(targets[i], outputs[i]);
  }
  checkTargets(targets, read.paths());
  const double firstSeconds = call.run();
  writeArrays(targets, outputs);

  fmt::print("{} {} -> {} with {{{}}}\n", call.name(), call.inputs().toString(),
             call.outputs().toString(), record.config.toString());
  const std::string nonFinite = call.nonFinite();
  if (!nonFinite.empty()) fmt::print("{}\n", nonFinite);
  // Whoever only wants the time should not wait for a slow reference.
  const auto [twin, fault] =
      call.judge(repeats > 0 ? CrossCheckOptions().maxReferenceOps : INFINITY);
  if (twin.empty() && repeats == 0 && targets.empty() && nonFinite.empty()) fail("{}", fault);
  if (twin.empty()) {
    fmt::print("is not compared: {}\n", fault);
  } else if (fault.empty()) {
    fmt::print("agrees with {}\n", twin);
  } else {
    fmt::print("differs from {}: {}\n", twin, fault);
  }
  const bool steady = repeats == 0 || printTiming(call, firstSeconds, repeats);
  return steady && (twin.empty() || fault.empty()) ? 0 : kExitComparisonFailed;
}

}  // namespace paddle
