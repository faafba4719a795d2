#include "paddle/function/check/CrossCheck.h"

#include <atomic>
#include <charconv>
#include <cstdlib>
#include <mutex>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/check/CheckedCall.h"
#include "paddle/function/check/Judge.h"
#include "paddle/function/check/SavedCall.h"
#include "paddle/math/Fail.h"
#include "paddle/math/Runtime.h"

namespace paddle {
namespace {

thread_local int pauses = 0;

size_t numberInEnvironment(const char* name, size_t fallback) {
  const char* value = std::getenv(name);
  const std::string_view text = value != nullptr ? value : "";
  size_t number = fallback;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (!text.empty() && (error != std::errc() || end != text.end()))
    fail("the environment's {} is {:?}, but must be a whole number, such as 0 or 1", name, text);
  return number;
}

struct State {
  State() {
    options.every = numberInEnvironment("PADDLE_LIKE_CHECK", 0);
    options.throws = numberInEnvironment("PADDLE_LIKE_CHECK_THROW", 0) != 0;
    options.maxBytes = numberInEnvironment("PADDLE_LIKE_CHECK_BYTES", options.maxBytes);
    if (const char* folder = std::getenv("PADDLE_LIKE_CHECK_FOLDER")) options.folder = folder;
    if (numberInEnvironment("PADDLE_LIKE_CHECK_SUMMARY", 0) != 0)
      std::atexit([] { fmt::print(stderr, "paddle_like: {}\n", crossCheckSummary().toString()); });
    on = options.every > 0;
  }

  std::atomic<bool> on;
  std::mutex mutex;
  CrossCheckOptions options;
  CrossCheckSummary summary;
  /// For each function on its own, so that a loop over several cannot hide one of them.
  std::map<std::string, size_t> calls;
};

// Never destroyed, so that a call or the summary may come while the program exits.
State& state() {
  static State& instance = *new State;
  return instance;
}

// Returns the new count.
size_t count(size_t CrossCheckSummary::*outcome) {
  const std::lock_guard<std::mutex> lock(state().mutex);
  return ++(state().summary.*outcome);
}

void skip(const std::string& name, const char* reason) {
  VLOG(1) << "  " << name << " is not cross-checked: " << reason;
  count(&CrossCheckSummary::skipped);
}

// The check must not stop a call that works, so a failure in `step` only skips it.
template <class Step>
void attempt(const std::string& name, const Step& step) {
  const auto giveUp = [&](const char* reason) {
    LOG(WARNING) << "cannot cross-check " << name << ": " << reason;
    count(&CrossCheckSummary::skipped);
  };
  try {
    step();
  } catch (const std::bad_alloc&) {
    giveUp("out of memory on the host");
  } catch (const std::exception& error) {
    giveUp(error.what());
  }
}

std::string save(const CallRecord& call, size_t number, const CrossCheckOptions& options) {
  if (options.folder.empty()) return "it is not saved";
  if (number > options.maxSavedCalls)
    return fmt::format("only the first {} mismatches are saved", options.maxSavedCalls);
  if (call.bytes() > options.maxSavedBytes)
    return fmt::format("it is not saved, as its {} bytes pass the limit of {}", call.bytes(),
                       options.maxSavedBytes);
  try {
    return "to repeat it: paddle_like run --replay=" + saveCall(call, options.folder);
  } catch (const Exception& error) {
    return fmt::format("it is not saved: {}", error.what());
  }
}

}  // namespace

void setCrossCheck(const CrossCheckOptions& options) {
  const std::lock_guard<std::mutex> lock(state().mutex);
  state().options = options;
  state().summary = {};
  state().calls.clear();
  state().on = options.every > 0;
}

CrossCheckOptions crossCheckOptions() {
  const std::lock_guard<std::mutex> lock(state().mutex);
  return state().options;
}

CrossCheckSummary crossCheckSummary() {
  const std::lock_guard<std::mutex> lock(state().mutex);
  return state().summary;
}

std::string CrossCheckSummary::toString() const {
  return fmt::format("{} calls checked, with {} mismatches; {} too large to check; {} skipped",
                     checked, mismatches, tooLarge, skipped);
}

CrossCheckPause::CrossCheckPause() { ++pauses; }
CrossCheckPause::~CrossCheckPause() { --pauses; }

bool isCrossCheckDue(const std::string& name) {
  State& all = state();
  if (!all.on.load(std::memory_order_relaxed) || pauses > 0) return false;
  const std::lock_guard<std::mutex> lock(all.mutex);
  return all.options.every > 0 && ++all.calls[name] % all.options.every == 0;
}

void runCrossChecked(const std::string& name, const FuncConfig& config, const BufferArgs& inputs,
                     const BufferArgs& outputs, const std::function<void()>& work) {
  const CrossCheckOptions options = crossCheckOptions();
  const std::string twin = twinOf(name);
  std::optional<CallRecord> before;
  attempt(name, [&] {
    if (twin.empty()) {
      skip(name, "it has no twin that can run here");
    } else if (deviceOfFunction(name) == DEVICE_TYPE_GPU &&
               runtime::isCapturing(Stream().handle())) {
      skip(name, "a CUDA graph is being captured");
    } else if (bytesSpanned(inputs, outputs) > options.maxBytes) {
      count(&CrossCheckSummary::tooLarge);
    } else {
      before = recordCall(name, config, inputs, outputs);
    }
  });
  work();
  if (!before) return;

  std::string fault;
  attempt(name, [&] {
    const CrossCheckPause pause;
    const ProgressScope unheard([](double) {});
    const Judge judge(*before, twin);
    if (judge.referenceOps() > options.maxReferenceOps) {
      count(&CrossCheckSummary::tooLarge);
      return;
    }
    fault = judge.faultIn(outputs);
    count(fault.empty() && judge.isCoarse() ? &CrossCheckSummary::tooLarge
                                            : &CrossCheckSummary::checked);
  });
  if (fault.empty()) return;
  const std::string report =
      fmt::format("the cross-check against {} failed: {}. The call is {} -> {} with {{{}}}; {}",
                  twin, fault, inputs.toString(), outputs.toString(), config.toString(),
                  save(*before, count(&CrossCheckSummary::mismatches), options));
  LOG(ERROR) << name << ": " << report;
  if (options.throws) throw Exception(report);
}

}  // namespace paddle
