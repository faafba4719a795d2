// cuBLAS is fast only for signed bytes that run along K, in padded sizes. One kernel packs each
// factor so, unless it already is, and another corrects the sums and turns them into bytes.
#include "paddle/function/product/blas/MulLayout.h"
#include "paddle/function/quantized/QuantizedMulOp.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {
namespace {

constexpr int kThreads = 256;
constexpr int64_t kPadding = 16;
constexpr int64_t kTile = 128;

int64_t padded(size_t extent) {
  return static_cast<int64_t>((std::max<size_t>(extent, 1) + kPadding - 1) / kPadding * kPadding);
}

// A's rows or B's columns, for each item.
struct Factor {
  const uint8_t* source;
  int64_t itemStride, lineStride, termStride;
  int64_t lines, terms, paddedLines, paddedTerms;
  /// Whether a thread's bytes can be read as words: along the terms, or across the lines.
  bool wordsAlong, wordsAcross;
  /// What a byte is xor-ed with. This byte itself then stands for 0.
  unsigned flip;
  /// Null if cuBLAS reads the source.
  int8_t* packed;
  int32_t* sums;

  __host__ __device__ int64_t itemOf(int64_t item) const { return itemStride != 0 ? item : 0; }
  const void* data() const { return packed != nullptr ? static_cast<const void*>(packed) : source; }
  int64_t leading() const { return packed != nullptr ? paddedTerms : lineStride; }
  int64_t step() const {
    return packed != nullptr ? itemOf(paddedLines * paddedTerms) : itemStride;
  }
};

// A thread takes 4 lines by 16 terms, and a warp 32 by 64.
__global__ void packFactor(const Factor f, unsigned termTiles) {
  const int64_t item = blockIdx.y;
  const int64_t line = blockIdx.x / termTiles * kTile + threadIdx.x / 64 * 32 + threadIdx.x % 8 * 4;
  const int64_t term = blockIdx.x % termTiles * kTile + threadIdx.x / 8 % 8 * 16;
  const uint8_t* from = f.source + item * f.itemStride + line * f.lineStride + term * f.termStride;
  const bool whole = line + 4 <= f.lines && term + 16 <= f.terms;
  unsigned words[4][4] = {};
  if (whole && f.wordsAlong) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const uint4 run = *reinterpret_cast<const uint4*>(from + i * f.lineStride);
      words[i][0] = run.x, words[i][1] = run.y, words[i][2] = run.z, words[i][3] = run.w;
    }
  } else if (whole && f.wordsAcross) {
#pragma unroll
    for (int t = 0; t < 16; ++t) {
      const unsigned across = *reinterpret_cast<const unsigned*>(from + t * f.termStride);
#pragma unroll
      for (int i = 0; i < 4; ++i) words[i][t / 4] |= (across >> 8 * i & 0xff) << t % 4 * 8;
    }
  } else {
#pragma unroll
    for (int at = 0; at < 64; ++at) {
      const int i = at / 16;
      const int t = at % 16;
      const unsigned byte = line + i < f.lines && term + t < f.terms
                                ? from[i * f.lineStride + t * f.termStride]
                                : f.flip;
      words[i][t / 4] |= byte << t % 4 * 8;
    }
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    int sum = 0;
    for (unsigned& word : words[i])
      sum = __dp4a(static_cast<int>(word ^= f.flip * 0x01010101), 0x01010101, sum);
    sum += shuffleXor(sum, 8);
    sum += shuffleXor(sum, 16);
    if (line >= f.paddedLines || term >= f.paddedTerms) continue;
    const int64_t own = item * f.paddedLines + line + i;
    if (f.packed != nullptr) {
      *reinterpret_cast<uint4*>(f.packed + own * f.paddedTerms + term) = {words[i][0], words[i][1],
                                                                          words[i][2], words[i][3]};
    }
    if (threadIdx.x % kWarpSize < 8) atomicAdd(f.sums + own, sum);
  }
}

