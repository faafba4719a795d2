#include "paddle/math/base/LockFree.h"

#include <gtest/gtest.h>

#include <set>
#include <thread>
#include <vector>

namespace paddle {
namespace {

template <class Work>
void inThreads(int count, const Work& work) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int own = 0; own < count; ++own) threads.emplace_back(work, own);
  for (std::thread& thread : threads) thread.join();
}

TEST(LockFree, ThreadsThatRaceToMakeAValueAllGetTheFirst) {
  std::atomic<int*> slot{nullptr};
  std::atomic<int> making{0};
  std::array<int*, 4> got{};
  inThreads(4, [&](int own) {
    got.at(own) = &madeOnce(slot, [&] {
      for (++making; making < 4;) std::this_thread::yield();
      return own;
    });
  });
  for (const int* value : got) EXPECT_EQ(value, slot.load());
  delete slot.load();
}

TEST(LockFree, OneThreadWinsEachKey) {
  static GrowingTable<int> table;
  inThreads(4, [&](int own) {
    for (int key = 0; key < 2000; ++key) {
      const bool won = table.insert(std::to_string(key), own);
      EXPECT_TRUE(!won || *table.find(std::to_string(key)) == own);
    }
  });
  std::multiset<std::string> keys;
  table.forEachKey([&](const std::string& key) { keys.insert(key); });
  EXPECT_EQ(keys.size(), 2000);
  EXPECT_EQ(keys.count("1999"), 1);
  EXPECT_EQ(table.find("2000"), nullptr);
}

}  // namespace
}  // namespace paddle
