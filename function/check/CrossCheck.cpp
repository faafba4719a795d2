#include "paddle/function/check/CrossCheck.h"

#include <atomic>
#include <cstdlib>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/check/Judge.h"
#include "paddle/function/check/Watchers.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"
#include "paddle/math/base/Log.h"

namespace paddle {
namespace {

using Counter = std::atomic<size_t>;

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

void printSummary() { printNotice(crossCheckSummary().toString()); }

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
  CALL_LOG(1) << "  " << name << " is not cross-checked: " << reason;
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

// Counts a call of the function, and says whether it is to be checked.
bool isDue(const std::string& name, size_t every) {
  if (counts.calls.find(name) == nullptr) counts.calls.insert(name, std::make_unique<Counter>(0));
  return every != 0 && ++**counts.calls.find(name) % every == 0;
}

}  // namespace

void setCrossCheck(const CrossCheckOptions& options) {
  currentOptions() = kept(options);
  counts.checked = counts.mismatches = counts.tooLarge = counts.skipped = 0;
  counts.calls.forEachKey([](const std::string& name) { **counts.calls.find(name) = 0; });
  mayBeWatched = true;
}

CrossCheckOptions crossCheckOptions() { return *currentOptions(); }

CrossCheckSummary crossCheckSummary() {
  return {counts.checked, counts.mismatches, counts.tooLarge, counts.skipped};
}

std::string CrossCheckSummary::toString() const {
  return fmt::format("{} calls checked, with {} mismatches; {} too large to check; {} skipped",
                     checked, mismatches, tooLarge, skipped);
}

bool isCrossCheckOn() { return currentOptions().load()->every != 0; }

void runCrossChecked(const WatchedCall& call, const CallWork& work) {
  const std::string& name = call.name;
  const CrossCheckOptions& options = *currentOptions();
  if (!isDue(name, options.every)) return work();
  std::string twin;
  std::optional<CallRecord> before;
  attempt(name, [&] {
    twin = twinOf(name);
    if (twin.empty()) {
      skip(name, "it has no twin that can run here");
    } else if (isCaptured(call)) {
      skip(name, "a CUDA graph is being captured");
    } else if (bytesSpanned(call.inputs, call.outputs) > options.maxBytes) {
      ++counts.tooLarge;
    } else {
      before = recordCall(name, call.config, call.inputs, call.outputs);
    }
  });
  work();
  if (!before) return;

  std::string fault;
  attempt(name, [&] {
    const WatchPause pause;
    const ProgressScope unheard([](double) {});
    const Judge judge(*before, twin, options.maxReferenceOps);
    if (judge.repeatsTheCall()) {
      skip(name, "it has no twin that can run here, and no higher precision");
    } else if (judge.referenceOps() > options.maxReferenceOps) {
      ++counts.tooLarge;
    } else {
      twin = judge.twin() == name ? "its own result in double precision" : judge.twin();
      fault = judge.faultIn(call.outputs);
      ++counts.checked;
    }
  });
  if (fault.empty()) return;
  const std::string report =
      fmt::format("the cross-check against {} failed: {}. {}; {}", twin, fault, describeCall(call),
                  saveFailure(++counts.mismatches, before->bytes(), [&] { return *before; }));
  LOG(ERROR) << name << ": " << report;
  if (options.throws) throw Exception(report);
}

}  // namespace paddle