// Without `needsSums`, the lines' sums may be left at 0.
Factor pack(const MulOperand& lines, uint8_t flip, bool needsSums, int64_t start,
            int64_t itemStride, size_t items, Workspace& workspace) {
  Factor f{static_cast<const uint8_t*>(lines.data) + start,
           itemStride,
           lines.rowStride,
           lines.colStride,
           static_cast<int64_t>(lines.rows),
           static_cast<int64_t>(lines.cols),
           padded(lines.rows),
           padded(lines.cols)};
  f.wordsAlong =
      f.termStride == 1 && isAligned(f.source, 16) && (f.lineStride | itemStride) % 16 == 0;
  f.wordsAcross =
      f.lineStride == 1 && isAligned(f.source, 4) && (f.termStride | itemStride) % 4 == 0;
  const size_t count = itemStride != 0 ? items : 1;
  f.flip = flip;
  const bool isPacked = flip == 0 && f.wordsAlong && f.lines == f.paddedLines &&
                        f.terms == f.paddedTerms && f.lineStride >= f.terms &&
                        f.lineStride <= 2 * f.terms && itemStride >= 0;
  if (!isPacked) f.packed = workspace.take<int8_t>(count * f.paddedLines * f.paddedTerms);
  f.sums = workspace.take<int32_t>(count * f.paddedLines);
  checkCuda(cudaMemsetAsync(f.sums, 0, count * f.paddedLines * sizeof(int32_t), Stream().handle()),
            "clearing scratch memory");
  if (isPacked && !needsSums) return f;
  const unsigned termTiles = blocksFor(f.paddedTerms, kTile);
  launch(packFactor, dim3(termTiles * blocksFor(f.paddedLines, kTile), count), kThreads, f,
         termTiles);
  return f;
}

struct Finish {
  const int32_t* dots;
  Factor a, b;
  const int32_t* bias;
  int64_t biasStride;
  /// One for each column, or null if they are all `common`.
  const QuantizedColumn* columns;
  QuantizedColumn common;
  Correction correct;
  Requantizer requantize;
  void* c;
  int64_t itemStride, rowStride, colStride;
};

// A thread takes four neighbouring columns of four rows.
template <class Out>
__global__ void finishSums(const __grid_constant__ Finish f, uint64_t quads) {
  const int64_t item = blockIdx.y;
  const auto top = static_cast<int64_t>(gridThread() / quads * 4);
  const auto left = static_cast<int64_t>(gridThread() % quads * 4);
  if (top >= f.a.lines) return;
  const int4 colSums =
      *reinterpret_cast<const int4*>(f.b.sums + f.b.itemOf(item) * f.b.paddedLines + left);
  const auto part = [](const int4& four, int j) {
    return j == 0 ? four.x : j == 1 ? four.y : j == 2 ? four.z : four.w;
  };
  int4 dots[4];
  int32_t bias[4];
  QuantizedColumn columns[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    dots[i] = *reinterpret_cast<const int4*>(
        f.dots + (item * f.a.paddedLines + top + i) * f.b.paddedLines + left);
    bias[i] = f.bias != nullptr && left + i < f.b.lines ? f.bias[(left + i) * f.biasStride] : 0;
    columns[i] = f.common;
    if (f.columns != nullptr && left + i < f.b.lines) columns[i] = f.columns[left + i];
  }
  const int4 rowSums =
      *reinterpret_cast<const int4*>(f.a.sums + f.a.itemOf(item) * f.a.paddedLines + top);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (top + i >= f.a.lines) break;
    struct alignas(4 * sizeof(Out)) Four {
      Out values[4];
    } four;
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      const int64_t sum =
          f.correct(part(dots[i], j), part(rowSums, i), part(colSums, j), columns[j], bias[j]);
      four.values[j] =
          sizeof(Out) == 1 ? f.requantize(sum, columns[j]) : Requantizer::saturated(sum);
    }
    Out* to =
        static_cast<Out*>(f.c) + item * f.itemStride + (top + i) * f.rowStride + left * f.colStride;
    if (f.colStride == 1 && left + 4 <= f.b.lines &&
        reinterpret_cast<uintptr_t>(to) % sizeof(four) == 0) {
      *reinterpret_cast<Four*>(to) = four;
      continue;
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      if (left + j < f.b.lines) to[j * f.colStride] = four.values[j];
    }
  }
}

