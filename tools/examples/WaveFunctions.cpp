// A CPU program that keeps complex wave functions column-major in its own memory, and has the GPU
// orthonormalise them. Then it compares det R from LAPACK and from each device.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <complex>
#include <cstdio>

// NOLINTBEGIN(readability-identifier-naming)
#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
// NOLINTEND(readability-identifier-naming)
#include <lapack.h>

#include "paddle_like/paddle_like.h"

namespace {

using namespace paddle;  // NOLINT(google-build-using-namespace)
using Values = std::vector<complex128>;

// `count` column-major matrices of m x n, and the logarithm of each one's det R.
struct Walkers {
  Walkers(size_t ownCount, size_t ownM, size_t ownN)
      : count(ownCount),
        m(ownM),
        n(ownN),
        values(Random(1).array(VALUE_TYPE_COMPLEX128, {count * m * n}).toVector<complex128>()),
        logdets(count) {}

  size_t count, m, n;
  Values values;
  std::vector<double> logdets;
};

void normaliseWithLapack(Walkers& walkers) {
  const auto m = static_cast<int>(walkers.m);
  const auto n = static_cast<int>(walkers.n);
  // Enough for LAPACK to use its blocked forms.
  const int workSize = std::min({64, m, n}) * n;
#pragma omp parallel for if (walkers.count > 1)
  for (size_t item = 0; item < walkers.count; ++item) {
    Values tau(n);
    Values work(workSize);
    int info = 0;
    complex128* a = walkers.values.data() + item * m * n;
    LAPACK_zgeqrf(&m, &n, a, &m, tau.data(), work.data(), &workSize, &info);
    walkers.logdets[item] = 0;
    for (size_t j = 0; j < walkers.n; ++j)
      walkers.logdets[item] += std::log(std::abs(a[j * m + j]));
    LAPACK_zungqr(&m, &n, &n, a, &m, tau.data(), work.data(), &workSize, &info);
  }
}

// Keeps what a simulation would reuse at every step: the function, device memory and page locks.
class Normaliser {
 public:
  Normaliser(Walkers& walkers, Place place)
      : host_(Array::view(walkers.values.data(), {walkers.count, walkers.n, walkers.m})),
        hostLogdets_(Array::view(walkers.logdets.data(), {walkers.count})),
        pinned_(host_.data(), host_.bytes()),
        device_(VALUE_TYPE_COMPLEX128, host_.shape(), place),
        logdets_(VALUE_TYPE_DOUBLE, {walkers.count}, place),
        qr_(FunctionBase::funcRegistrar_.createByType(place.isGpu() ? "QR-GPU" : "QR-CPU")) {
    qr_->init(FuncConfig().set("mode", "q"));
  }

  void operator()() const {
    device_.copyFrom(host_, Stream());
    qr_->calc(argsOf({device_.transposed()}), argsOf({device_.transposed(), logdets_}));
    host_.copyFrom(device_, Stream());
    hostLogdets_.copyFrom(logdets_);
  }

 private:
  Array host_;
  Array hostLogdets_;
  PinnedRange pinned_;
  Array device_;
  Array logdets_;
  std::unique_ptr<FunctionBase> qr_;
};

// Of a second, warm call.
template <class Action>
double milliseconds(const Action& action) {
  action();
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

void printDeterminant(const char* source, double logdet) {
  const double exponent = std::floor(logdet / M_LN10);
  std::printf("   %s %.11fe%+04.0f", source, std::exp(logdet - exponent * M_LN10), exponent);
}

}  // namespace

int main() try {
  std::vector<Place> places = {Place::cpu()};
  if (gpuCount() > 0) places.push_back(Place::gpu());

  Walkers walkers(500, 290, 26);
  std::printf("500 wave functions of 290 x 26, from host memory to host memory\n");
  std::printf("  LAPACK %8.2f ms\n", milliseconds([&] { normaliseWithLapack(walkers); }));
  if (gpuCount() > 0) {
    std::printf("  GPU    %8.2f ms\n", milliseconds(Normaliser(walkers, Place::gpu())));
  } else {
    std::printf("  GPU    skipped: %s\n", whyNoGpu().c_str());
  }

  std::printf("|det R| of a random n x n matrix\n");
  bool agree = true;
  for (const size_t n : {8, 16, 32, 64, 128, 512}) {
    Walkers expected(1, n, n);
    normaliseWithLapack(expected);
    std::printf("  %3zu", n);
    printDeterminant("LAPACK", expected.logdets[0]);
    for (const Place place : places) {
      Walkers one(1, n, n);
      Normaliser(one, place)();
      printDeterminant(place.isGpu() ? "GPU" : "CPU", one.logdets[0]);
      agree = agree && std::abs(one.logdets[0] - expected.logdets[0]) < 1e-10;
    }
    std::printf("\n");
  }
  std::printf("the logarithms %s to 1e-10\n", agree ? "agree" : "DO NOT agree");
  return agree ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
