#include "paddle/function/check/CrossCheck.h"

#include <atomic>
#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "paddle/function/CheckedCall.h"
#include "paddle/function/ProgressScope.h"
#include "paddle/function/check/Judge.h"
#include "paddle/function/check/SavedCall.h"
#include "paddle/math/Fail.h"
#include "paddle/math/LockFree.h"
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

using Counter = std::atomic<size_t>;

// None of the state has a lock or is ever destroyed, so that a call or the summary may come after a
// fork, or while the program exits.
struct Counts {
  Counter checked{0};
  Counter mismatches{0};
  Counter tooLarge{0};
  Counter skipped{0};
  /// For each function on its own, so that a loop over several cannot hide one of them.
  GrowingTable<std::unique_ptr<Counter>> calls;
} counts;

// Another thread may still read options that have been replaced, so each distinct set is kept.
const CrossCheckOptions* kept(const CrossCheckOptions& options) {
  static GrowingTable<CrossCheckOptions> all;
  const auto& [every, throws, folder, bytes, savedBytes, savedCalls, ops] = options;
  const std::string key = fmt::format("{} {} {} {} {} {} {}", every, throws, bytes, savedBytes,
                                      savedCalls, ops, folder);
  all.insert(key, options);
  return all.find(key);
}

// Unlike fmt::print, fputs does not throw if standard error is closed.
void printSummary() {
  std::fputs(("paddle_like: " + crossCheckSummary().toString() + "\n").c_str(), stderr);
}

const CrossCheckOptions* readEnvironment() {
  CrossCheckOptions options;
  options.every = numberInEnvironment("PADDLE_LIKE_CHECK", 0);
  options.throws = numberInEnvironment("PADDLE_LIKE_CHECK_THROW", 0) != 0;
  options.maxBytes = numberInEnvironment("PADDLE_LIKE_CHECK_BYTES", options.maxBytes);
  if (const char* folder = std::getenv("PADDLE_LIKE_CHECK_FOLDER")) options.folder = folder;
  static std::atomic<bool> summarises{false};
  if (numberInEnvironment("PADDLE_LIKE_CHECK_SUMMARY", 0) != 0 && !summarises.exchange(true))
    std::atexit(printSummary);
  return kept(options);
}

std::atomic<const CrossCheckOptions*>& currentOptions() {
  return lasting([] { return std::atomic(readEnvironment()); });
}

void skip(const std::string& name, const char* reason) {
  VLOG(1) << "  " << name << " is not cross-checked: " << reason;
  ++counts.skipped;
}

// The check must not stop a call that works, so a failure in `step` only skips it.
template <class Step>
void attempt(const std::string& name, const Step& step) {
  const auto giveUp = [&](const char* reason) {
    LOG(WARNING) << "cannot cross-check " << name << ": " << reason;
    ++counts.skipped;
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
  currentOptions() = kept(options);
  counts.checked = counts.mismatches = counts.tooLarge = counts.skipped = 0;
  counts.calls.forEachKey([](const std::string& name) { **counts.calls.find(name) = 0; });
}

CrossCheckOptions crossCheckOptions() { return *currentOptions(); }

CrossCheckSummary crossCheckSummary() {
  return {counts.checked, counts.mismatches, counts.tooLarge, counts.skipped};
}

std::string CrossCheckSummary::toString() const {
  return fmt::format("{} calls checked, with {} mismatches; {} too large to check; {} skipped",
                     checked, mismatches, tooLarge, skipped);
}

CrossCheckPause::CrossCheckPause() { ++pauses; }
CrossCheckPause::~CrossCheckPause() { --pauses; }

bool isCrossCheckDue(const std::string& name) {
  const size_t every = currentOptions().load()->every;
  if (every == 0 || pauses > 0) return false;
  if (counts.calls.find(name) == nullptr) counts.calls.insert(name, std::make_unique<Counter>(0));
  return ++**counts.calls.find(name) % every == 0;
}

void runCrossChecked(const std::string& name, const FuncConfig& config, const BufferArgs& inputs,
                     const BufferArgs& outputs, const std::function<void()>& work) {
  const CrossCheckOptions options = crossCheckOptions();
  std::string twin;
  std::optional<CallRecord> before;
  attempt(name, [&] {
    twin = twinOf(name);
    if (twin.empty()) {
      skip(name, "it has no twin that can run here");
    } else if (deviceOfFunction(name) == DEVICE_TYPE_GPU &&
               runtime::isCapturing(Stream().handle())) {
      skip(name, "a CUDA graph is being captured");
    } else if (bytesSpanned(inputs, outputs) > options.maxBytes) {
      ++counts.tooLarge;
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
    const Judge judge(*before, twin, options.maxReferenceOps);
    if (judge.repeatsTheCall()) {
      skip(name, "it has no twin that can run here, and no higher precision");
    } else if (judge.referenceOps() > options.maxReferenceOps) {
      ++counts.tooLarge;
    } else {
      twin = judge.twin() == name ? "its own result in double precision" : judge.twin();
      fault = judge.faultIn(outputs);
      ++counts.checked;
    }
  });
  if (fault.empty()) return;
  const std::string report =
      fmt::format("the cross-check against {} failed: {}. The call is {} -> {} with {{{}}}; {}",
                  twin, fault, inputs.toString(), outputs.toString(), config.toString(),
                  save(*before, ++counts.mismatches, options));
  LOG(ERROR) << name << ": " << report;
  if (options.throws) throw Exception(report);
}

}  // namespace paddle
