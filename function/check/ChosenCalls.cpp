// Saves the calls that PADDLE_LIKE_SAVE and saveNthCall() name.
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <sstream>

#include "paddle/function/Suggest.h"
#include "paddle/function/check/CrossCheck.h"
#include "paddle/function/check/Debug.h"
#include "paddle/function/check/Watchers.h"
#include "paddle/math/base/Fail.h"
#include "paddle/math/base/LockFree.h"

namespace paddle {
namespace {

struct Wish {
  std::string function;
  size_t number;
  pid_t process = getpid();
  std::atomic<size_t> seen{0};
  Wish* next = nullptr;
};

std::atomic<Wish*> wishes{nullptr};

void reportUnmetWishes() {
  for (const Wish* wish = wishes; wish != nullptr; wish = wish->next) {
    if (wish->seen >= wish->number || wish->process != getpid()) continue;
    printNotice(fmt::format("call {} of {} is not saved: there were only {}", wish->number,
                            wish->function, wish->seen.load()));
  }
}

void addWish(const std::string& function, size_t number) {
  auto* wish = new Wish{function, number};
  wish->next = wishes;
  while (!wishes.compare_exchange_weak(wish->next, wish)) {
  }
  if (wish->next == nullptr) std::atexit(reportUnmetWishes);
}

// The names are not checked, since a plugin may bring them later.
std::vector<std::pair<std::string, size_t>> wishesInEnvironment() {
  const char* value = std::getenv("PADDLE_LIKE_SAVE");
  std::istringstream list(value != nullptr ? value : "");
  std::vector<std::pair<std::string, size_t>> found;
  for (std::string item; std::getline(list >> std::ws, item, ',');) {
    const size_t colon = item.rfind(':');
    const char* end = item.data() + item.size();
    size_t number = 0;
    if (colon == 0 || colon == std::string::npos ||
        std::from_chars(item.data() + colon + 1, end, number).ptr != end || number == 0) {
      fail(
          "the environment's PADDLE_LIKE_SAVE has {:?}, but needs a function and a call's number "
          "from 1 on, as in MulOp:17",
          item);
    }
    found.emplace_back(item.substr(0, colon), number);
  }
  return found;
}

}  // namespace

void saveNthCall(const std::string& function, size_t number) {
  const std::vector<std::string> types = functionTypes();
  if (!FunctionBase::funcRegistrar_.hasType(function) &&
      std::count(types.begin(), types.end(), function) == 0)
    fail("unknown function {:?}{}", function, suggest(function, types));
  if (number == 0) fail("calls are counted from 1, so there is no call 0 of {}", function);
  addWish(function, number);
  mayBeWatched = true;
}

bool isSavingOn() {
  const auto& asked = lasting([] { return wishesInEnvironment(); });
  static std::atomic<bool> added{false};
  if (!added && !added.exchange(true)) {
    for (const auto& [function, number] : asked) addWish(function, number);
    mayBeWatched = true;
  }
  for (const Wish* wish = wishes; wish != nullptr; wish = wish->next) {
    if (wish->seen < wish->number) return true;
  }
  return false;
}

void saveIfChosen(const WatchedCall& call) {
  for (Wish* wish = wishes; wish != nullptr; wish = wish->next) {
    if (wish->function != call.name && wish->function != typeOfFunction(call.name)) continue;
    if (++wish->seen != wish->number) continue;
    const std::string outcome =
        isCaptured(call)
            ? "it is not saved, as a CUDA graph is being captured"
            : saveWithin(
                  crossCheckOptions().maxBytes, bytesSpanned(call.inputs, call.outputs),
                  [&] { return recordCall(call.name, call.config, call.inputs, call.outputs); });
    printNotice(fmt::format("this is call {} of {}. {}; {}", wish->number, wish->function,
                            describeCall(call), outcome));
  }
}

}  // namespace paddle
