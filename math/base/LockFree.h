// State that threads share without a lock. A lock that is held when the process forks, or when a
// signal's handler calls exit, is never released; the guard of a local static is such a lock too.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>

namespace paddle {

/// What `slot` points to, which `make()` gives at first use. Threads that race may each make one,
/// and all get the first. The slot's owner deletes it.
template <class T, class Make>
T& madeOnce(std::atomic<T*>& slot, const Make& make) {
  T* first = slot.load();
  if (first != nullptr) return *first;
  std::unique_ptr<T> own(new T(make()));
  return slot.compare_exchange_strong(first, own.get()) ? *own.release() : *first;
}

/// Stands in for a local static, one for each lambda. It is never destroyed, since another thread
/// may still use it while the program exits.
template <class Make>
auto& lasting(const Make& make) {
  static std::atomic<decltype(make())*> slot{nullptr};
  return madeOnce(slot, make);
}

/// A map whose entries never change or go. A static one is ready before any initialiser runs, and
/// is never destroyed.
template <class Value>
class GrowingTable {
 public:
  /// Null if there is no such key.
  const Value* find(const std::string& key) const {
    return findFrom(buckets_[bucketOf(key)].load(), key);
  }

  /// Does nothing, and returns false, if the key is there already.
  bool insert(const std::string& key, Value value) {
    std::atomic<const Entry*>& first = buckets_[bucketOf(key)];
    std::unique_ptr<Entry> entry(new Entry{key, std::move(value), first.load()});
    while (findFrom(entry->next, key) == nullptr) {
      if (first.compare_exchange_weak(entry->next, entry.get())) return entry.release() != nullptr;
    }
    return false;
  }

  /// Calls `visit(key)`, in no particular order.
  template <class Visit>
  void forEachKey(const Visit& visit) const {
    for (const std::atomic<const Entry*>& first : buckets_) {
      for (const Entry* entry = first.load(); entry != nullptr; entry = entry->next)
        visit(entry->key);
    }
  }

 private:
  struct Entry {
    std::string key;
    Value value;
    const Entry* next;
  };

  static constexpr size_t kBuckets = 256;

  static size_t bucketOf(const std::string& key) {
    return std::hash<std::string>()(key) % kBuckets;
  }

  static const Value* findFrom(const Entry* entry, const std::string& key) {
    while (entry != nullptr && entry->key != key) entry = entry->next;
    return entry != nullptr ? &entry->value : nullptr;
  }

  std::array<std::atomic<const Entry*>, kBuckets> buckets_{};
};

}  // namespace paddle
