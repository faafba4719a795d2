#include <fmt/format.h>
#include <omp.h>

#include "paddle/function/qr/Lapack.h"
#include "paddle/testing/QrCheck.h"
#include "paddle/testing/bench/BenchFloor.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

constexpr ValueType kType = VALUE_TYPE_COMPLEX128;

struct Size {
  size_t count, m, n;
};

class QrCall {
 public:
  QrCall(const Size& size, Place place, bool columnMajor)
      : a(matrices(size.count, size.m, size.n, place, columnMajor)),
        q(matrices(size.count, size.m, size.n, place, columnMajor)),
        r(matrices(size.count, size.n, size.n, place, columnMajor)),
        call(place.isGpu() ? "QR-GPU" : "QR-CPU", {}, {a},
             {q, r, Array(VALUE_TYPE_DOUBLE, {size.count}, place)}) {
    fillRepeating(a.isContiguous() ? a : a.transposed(), 1);
  }

  // Of the last matrix.
  void check() const {
    const auto last = [](const Array& batch) {
      const size_t count = batch.shape()[0];
      return batch.slice(0, count - 1, count)
          .to(Place::cpu())
          .reshape({batch.shape()[1], batch.shape()[2]});
    };
    const QrRatios ratios = qrRatios(last(a), last(q), last(r));
    if (!(ratios.residual < 30 && ratios.orthogonality < 30))
      throw Exception(fmt::format("wrong result: LAPACK's ratios are {} and {}", ratios.residual,
                                  ratios.orthogonality));
  }

  auto floor() const {
    return roofline(a.place().type, a.bytes() + q.bytes() + r.bytes(), call.ops());
  }

  Array a, q, r;
  BoundCall call;

 private:
  static Array matrices(size_t count, size_t rows, size_t cols, Place place, bool columnMajor) {
    return columnMajor ? Array(kType, {count, cols, rows}, place).transposed()
                       : Array(kType, {count, rows, cols}, place);
  }
};

Measurement timeOnGpu(const Size& size) {
  const QrCall qr(size, Place::gpu(), false);
  const double seconds = medianSeconds(DEVICE_TYPE_GPU, 9, {qr.call})[0];
  qr.check();
  return {seconds, {qr.floor()}};
}

// The peer copies each matrix and calls LAPACK twice. It gives neither R nor logdet.
Measurement timeOnCpu(const Size& size, bool columnMajor) {
  const QrCall qr(size, Place::cpu(), columnMajor);
  const Array theirs(kType, qr.a.shape());
  const auto m = static_cast<int>(size.m);
  const auto n = static_cast<int>(size.n);
  const auto loop = [&] {
#pragma omp parallel
    {
      std::vector<complex128> tau(n);
      std::vector<complex128> work(lapack::workSize(m, n));
#pragma omp for
      for (size_t item = 0; item < size.count; ++item) {
        complex128* own = theirs.data<complex128>() + item * m * n;
        std::copy_n(qr.a.data<complex128>() + item * m * n, m * n, own);
        lapack::geqrf(m, n, own, m, tau.data(), work.data());
        lapack::ungqr(m, n, n, own, m, tau.data(), work.data());
      }
    }
  };
  const std::vector<double> times = medianSeconds(DEVICE_TYPE_CPU, 9, {qr.call, loop});
  qr.check();
  return {times[0], {{"peer_ms", 1e3 * times[1]}, {"ratio", times[0] / times[1]}, qr.floor()}};
}

[[maybe_unused]] const bool kRegistered = [] {
  const auto add = [](const char* prefix, const std::vector<Size>& sizes,
                      const std::function<Measurement(const Size&)>& measure) {
    for (const Size& size : sizes)
      addBenchmark(fmt::format("{}/{}x{}x{}", prefix, size.count, size.m, size.n),
                   [=] { return measure(size); });
  };
  add("qr",
      {{10000, 64, 16},
       {1000, 256, 64},
       {1000, 128, 128},
       {100, 1024, 256},
       {1, 1048576, 64},
       {1, 128, 128},
       {1, 4096, 4096}},
      timeOnGpu);
  add("qr_between",
      {{1000000, 4, 4}, {200000, 8, 8},   {50000, 16, 16}, {4000, 1000, 4},  {10000, 32, 32},
       {1000, 290, 26}, {1000, 450, 25},  {1000, 500, 25}, {1000, 66, 66},   {1000, 68, 68},
       {300, 200, 200}, {100, 1700, 64},  {100, 2040, 64}, {100, 2050, 64},  {30, 512, 512},
       {10, 4000, 256}, {10, 10000, 300}, {4, 2048, 2048}, {1, 512, 512},    {1, 1024, 1024},
       {1, 1030, 1030}, {1, 2040, 64},    {1, 100000, 8},  {1, 100000, 256}, {1, 100000, 260}},
      timeOnGpu);
  const std::vector<Size> onCpu = {{4000, 64, 16}, {400, 290, 26}, {100, 256, 64}, {64, 128, 128}};
  add("cpu/qr", onCpu, [](const Size& size) { return timeOnCpu(size, true); });
  add("cpu/qr_row_major", onCpu, [](const Size& size) { return timeOnCpu(size, false); });
  return true;
}();

}  // namespace
}  // namespace paddle
