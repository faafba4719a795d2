// Sparse x dense on the CPU, beside Eigen with the same threads.
#include <fmt/format.h>

#include <Eigen/SparseCore>

#include "paddle/testing/bench/BenchMatrices.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

Measurement timeBesideEigen(const std::string& kind, size_t width) {
  using Dense = Eigen::Map<Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
  const SparseArray& a = benchmarkMatrix(kind);
  const Array b(VALUE_TYPE_FLOAT, {kBenchSide, width});
  const Array ours(VALUE_TYPE_FLOAT, b.shape());
  const Array peers(VALUE_TYPE_FLOAT, b.shape());
  fillRepeating(b, 2);
  const Eigen::Map<Eigen::SparseMatrix<float, Eigen::RowMajor>> left(
      kBenchSide, kBenchSide, static_cast<Eigen::Index>(a.nnz()), a.rows(), a.cols(),
      a.values().data<float>());
  const auto cols = static_cast<Eigen::Index>(width);
  const auto byEigen = [&] {
    Dense(peers.data<float>(), kBenchSide, cols).noalias() =
        left * Dense(b.data<float>(), kBenchSide, cols);
  };
  const std::vector<double> times =
      medianSeconds(DEVICE_TYPE_CPU, 5, {BoundCall("MulOp-CPU", {}, {a, b}, ours), byEigen});
  requireAgreement(peers, ours, longSums());
  return {times[0],
          {{"peer_ms", 1e3 * times[1]}, {"speedup", times[1] / times[0]}, sparseRoofline(a, b)}};
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const char* kind : {"uniform", "powerlaw", "stencil"}) {
    for (const size_t width : {32, 128})
      addBenchmark(fmt::format("cpu/spmm/{}/{}", kind, width),
                   [=] { return timeBesideEigen(kind, width); });
  }
  return true;
}();

}  // namespace
}  // namespace paddle
