#include "paddle/function/check/Watchers.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "paddle/function/CallLabel.h"
#include "paddle/function/Plugin.h"
#include "paddle/function/Suggest.h"
#include "paddle/function/check/CrossCheck.h"
#include "paddle/function/check/SavedCall.h"
#include "paddle/math/Runtime.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

thread_local int pauses = 0;

bool isAnyWatcherOn() { return isCrossCheckOn() || isNanTrapOn() || isProfileOn() || isSavingOn(); }

size_t countCall(const std::string& name) {
  static GrowingTable<std::unique_ptr<std::atomic<size_t>>> calls;
  const std::string type = typeOfFunction(name).empty() ? name : typeOfFunction(name);
  if (calls.find(type) == nullptr) calls.insert(type, std::make_unique<std::atomic<size_t>>(0));
  return ++**calls.find(type);
}

}  // namespace

std::atomic<bool> mayBeWatched{true};

WatchPause::WatchPause() { ++pauses; }
WatchPause::~WatchPause() { --pauses; }

void runWatched(const WatchedCall& call, const CallWork& work) {
  if (!isAnyWatcherOn()) {
    mayBeWatched = false;
    // Another thread may have turned one on since.
    if (isAnyWatcherOn()) mayBeWatched = true;
    return work();
  }
  if (pauses > 0) return work();
  const size_t number = countCall(call.name);
  if (isSavingOn()) saveIfChosen(call);
  // The profile is innermost, so that it times nothing of the others.
  const CallWork timed = [&] { isProfileOn() ? runProfiled(call, work) : work(); };
  const CallWork checked = [&] { isCrossCheckOn() ? runCrossChecked(call, timed) : timed(); };
  isNanTrapOn() ? runTrapped(call, number, checked) : checked();
}

size_t numberInEnvironment(const char* name, size_t fallback) {
  const char* value = std::getenv(name);
  const std::string_view text = value != nullptr ? value : "";
  size_t number = fallback;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (!text.empty() && (error != std::errc() || end != text.end()))
    fail("the environment's {} is {:?}, but must be a whole number, such as 0 or 1", name, text);
  return number;
}

void printNotice(const std::string& text) {
  std::fputs(("paddle_like: " + text + "\n").c_str(), stderr);
}

bool isCaptured(const WatchedCall& call) {
  return deviceOfFunction(call.name) == DEVICE_TYPE_GPU && runtime::isCapturing(Stream().handle());
}

std::vector<bool> outputsRead(const WatchedCall& call) {
  const FunctionSchema* schema = call.function.schema();
  std::vector<OutputSpec> specs;
  try {
    if (schema != nullptr && schema->outputSpecs && !schema->shapes)
      specs = schema->outputSpecs(call.config, call.inputs);
  } catch (const Exception&) {  // NOLINT(bugprone-empty-catch): only the outputs tell their shapes
  }
  std::vector<bool> read(call.outputs.size());
  for (size_t i = 0; i < read.size(); ++i) {
    read[i] = call.outputs[i].getArgType() == ADD_TO || (i < specs.size() && specs[i].isRead) ||
              (schema != nullptr && schema->output(i).has(ArgSchema::kInPlace));
  }
  return read;
}

std::string describeCall(const WatchedCall& call) {
  const std::string label = CallLabel::current();
  return fmt::format("The call is {} -> {} with {{{}}}{}{}", call.inputs.toString(),
                     call.outputs.toString(), call.config.toString(),
                     label.empty() ? "" : ", under the label ", label);
}

std::string saveWithin(size_t maxBytes, size_t bytes, const std::function<CallRecord()>& record) {
  const std::string folder = crossCheckOptions().folder;
  if (folder.empty()) return "it is not saved";
  if (bytes > maxBytes)
    return fmt::format("it is not saved, as its {} bytes pass the limit of {}", bytes, maxBytes);
  try {
    const CallRecord call = record();
    const std::string plugin = pluginOf(call.function);
    return fmt::format("to repeat it: paddle_like run {}--replay={}",
                       plugin.empty() ? "" : "--plugin=" + shellWord(plugin) + " ",
                       shellWord(saveCall(call, folder)));
  } catch (const std::exception& error) {
    return fmt::format("it is not saved: {}", error.what());
  }
}

std::string saveFailure(size_t number, size_t bytes, const std::function<CallRecord()>& record) {
  const CrossCheckOptions options = crossCheckOptions();
  if (!options.folder.empty() && number > options.maxSavedCalls)
    return fmt::format("only the first {} mismatches are saved", options.maxSavedCalls);
  return saveWithin(options.maxSavedBytes, bytes, record);
}

}  // namespace paddle
