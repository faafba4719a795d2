// MulOp on the GPU, beside cuBLAS and cuSPARSE called directly.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "paddle/math/CudaSparse.h"
#include "paddle/testing/BenchRunner.h"

namespace paddle {
namespace {

constexpr ValueType kFloat = VALUE_TYPE_FLOAT;
constexpr float kOne = 1;
constexpr float kZero = 0;
constexpr int kRounds = 15;

// Sums of thousands of terms, taken in another order.
const Tolerance kLongSums{1e-2, 1e-4, Tolerance::of(kFloat).norm};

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
  requireAgreement(peers, ours, kLongSums);
  return {times[0], {{"peer_ms", 1e3 * times[1]}}};
}

constexpr size_t kSide = size_t{1} << 20;

// Positions as row * kSide + column.
std::vector<uint64_t> positionsOf(const std::string& kind, Random& random) {
  std::vector<uint64_t> positions;
  if (kind == "stencil") {
    for (uint64_t at = 0; at < 27 * kSide; ++at) {
      const uint64_t row = at / 27;
      const uint64_t shift = (at % 3 - 1) + 128 * (at / 3 % 3 - 1) + 16384 * (at / 9 % 3 - 1);
      positions.push_back(row * kSide + (row + shift) % kSide);
    }
  } else {
    const auto draw = [&] {
      const double u = random.uniform(0, 1);
      return static_cast<uint64_t>(kSide * (kind == "powerlaw" ? u * u * u * u : u));
    };
    for (size_t i = 0; i < 16 * kSide; ++i) {
      const uint64_t row = draw();
      positions.push_back(row * kSide + draw());
    }
  }
  std::sort(positions.begin(), positions.end());
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  return positions;
}

const SparseArray& benchmarkMatrix(const std::string& kind) {
  static std::map<std::string, SparseArray> made;
  if (made.count(kind) == 0) {
    Random random(1);
    const std::vector<uint64_t> positions = positionsOf(kind, random);
    const SparseArray matrix(kFloat, kSide, kSide, positions.size(), FLOAT_VALUE, SPARSE_CSR);
    int* offsets = matrix.rows();
    int* cols = matrix.cols();
    for (size_t i = 0; i < positions.size(); ++i) {
      ++offsets[positions[i] / kSide + 1];
      cols[i] = static_cast<int>(positions[i] % kSide);
    }
    std::partial_sum(offsets, offsets + kSide + 1, offsets);
    random.fill(matrix.values());
    made.emplace(kind, matrix);
  }
  return made.at(kind);
}

struct SparseOperands {
  SparseOperands(const std::string& kind, size_t width)
      : matrix(benchmarkMatrix(kind).to(Place::gpu())),
        lines(matrix.checkedPattern()->lines(SPARSE_CSR)),
        dense(Random(2).array(kFloat, {kSide, width}).to(Place::gpu())),
        denseDescriptor(rowMajor(dense)) {}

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
Measurement timeSparseTimesDense(const std::string& kind, size_t width) {
  const SparseOperands in(kind, width);
  const Array ours(kFloat, {kSide, width}, Place::gpu());
  const Array peers(kFloat, {kSide, width}, Place::gpu());
  const auto c = SparseOperands::rowMajor(peers);
  std::vector<std::function<void()>> actions = {
      BoundCall("MulOp-GPU", {}, {in.matrix, in.dense}, ours)};
  for (const auto algorithm :
       {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}) {
    const auto a = describeSparse(in.lines, kSide, in.matrix.values().data(), kFloat);
    const auto call = [&, a, algorithm](auto function, auto last) {
      checkCuda(function(cusparseHandle(), CUSPARSE_OPERATION_NON_TRANSPOSE,
                         CUSPARSE_OPERATION_NON_TRANSPOSE, &kOne, a.get(), in.denseDescriptor.get(),
                         &kZero, c.get(), CUDA_R_32F, algorithm, last),
                "cusparseSpMM");
    };
    actions.push_back(
        prepared(call, cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM));
  }
  const std::vector<double> times = medianSeconds(DEVICE_TYPE_GPU, kRounds, actions);
  requireAgreement(peers, ours, kLongSums);
  return {times[0], {{"peer_ms", 1e3 * *std::min_element(times.begin() + 1, times.end())}}};
}

Measurement timeSampled(const std::string& kind, size_t width) {
  const SparseOperands in(kind, width);
  const Array right = Random(3).array(kFloat, {kSide, width}).to(Place::gpu());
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
  for (const auto& [family, time] :
       {std::pair("spmm", &timeSparseTimesDense), std::pair("sddmm", &timeSampled)}) {
    for (const char* kind : {"uniform", "powerlaw", "stencil"}) {
      for (const size_t width : {32, 128}) {
        addBenchmark(fmt::format("{}/{}/{}", family, kind, width),
                     [time = time, kind, width] { return time(kind, width); });
      }
    }
  }
  return true;
}();

}  // namespace
}  // namespace paddle