// cuBLAS is column-major, so it computes the transpose.
void multiplyPacked(const Factor& a, const Factor& b, int32_t* dots, size_t items,
                    Workspace& workspace) {
  constexpr size_t kWorkspaceBytes = size_t{4} << 20;
  constexpr int32_t kOne = 1;
  constexpr int32_t kZero = 0;
  cublasHandle_t handle = cublasHandle();
  checkCuda(cublasSetWorkspace(handle, workspace.take(kWorkspaceBytes), kWorkspaceBytes),
            "giving cuBLAS a workspace");
  checkCuda(cublasGemmStridedBatchedEx_64(
                handle, CUBLAS_OP_T, CUBLAS_OP_N, b.paddedLines, a.paddedLines, a.paddedTerms,
                &kOne, b.data(), CUDA_R_8I, b.leading(), b.step(), a.data(), CUDA_R_8I, a.leading(),
                a.step(), &kZero, dots, CUDA_R_32I, b.paddedLines, a.paddedLines * b.paddedLines,
                static_cast<int64_t>(items), CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT),
            "cuBLAS's int8 GEMM");
}

const QuantizedColumn* columnsOnGpu(const QuantizedProblem& problem, Workspace& workspace) {
  if (problem.columns->each.size() == 1) return nullptr;
  Array& copy = problem.columns->onGpus[Place::gpu().id];
  if (copy.data() == nullptr) copy = uploadRecords(problem.columns->each);
  workspace.keepForGraph(problem.columns);
  return static_cast<const QuantizedColumn*>(copy.data());
}

}  // namespace

void QuantizedMulOp::gpu(const QuantizedProblem& problem, Workspace& workspace) {
  constexpr size_t kMaxItems = 65535;
  constexpr size_t kScratchBytes = size_t{1} << 30;
  MulProblem p = problem.layout;
  foldBatchIntoRows(p);
  if (p.m() == 0 || p.n() == 0) return;
  CALL_LOG(1) << "  cuBLAS: int8, between our kernels that pack and requantise";
  const QuantizedColumn* columns = columnsOnGpu(problem, workspace);
  const int32_t bMiddle = problem.middleOf(kSlotB);
  const Correction correction(problem, problem.middleOf(kSlotA), bMiddle);
  const bool bIsShifted =
      problem.columns->leastZeroPoint != bMiddle || problem.columns->mostZeroPoint != bMiddle;
  // The packed factors and the sums of one item, with room for padding.
  const size_t itemBytes = (p.m() + p.n() + 32) * (p.k() + 16) + 4 * (p.m() + 16) * (p.n() + 16);
  forEachRun(p.batch, std::clamp<size_t>(kScratchBytes / itemBytes, 1, kMaxItems),
             [&](const Loop& items, const LoopOffsets& start) {
               const Workspace::Reuse reuse(workspace);
               const Factor a = pack(p.a(), problem.flipOf(kSlotA), bIsShifted, start[kSlotA],
                                     items.strides[kSlotA], items.extent, workspace);
               const Factor b =
                   pack(p.b().transposed(), problem.flipOf(kSlotB), correction.aShift != 0,
                        start[kSlotB], items.strides[kSlotB], items.extent, workspace);
               auto* dots = workspace.take<int32_t>(items.extent * a.paddedLines * b.paddedLines);
               multiplyPacked(a, b, dots, items.extent, workspace);
               const Finish finish{dots,
                                   a,
                                   b,
                                   problem.bias,
                                   problem.biasStride,
                                   columns,
                                   problem.column(0),
                                   correction,
                                   problem.requantizer,
                                   advanced(p.c().data, start[kSlotC], p.type),
                                   items.strides[kSlotC],
                                   p.c().rowStride,
                                   p.c().colStride};
               const uint64_t quads = (p.n() + 3) / 4;
               launch(problem.raw() ? finishSums<int32_t> : finishSums<uint8_t>,
                      dim3(blocksFor((p.m() + 3) / 4 * quads, kThreads), items.extent), kThreads,
                      finish, quads);
             });
}

}  // namespace paddle
