#include "paddle/math/base/Log.h"

#include <utility>

namespace paddle {
namespace {

constexpr int kNoScope = -1;
thread_local int scopeLevel = kNoScope;

}  // namespace

std::atomic<bool> LogLevelScope::everUsed{false};

LogLevelScope::LogLevelScope(int level) : outer_(std::exchange(scopeLevel, level)) {
  everUsed.store(true, std::memory_order_relaxed);
}

LogLevelScope::~LogLevelScope() { scopeLevel = outer_; }

bool LogLevelScope::allowsOnThisThread(int level, bool otherwise) {
  return scopeLevel == kNoScope ? otherwise : level <= scopeLevel;
}

}  // namespace paddle
