// MulOp on the GPU, beside cuBLAS and cuSPARSE called directly.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "paddle/math/CudaSparse.h"
#include "paddle/testing/BenchMatrices.h"
#include "paddle/testing/BenchRunner.h"

namespace paddle {
namespace {

constexpr ValueType kFloat = VALUE_TYPE_FLOAT;
constexpr float kOne = 1;
constexpr float kZero = 0;
constexpr int kRounds = 15;

Measurement timeDense(size_t size) {
  Random random(1);
  const Array a = random.array(kFloat, {size, size}).to(Place::gpu());
  const Array b = random.array(kFloat, {size, size}).to(Place::gpu());
  const Array ours(kFloat, {size, size}, Place::gpu());
  const Array peers(kFloat, {size, size}, Place::gpu());
  const auto n = static_cast<int>(size);
  const auto directly = [&] {
    checkCuda(cublasSgemm(cublasHandle(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &kOne, b.data<float>(),
                          n, a.data<float>(), n, &kZero, peers.data<float>(), n),
              "cublasSgemm");
  };
  const std::vector<double> times =
      medianSeconds(DEVICE_TYPE_GPU, kRounds, {BoundCall("MulOp-GPU", {}, {a, b}, ours), directly});
  requireAgreement(peers, ours, longSums());
  return {times[0], {{"peer_ms", 1e3 * times[1]}}};
}

constexpr size_t kSide = kBenchSide;

struct SparseOperands {
  SparseOperands(const std::string& kind, size_t width)
      : matrix(benchmarkMatrix(kind).to(Place::gpu())),
        lines(matrix.checkedPattern()->lines(SPARSE_CSR)),
        dense(kFloat, {kSide, width}, Place::gpu()),
        denseDescriptor(rowMajor(dense)) {
    fillRepeating(dense, 2);
  }

  static std::shared_ptr<cusparseDnMatDescr> rowMajor(const Array& array) {
    return describeMatrix(array.data(), kFloat, array.shape()[0], array.shape()[1],
                          array.strides()[0], CUSPARSE_ORDER_ROW);
  }

  SparseArray matrix;
  const SparseLines& lines;
  Array dense;
  std::shared_ptr<cusparseDnMatDescr> denseDescriptor;
};

// Wraps `call(function, lastArgument)`, which cuSPARSE needs once for each of three stages.
template <class Call, class Size, class Prepare, class Run>
std::function<void()> prepared(const Call& call, Size size, Prepare prepare, Run run) {
  size_t bytes = 0;
  call(size, &bytes);
  const GpuMemoryHandle buffer(bytes);
  call(prepare, buffer.getBuf());
  return [=] { call(run, buffer.getBuf()); };
}

// The peer is the fastest of cuSPARSE's three algorithms, none of which is deterministic.
Measurement timeSparseTimesDense(const std::string& kind, size_t width, bool transposed) {
  const SparseOperands in(kind, width);
  const Array ours(kFloat, {kSide, width}, Place::gpu());
  const Array peers(kFloat, {kSide, width}, Place::gpu());
  const auto c = SparseOperands::rowMajor(peers);
  std::vector<std::function<void()>> actions = {
      BoundCall("MulOp-GPU", FuncConfig().set("aTrans", transposed),
                {benchmarkMatrix(kind).to(Place::gpu()), in.dense}, ours)};
  // The first call checks and analyses the pattern.
  const auto start = std::chrono::steady_clock::now();
  actions[0]();
  Stream().synchronize();
  const std::chrono::duration<double, std::milli> first = std::chrono::steady_clock::now() - start;
  for (const auto algorithm :
       {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}) {
    if (transposed && algorithm == CUSPARSE_SPMM_CSR_ALG3) continue;
    const auto a = describeSparse(in.lines, kSide, in.matrix.values().data(), kFloat);
    const auto call = [&, a, algorithm](auto function, auto last) {
      checkCuda(
          function(cusparseHandle(),
                   transposed ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE,
                   CUSPARSE_OPERATION_NON_TRANSPOSE, &kOne, a.get(), in.denseDescriptor.get(),
                   &kZero, c.get(), CUDA_R_32F, algorithm, last),
          "cusparseSpMM");
    };
    actions.push_back(
        prepared(call, cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM));
  }
  const std::vector<double> times = medianSeconds(DEVICE_TYPE_GPU, kRounds, actions);
  requireAgreement(peers, ours, longSums());
  return {times[0],
          {{"peer_ms", 1e3 * *std::min_element(times.begin() + 1, times.end())},
           {"first_call_ms", first.count()}}};
}

Measurement timeSampled(const std::string& kind, size_t width) {
  const SparseOperands in(kind, width);
  const Array right(kFloat, {kSide, width}, Place::gpu());
  fillRepeating(right, 3);
  const Array peers = in.matrix.values().to(Place::gpu());
  const auto b = SparseOperands::rowMajor(right);
  const auto c = describeSparse(in.lines, kSide, peers.data(), kFloat);
  const auto call = [&](auto function, auto last) {
    checkCuda(function(cusparseHandle(), CUSPARSE_OPERATION_NON_TRANSPOSE,
                       CUSPARSE_OPERATION_TRANSPOSE, &kOne, in.denseDescriptor.get(), b.get(),
                       &kZero, c.get(), CUDA_R_32F, CUSPARSE_SDDMM_ALG_DEFAULT, last),
              "cusparseSDDMM");
  };
  const std::vector<double> times = medianSeconds(
      DEVICE_TYPE_GPU, kRounds,
      {BoundCall("MulOp-GPU", FuncConfig().set("bTrans", true), {in.dense, right}, in.matrix),
       prepared(call, cusparseSDDMM_bufferSize, cusparseSDDMM_preprocess, cusparseSDDMM)});
  requireAgreement(peers, in.matrix.values(), Tolerance::of(kFloat));
  return {times[0], {{"peer_ms", 1e3 * times[1]}}};
}

[[maybe_unused]] const bool kRegistered = [] {
  addBenchmark("gemm/f32/8192", [] { return timeDense(8192); });
  for (const std::string kind : {"uniform", "powerlaw", "stencil", "heavy"}) {
    for (const size_t width : {7, 32, 64, 128, 500}) {
      const bool other = kind == "heavy" || (width != 32 && width != 128);
      const std::string name = fmt::format("{}/{}/{}", other ? "_other" : "", kind, width);
      addBenchmark("spmm" + name, [=] { return timeSparseTimesDense(kind, width, false); });
      addBenchmark("sddmm" + name, [=] { return timeSampled(kind, width); });
    }
    addBenchmark("spmm_transposed/" + kind + "/32",
                 [=] { return timeSparseTimesDense(kind, 32, true); });
  }
  return true;
}();

}  // namespace
}  // namespace paddle
