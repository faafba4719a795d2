#include <algorithm>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/measure/ObservableProduct.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/gpu/Kernel.cuh"

namespace paddle {
namespace {

using Wide = GpuComplex<double>;

constexpr int kThreadBits = PauliPass::kMaxTileBits - 4;
constexpr unsigned kThreads = 1 << kThreadBits;
constexpr int kOwn = 16;
// Enough to fill a GPU several times over.
constexpr uint64_t kBlocks = 2048;

struct PassArgs {
  /// A thread's indices are the exclusive or of these and the tile's first.
  uint64_t ofThreadBit[kThreadBits];
  uint64_t ofElement[kOwn];
  uint64_t pivots;
  int tileBits;
  const ProductTerm* terms;
  size_t termCount;
  bool adds;
  /// The thread blocks of one state.
  unsigned chunks;
  /// One for each warp.
  double* partial;
};

template <class T>
__device__ Wide wideAt(const void* states, uint64_t index) {
  const auto value = static_cast<const typename GpuType<T>::Value*>(states)[index];
  return {value.re, value.im};
}

template <class T>
__device__ void storeTwice(void* states, uint64_t index, Wide value, bool adds) {
  using R = PartOf<T>;
  auto& own = static_cast<GpuComplex<R>*>(states)[index];
  const GpuComplex<R> twice{static_cast<R>(2 * value.re), static_cast<R>(2 * value.im)};
  own = adds ? own + twice : twice;
}

__device__ void keepWarpSum(double sum, double* partial) {
  sum = sumOverLanes(sum);
  if (threadIdx.x % kWarpSize == 0) partial[gridThread() / kWarpSize] = sum;
}

// Each of a state's thread blocks takes its tiles in turn through shared memory. Thread t makes the
// results t, t + 256 and so on. In a smaller tile, those past its end repeat it and are dropped.
template <class T>
__global__ void __launch_bounds__(kThreads, 2)
    applyPaulis(const __grid_constant__ ObservableProduct product,
                const __grid_constant__ PassArgs args) {
  Wide* const tile = sharedValues<Wide>();
  const unsigned size = 1U << args.tileBits;
  const uint64_t item = blockIdx.x / args.chunks;
  const uint64_t only = product.weights.onlyOf(item);
  const uint64_t offset = item << product.qubits;
  uint64_t ofThread = 0;
  for (int j = 0; j < kThreadBits; ++j)
    ofThread ^= (threadIdx.x >> j & 1) != 0 ? args.ofThreadBit[j] : 0;
  double sum = 0;
  for (uint64_t number = blockIdx.x % args.chunks; number >> (product.qubits - args.tileBits) == 0;
       number += args.chunks) {
    const uint64_t first = spreadBits(number, args.pivots);
    const auto forOwn = [&](const auto& visit) {
#pragma unroll
      for (int i = 0; i < kOwn; ++i) {
        const unsigned j = i * kThreads + threadIdx.x;
        if (j < size) visit(i, j, first ^ ofThread ^ args.ofElement[i]);
      }
    };
    Wide out[kOwn] = {};
    forOwn([&](int i, unsigned, uint64_t index) {
      out[i] = wideAt<T>(product.states, offset + index);
    });
    __syncthreads();
    forOwn([&](int i, unsigned j, uint64_t) { tile[j] = out[i]; });
    __syncthreads();

    for (Wide& value : out) value = {};
    double factors[kOwn] = {};
    bool any = false;
#pragma unroll 1
    for (size_t at = 0; at < args.termCount; ++at) {
      const ProductTerm term = args.terms[at];
      const double weight = product.weights.of(item, only, term.observable);
      if (weight != 0) {
        any = true;
        const bool odd = __popcll((first & term.outerSigns) ^ (threadIdx.x & term.signs)) % 2 != 0;
        const double own = weight * (odd ? -term.weight : term.weight);
#pragma unroll
        for (int i = 0; i < kOwn; ++i) factors[i] += (term.odd >> i & 1) != 0 ? -own : own;
      }
      if (!term.last || !any) continue;
      any = false;
#pragma unroll
      for (int i = 0; i < kOwn; ++i) {
        const Wide other = tile[((i * kThreads + threadIdx.x) ^ term.flips) & (size - 1)];
        const Wide turned = choose(term.imaginary, Wide{-other.im, other.re}, other);
        out[i] = {fma(factors[i], turned.re, out[i].re), fma(factors[i], turned.im, out[i].im)};
        factors[i] = 0;
      }
    }

    forOwn([&](int i, unsigned j, uint64_t index) {
      if (product.gradients != nullptr)
        storeTwice<T>(product.gradients, offset + index, out[i], args.adds);
      if (product.bras == nullptr) {
        sum += tile[j].re * out[i].re + tile[j].im * out[i].im;
      } else if ((~index & product.controls) == 0) {
        const Wide bra = wideAt<T>(product.bras, offset + index);
        sum += bra.re * out[i].im - bra.im * out[i].re;
      }
    });
  }
  keepWarpSum(sum, args.partial);
}

struct MatrixArgs {
  const int* offsets;
  const int* columns;
  const Wide* values;
  uint64_t observable;
  /// How many neighbouring threads share a row.
  int lanes;
  unsigned chunks;
  double* partial;
};

// Each of a state's thread blocks takes every so many rows.
template <class T>
__global__ void addMatrix(const __grid_constant__ ObservableProduct product,
                          const __grid_constant__ MatrixArgs args) {
  const uint64_t item = blockIdx.x / args.chunks;
  const uint64_t offset = item << product.qubits;
  const double weight = product.weights.of(item, product.weights.onlyOf(item), args.observable);
  const uint64_t rows = blockDim.x / args.lanes;
  const int lane = static_cast<int>(threadIdx.x) % args.lanes;
  double sum = 0;
  for (uint64_t first = blockIdx.x % args.chunks * rows;
       first >> product.qubits == 0 && weight != 0; first += args.chunks * rows) {
    const uint64_t row = first + threadIdx.x / args.lanes;
    const bool inside = row >> product.qubits == 0;
    const int64_t end = inside ? args.offsets[row + 1] : 0;
    Wide out{};
    for (int64_t at = (inside ? args.offsets[row] : 0) + int64_t{lane}; at < end; at += args.lanes)
      out = multiplyAdd(args.values[at], wideAt<T>(product.states, offset + args.columns[at]), out);
    out = sumOverLanes(out, args.lanes);
    if (!inside || lane != 0) continue;
    out = {weight * out.re, weight * out.im};
    const Wide own = wideAt<T>(product.states, offset + row);
    sum += own.re * out.re + own.im * out.im;
    if (product.gradients != nullptr) storeTwice<T>(product.gradients, offset + row, out, true);
  }
  keepWarpSum(sum, args.partial);
}

// One warp for each sum.
__global__ void addUp(const __grid_constant__ PartialSums parts) {
  const uint64_t at = gridThread() / kWarpSize;
  if (at >= parts.count * parts.slots) return;
  double value = 0;
  for (uint64_t i = threadIdx.x % kWarpSize; i < parts.parts; i += kWarpSize)
    value += parts.partial[at * parts.parts + i];
  value = sumOverLanes(value);
  if (threadIdx.x % kWarpSize != 0) return;
  double& sum = parts.sums[static_cast<int64_t>(at / parts.slots) * parts.rowStride +
                           (parts.places != nullptr ? parts.places[at % parts.slots] : 0)];
  sum = parts.adds ? sum + value : value;
}

// Launches on `chunks` thread blocks for each state, and adds their warps' sums up.
template <class Args>
void launchAndAddUp(void (*kernel)(ObservableProduct, Args), const ObservableProduct& product,
                    Args args, uint64_t mostChunks, size_t sharedBytes, bool adds,
                    Workspace& workspace) {
  const auto threads =
      static_cast<unsigned>(std::clamp<uint64_t>(bit(product.qubits), kWarpSize, kThreads));
  args.chunks = std::clamp<uint64_t>(kBlocks / product.count, 1, mostChunks);
  const uint64_t warps = uint64_t{args.chunks} * threads / kWarpSize;
  const Workspace::Reuse reuse(workspace);
  args.partial = workspace.take<double>(product.count * warps);
  launchWithShared(kernel, product.count * args.chunks, threads, sharedBytes, product, args);
  if (product.sums != nullptr) {
    addUpOnGpu(
        {args.partial, product.count, 1, warps, product.sums, product.sumStride, nullptr, adds});
  }
}

}  // namespace

void addUpOnGpu(const PartialSums& parts) {
  launch(addUp, blocksFor(parts.count * parts.slots, kThreads / kWarpSize), kThreads, parts);
}

void ProductObservables::applyPaulisOnGpu(const ObservableProduct& product, Workspace& workspace) {
  const auto& allTerms = termsFor(product.qubits);
  for (size_t i = 0; i < allTerms.size(); ++i) {
    if (i > 0) ProgressScope::repeatReport(DEVICE_TYPE_GPU);
    auto& terms = onGpu_[{&allTerms[i], Place::gpu().id}];
    if (!terms) terms = std::make_shared<std::vector<Array>>(1, uploadRecords(allTerms[i]));
    workspace.keepForGraph(terms);
    const PauliPass& pass = paulis_.passes(product.qubits)[i];
    std::vector<uint64_t> basis = pass.basis;
    basis.resize(PauliPass::kMaxTileBits);
    PassArgs args{{},
                  {},
                  pass.pivots,
                  static_cast<int>(pass.basis.size()),
                  static_cast<const ProductTerm*>(terms->front().data()),
                  allTerms[i].size(),
                  i > 0};
    std::copy_n(basis.begin(), kThreadBits, args.ofThreadBit);
    for (unsigned j = 1; j < kOwn; ++j)
      args.ofElement[j] = args.ofElement[j & (j - 1)] ^ basis[kThreadBits + lowestBit(j)];
    launchAndAddUp(
        product.type == VALUE_TYPE_COMPLEX64 ? applyPaulis<complex64> : applyPaulis<complex128>,
        product, args, bit(product.qubits - args.tileBits), sizeof(Wide) << args.tileBits, i > 0,
        workspace);
  }
}

void ProductObservables::addMatrixOnGpu(const ObservableProduct& product, size_t which,
                                        Workspace& workspace) {
  const auto& [observable, entries] = matrices_[which];
  auto& parts = onGpu_[{&entries, Place::gpu().id}];
  if (!parts) {
    const Place gpu = Place::gpu();
    parts = std::make_shared<std::vector<Array>>(std::vector{
        entries.offsets().to(gpu), entries.indices().to(gpu), entries.values().to(gpu)});
  }
  workspace.keepForGraph(parts);
  int lanes = 1;
  while (lanes < kWarpSize && size_t{4} * lanes <= entries.nnz() >> product.qubits) lanes *= 2;
  const MatrixArgs args{(*parts)[0].data<int>(), (*parts)[1].data<int>(),
                        static_cast<const Wide*>((*parts)[2].data()), observable, lanes};
  launchAndAddUp(
      product.type == VALUE_TYPE_COMPLEX64 ? addMatrix<complex64> : addMatrix<complex128>, product,
      args, std::max<uint64_t>(bit(product.qubits) * lanes / kThreads, 1), 0, true, workspace);
}

}  // namespace paddle
