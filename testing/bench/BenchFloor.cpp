#include "paddle/testing/bench/BenchFloor.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>

#include "paddle/math/base/Parallel.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

struct Rates {
  double bytes;
  double operations;
};

// A few cores fetch more with several streams each than with one.
Rates measureCpu() {
  constexpr int kSide = 2048;
  const Array large(VALUE_TYPE_FLOAT, {size_t{1} << 27});
  const Array factor(VALUE_TYPE_DOUBLE, {kSide, kSide});
  const Array product(VALUE_TYPE_DOUBLE, {kSide, kSide});
  fillRepeating(large, 1);
  fillRepeating(factor, 1);
  const auto multiply = [&] {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSide, kSide, kSide, 1,
                factor.data<double>(), kSide, factor.data<double>(), kSide, 0,
                product.data<double>(), kSide);
  };
  // They do not take turns, since the idle threads of one would slow those of the other.
  double scaling = INFINITY;
  for (const size_t streams : {1, 2, 4, 8, 16}) {
    const auto scale = [&] { scaleInPlace(large, streams); };
    scaling = std::min(scaling, medianSeconds(DEVICE_TYPE_CPU, 3, {scale})[0]);
  }
  return {2 * static_cast<double>(large.bytes()) / scaling,
          2.0 * kSide * kSide * kSide / medianSeconds(DEVICE_TYPE_CPU, 9, {multiply})[0]};
}

Rates ratesOf(DeviceType device, ValueType type) {
  if (device == DEVICE_TYPE_GPU) return {3e12, 60e12};
  static const Rates cpu = measureCpu();
  // A vector instruction's products, over those in float64. VNNI takes bytes as they are, while
  // float16 is widened first.
  const bool wide = type == VALUE_TYPE_DOUBLE || type == VALUE_TYPE_COMPLEX128;
  return {cpu.bytes, (wide ? 1 : type == VALUE_TYPE_BYTE ? 8 : 2) * cpu.operations};
}

}  // namespace

std::pair<std::string, double> roofline(DeviceType device, size_t bytes, size_t operations,
                                        ValueType type) {
  const Rates rates = ratesOf(device, type);
  return {"roofline_ms", 1e3 * std::max(static_cast<double>(bytes) / rates.bytes,
                                        static_cast<double>(operations) / rates.operations)};
}

void scaleInPlace(const Array& array, size_t streams) {
  constexpr size_t kRun = 64;
  // Read at run time, so that the compiler must multiply.
  static volatile float factor = -1;
  auto* parts = static_cast<float*>(array.data());
  const size_t each = array.bytes() / sizeof(float) / streams;
  parallelRanges(each / kRun, each, [=, scale = factor](size_t begin, size_t end) {
    for (size_t run = begin; run < end; ++run) {
      for (size_t stream = 0; stream < streams; ++stream) {
        for (size_t i = 0; i < kRun; ++i) parts[stream * each + run * kRun + i] *= scale;
      }
    }
  });
}

}  // namespace paddle
