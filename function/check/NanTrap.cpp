#include "paddle/function/check/NanTrap.h"

#include <algorithm>

#include "paddle/function/check/CrossCheck.h"
#include "paddle/function/check/Debug.h"
#include "paddle/function/check/Watchers.h"
#include "paddle/math/Compare.h"
#include "paddle/math/Elements.h"
#include "paddle/math/Overlap.h"
#include "paddle/math/Where.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

std::atomic<bool>& trapIsOn() {
  return lasting([] { return std::atomic(numberInEnvironment("PADDLE_LIKE_NAN", 0) != 0); });
}

std::atomic<size_t> trapped{0};

bool isFinite(const BufferArg& arg) {
  bool finite = true;
  arg.forEachPart([&](const Array& part) {
    const NonFinite found = findNonFinite(part);
    finite = finite && !found.nan && !found.infinity;
  });
  return finite;
}

bool startsFinite(const WatchedCall& call, const std::vector<bool>& read) {
  for (const auto& [key, value] : call.config.values()) {
    for (const complex128 number :
         value.as<std::vector<complex128>>().value_or(std::vector<complex128>())) {
      if (!paddle::isFinite(number)) return false;
    }
  }
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (!isFinite(call.inputs[i])) return false;
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    if (read[i] && !isFinite(call.outputs[i])) return false;
  }
  return true;
}

// Whether the call destroys something that a replay needs. Otherwise it can be recorded afterwards,
// which spares a copy of every sound call.
bool overwritesWhatItReads(const WatchedCall& call, const std::vector<bool>& read) {
  for (size_t o = 0; o < call.outputs.size(); ++o) {
    if (read[o]) return true;
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      if (overlaps(call.outputs[o].array(), call.inputs[i].array())) return true;
    }
  }
  return false;
}

// Such as "2 of 6 elements are not finite; the first, at (0, 1), is nan".
std::string locate(const Array& array, bool allowsInfinity, size_t maxBytes) {
  if (array.bytes() > maxBytes) return "there is a number that is not finite";
  const Array host = array.hostContiguous();
  std::vector<bool> bad(host.size());
  visitType(host.valueType(), [&](auto zero) {
    const auto* values = host.data<decltype(zero)>();
    for (size_t at = 0; at < bad.size(); ++at) {
      const complex128 value = widenValue(values[at]);
      bad[at] = allowsInfinity ? std::isnan(value.real()) || std::isnan(value.imag())
                               : !paddle::isFinite(value);
    }
  });
  const size_t first = std::find(bad.begin(), bad.end(), true) - bad.begin();
  return fmt::format("{} of {} elements are not finite; the first, at {}, is {}{}",
                     std::count(bad.begin(), bad.end(), true), bad.size(),
                     indexText(host.shape(), first), elementText(host, first),
                     whereText(host.shape(), bad));
}

}  // namespace

std::string nonFiniteOutput(const WatchedCall& call) {
  const FunctionSchema* schema = call.function.schema();
  std::vector<int64_t> scratch;
  if (schema != nullptr && schema->crossCheck.scratch)
    scratch = schema->crossCheck.scratch(call.config, call.inputs, call.outputs);
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    if (std::count(scratch.begin(), scratch.end(), i) > 0) continue;
    const Array& output = call.outputs[i].array();
    const bool allowsInfinity =
        schema != nullptr && schema->output(i).has(ArgSchema::kMayBeInfinite);
    const NonFinite found = findNonFinite(output);
    if (!found.nan && (allowsInfinity || !found.infinity)) continue;
    return fmt::format("in {}, {}", outputName(schema, i),
                       locate(output, allowsInfinity, crossCheckOptions().maxBytes));
  }
  return "";
}

void setNanTrap(bool on) {
  trapIsOn() = on;
  trapped = 0;
  mayBeWatched = true;
}

bool isNanTrapOn() { return trapIsOn(); }

void runTrapped(const WatchedCall& call, size_t number, const CallWork& work) {
  if (isCaptured(call)) {
    CALL_LOG(1) << "  the NaN trap does not see it: a CUDA graph is being captured";
    return work();
  }
  const std::vector<bool> read = outputsRead(call);
  if (!startsFinite(call, read)) {
    CALL_LOG(1) << "  the NaN trap passes over it: its inputs are not all finite";
    return work();
  }
  const auto record = [&] { return recordCall(call.name, call.config, call.inputs, call.outputs); };
  const CrossCheckOptions options = crossCheckOptions();
  const size_t bytes = bytesSpanned(call.inputs, call.outputs);
  std::optional<CallRecord> before;
  if (!options.folder.empty() && bytes <= options.maxSavedBytes &&
      overwritesWhatItReads(call, read))
    before = record();
  work();
  const std::string fault = nonFiniteOutput(call);
  if (fault.empty()) return;
  fail("the NaN trap caught its call number {}, whose inputs are finite: {}. {}; {}", number, fault,
       describeCall(call),
       saveFailure(++trapped, bytes, [&] { return before ? *before : record(); }));
}

}  // namespace paddle
