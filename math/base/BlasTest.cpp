#include "paddle/math/base/Blas.h"

#include <omp.h>

#include <atomic>
#include <thread>

#include "paddle/testing/Support.h"

namespace paddle {
namespace {

template <class Body>
void inThreads(int count, const Body& body) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int own = 0; own < count; ++own) threads.emplace_back(body, own);
  for (std::thread& thread : threads) thread.join();
}

// Squares matrices of ones.
void expectSquares(size_t count, size_t side) {
  const Array a = Array::of({count, side, side}, std::vector<double>(count * side * side, 1));
  const Array c(VALUE_TYPE_DOUBLE, a.shape());
  makeFunction("MulOp-CPU")->calc(argsOf({a, a}), argsOf({c}));
  EXPECT_TRUE(c.toVector<double>() == std::vector<double>(c.size(), static_cast<double>(side)));
}

TEST(BlasTurn, AdmitsNoMoreThreadsThanOpenBlasHasBuffersFor) {
  const std::string config = openblas_get_config();
  const size_t key = config.find("MAX_THREADS=");
  const int most = std::max(25, key == std::string::npos ? 0 : std::stoi(config.substr(key + 12)));
  std::atomic<int> inside = 0;
  inThreads(most + 40, [&](int /*own*/) {
    const BlasTurn turn;
    EXPECT_LE(++inside, most);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    --inside;
  });
}

TEST(BlasTurn, KeepsCallersWithDifferentNumbersOfThreadsApart) {
  if (!blasNestsInThreads()) GTEST_SKIP() << "this OpenBLAS does not use OpenMP";
  std::array<std::atomic<int>, 2> inside{};
  inThreads(8, [&](int own) {
    omp_set_num_threads(2 + own % 2);
    for (int i = 0; i < 20; ++i) {
      const BlasTurn turn;
      ++inside.at(own % 2);
      std::this_thread::yield();
      EXPECT_EQ(inside.at(1 - own % 2), 0);
      --inside.at(own % 2);
    }
  });
}

TEST(BlasTurn, ProductsRunOnAsManyThreadsAsALargeServerHas) {
  inThreads(1, [](int /*own*/) {
    omp_set_num_threads(192);
    expectSquares(800, 72);
    expectSquares(1, 128);
    EXPECT_EQ(omp_get_max_threads(), 192);
  });
  inThreads(192, [](int /*own*/) {
    omp_set_num_threads(1);
    expectSquares(1, 150);
  });
}

}  // namespace
}  // namespace paddle
