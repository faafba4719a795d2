// MulOp on the GPU, beside cuBLAS and cuSPARSE called directly.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "paddle/math/gpu/CudaSparse.h"
#include "paddle/testing/bench/BenchMatrices.h"
#include "paddle/testing/bench/BenchRunner.h"

namespace paddle {
namespace {

constexpr ValueType kFloat = VALUE_TYPE_FLOAT;
constexpr float kOne = 1;
constexpr float kZero = 0;
constexpr int kRounds = 15;

Measurement timeDense(ValueType type, size_t size) {
  Random random(1);
  const Array a = random.array(type, {size, size}).to(Place::gpu());
  const Array b = random.array(type, {size, size}).to(Place::gpu());
  const Array ours(type, {size, size}, Place::gpu());
  const Array peers(type, {size, size}, Place::gpu());
  const auto n = static_cast<int>(size);
  const cudaDataType named = cudaTypeOf(type);
  const auto directly = [&] {
    checkCuda(cublasGemmEx(cublasHandle(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &kOne, b.data(),
                           named, n, a.data(), named, n, &kZero, peers.data(), named, n,
                           CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
              "cublasGemmEx");
  };
  const std::vector<double> times =
      medianSeconds(DEVICE_TYPE_GPU, kRounds, {BoundCall("MulOp-GPU", {}, {a, b}, ours), directly});
  requireAgreement(peers, ours, type == kFloat ? longSums() : Tolerance::of(type));
  // cuBLAS is at the limit.
  return {times[0], {{"peer_ms", 1e3 * times[1]}, {"floor_ms", 1e3 * times[1]}}};
}

struct SparseOperands {
  SparseOperands(const std::string& kind, size_t width)
      : matrix(benchmarkMatrix(kind).to(Place::gpu())),
        lines(matrix.checkedPattern()->lines(SPARSE_CSR)),
        side(matrix.shape()[0]),
        dense(kFloat, {side, width}, Place::gpu()),
        denseDescriptor(rowMajor(dense)) {
    fillRepeating(dense, 2);
  }

  static std::shared_ptr<cusparseDnMatDescr> rowMajor(const Array& array) {
    return describeMatrix(array.data(), kFloat, array.shape()[0], array.shape()[1],
                          array.strides()[0], CUSPARSE_ORDER_ROW);
  }

  SparseArray matrix;
  const SparseLines& lines;
  size_t side;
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

// The first call checks and analyses the pattern.
double firstCallMilliseconds(const std::function<void()>& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  Stream().synchronize();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// A CSC matrix has the arrays of its transpose in CSR, and cuSPARSE takes it as that.
enum class Form { kPlain, kTransposed, kCsc };

// The peer is the fastest of cuSPARSE's three algorithms, none of which is deterministic.
Measurement timeSparseTimesDense(const std::string& kind, size_t width, Form form) {
  const SparseOperands in(kind, width);
  const bool transposed = form != Form::kPlain;
  const SparseArray unused(kFloat, in.side, in.side, form == Form::kCsc ? SPARSE_CSC : SPARSE_CSR,
                           in.matrix.offsets(), in.matrix.indices(), in.matrix.values());
  const Array ours(kFloat, {in.side, width}, Place::gpu());
  const Array peers(kFloat, {in.side, width}, Place::gpu());
  const auto c = SparseOperands::rowMajor(peers);
  std::vector<std::function<void()>> actions = {
      BoundCall("MulOp-GPU", FuncConfig().set("aTrans", form == Form::kTransposed),
                {unused, in.dense}, ours)};
  const double first = firstCallMilliseconds(actions[0]);
  for (const auto algorithm :
       {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}) {
    if (transposed && algorithm == CUSPARSE_SPMM_CSR_ALG3) continue;
    const auto a = describeSparse(in.lines, in.side, in.matrix.values().data(), kFloat);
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
           {"first_call_ms", first},
           sparseRoofline(in.matrix, in.dense)}};
}

// A solver's inner loop.
Measurement timeVectorInDouble(const std::string& kind) {
  constexpr ValueType kDouble = VALUE_TYPE_DOUBLE;
  const SparseArray& source = benchmarkMatrix(kind);
  const auto matrix = std::get<SparseArray>(
      copyTo(withValues(source, source.values().convert(kDouble)), Place::gpu()));
  const size_t side = matrix.shape()[0];
  const Array in = Random(2).array(kDouble, {side, 1}).to(Place::gpu());
  const Array ours(kDouble, {side, 1}, Place::gpu());
  const Array peers(kDouble, {side, 1}, Place::gpu());
  const auto x = describeVector(in.data(), kDouble, side);
  const auto y = describeVector(peers.data(), kDouble, side);
  const CudaScale one(1, kDouble);
  const CudaScale zero(0, kDouble);
  std::vector<std::function<void()>> actions = {BoundCall("MulOp-GPU", {}, {matrix, in}, ours)};
  for (const auto algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
    const auto a = describeSparse(matrix.checkedPattern()->lines(SPARSE_CSR), side,
                                  matrix.values().data(), kDouble);
    const auto call = [&, a, algorithm](auto function, auto last) {
      checkCuda(function(cusparseHandle(), CUSPARSE_OPERATION_NON_TRANSPOSE, one.address(), a.get(),
                         x.get(), zero.address(), y.get(), CUDA_R_64F, algorithm, last),
                "cusparseSpMV");
    };
    actions.push_back(
        prepared(call, cusparseSpMV_bufferSize, cusparseSpMV_preprocess, cusparseSpMV));
  }
  const std::vector<double> times = medianSeconds(DEVICE_TYPE_GPU, 101, actions);
  requireAgreement(peers, ours, Tolerance::of(kDouble));
  return {times[0],
          {{"peer_ms", 1e3 * std::min(times[1], times[2])},
           {"deterministic_peer_ms", 1e3 * times[2]},
           sparseRoofline(matrix, in)}};
}

Measurement timeSampled(const std::string& kind, size_t width) {
  const SparseOperands in(kind, width);
  const Array right(kFloat, {in.side, width}, Place::gpu());
  fillRepeating(right, 3);
  const Array peers = in.matrix.values().to(Place::gpu());
  const auto b = SparseOperands::rowMajor(right);
  const auto c = describeSparse(in.lines, in.side, peers.data(), kFloat);
  const auto call = [&](auto function, auto last) {
    checkCuda(function(cusparseHandle(), CUSPARSE_OPERATION_NON_TRANSPOSE,
                       CUSPARSE_OPERATION_TRANSPOSE, &kOne, in.denseDescriptor.get(), b.get(),
                       &kZero, c.get(), CUDA_R_32F, CUSPARSE_SDDMM_ALG_DEFAULT, last),
              "cusparseSDDMM");
  };
  const SparseArray ours = in.matrix.to(Place::gpu());
  const BoundCall own("MulOp-GPU", FuncConfig().set("bTrans", true), {in.dense, right}, ours);
  const double first = firstCallMilliseconds(own);
  const std::vector<double> times = medianSeconds(
      DEVICE_TYPE_GPU, kRounds,
      {own, prepared(call, cusparseSDDMM_bufferSize, cusparseSDDMM_preprocess, cusparseSDDMM)});
  requireAgreement(peers, ours.values(), Tolerance::of(kFloat));
  return {
      times[0],
      {{"peer_ms", 1e3 * times[1]}, {"first_call_ms", first}, sparseRoofline(in.matrix, in.dense)}};
}

[[maybe_unused]] const bool kRegistered = [] {
  addBenchmark("gemm/f32/8192", [] { return timeDense(kFloat, 8192); });
  addBenchmark("gemm/f16/8192", [] { return timeDense(VALUE_TYPE_FLOAT16, 8192); });
  addBenchmark("gemm/bf16/8192", [] { return timeDense(VALUE_TYPE_BFLOAT16, 8192); });
  for (const std::string kind : {"uniform", "powerlaw", "stencil", "heavy", "tiny"}) {
    for (const size_t width : {7, 32, 64, 128, 500}) {
      const bool other = kind == "heavy" || kind == "tiny" || (width != 32 && width != 128);
      const std::string name = fmt::format("{}/{}/{}", other ? "_other" : "", kind, width);
      addBenchmark("spmm" + name, [=] { return timeSparseTimesDense(kind, width, Form::kPlain); });
      addBenchmark("sddmm" + name, [=] { return timeSampled(kind, width); });
    }
    addBenchmark("spmm_transposed/" + kind + "/32",
                 [=] { return timeSparseTimesDense(kind, 32, Form::kTransposed); });
    addBenchmark("spmm_csc/" + kind + "/32",
                 [=] { return timeSparseTimesDense(kind, 32, Form::kCsc); });
    addBenchmark("spmv_f64/" + kind, [=] { return timeVectorInDouble(kind); });
  }
  return true;
}();

}  // namespace
}  // namespace paddle
