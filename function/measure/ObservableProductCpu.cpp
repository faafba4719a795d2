// Work is cut into tasks by the problem's size alone, so no result depends on the number of
// threads.
#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "paddle/function/ProgressScope.h"
#include "paddle/function/measure/ObservableProduct.h"
#include "paddle/math/base/Arithmetic.h"
#include "paddle/math/base/Bits.h"
#include "paddle/math/base/Parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/measure/ObservableProductCpu.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {
namespace {

// A tile is worked on in rows of this many elements, whose loops the compiler turns into vectors.
constexpr size_t kWidth = 32;
using Row = std::array<double, kWidth>;

// Row s has the sign of the parity of i & s at each i.
constexpr std::array<Row, kWidth> kSigns = [] {
  std::array<Row, kWidth> rows{};
  for (size_t s = 0; s < kWidth; ++s) {
    for (size_t i = 0; i < kWidth; ++i) rows[s][i] = countBits(i & s) % 2 == 0 ? 1 : -1;
  }
  return rows;
}();

struct SplitRow {
  Row re;
  Row im;
};

template <class T>
class TileProduct {
 public:
  // `terms` are one state's, with its weights.
  TileProduct(const ObservableProduct& product, const PauliPass& pass, bool adds, SplitRow* tile)
      : product_(product), pass_(pass), adds_(adds), tile_(tile), size_(bit(bitsOf(pass))) {
    for (size_t i = 1; i < std::min(kWidth, size_); ++i)
      inRow_[i] = inRow_[i & (i - 1)] ^ pass.basis[lowestBit(i)];
  }

  // Returns the tile's share of the sum.
  double run(uint64_t item, uint64_t first, const ProductTerm* terms, const ProductTerm* end) {
    const size_t width = std::min(kWidth, size_);
    const uint64_t offset = item << product_.qubits;
    const T* state = static_cast<const T*>(product_.states) + offset;
    if (width < kWidth) tile_[0] = {};
    for (size_t row = 0; row * kWidth < size_; ++row) {
      const uint64_t start = first ^ startOf(row);
      for (size_t i = 0; i < width; ++i) {
        tile_[row].re[i] = state[start ^ inRow_[i]].real();
        tile_[row].im[i] = state[start ^ inRow_[i]].imag();
      }
    }
    Row sums{};
    for (size_t row = 0; row * kWidth < size_; ++row) {
      const SplitRow out = rowOf(row, first, terms, end);
      const uint64_t start = first ^ startOf(row);
      if (product_.gradients != nullptr) {
        T* gradient = static_cast<T*>(product_.gradients) + offset;
        for (size_t i = 0; i < width; ++i) {
          T& own = gradient[start ^ inRow_[i]];
          own = (adds_ ? own : T()) + T(complex128(2 * out.re[i], 2 * out.im[i]));
        }
      }
      if (product_.bras == nullptr) {
        for (size_t i = 0; i < kWidth; ++i)
          sums[i] += tile_[row].re[i] * out.re[i] + tile_[row].im[i] * out.im[i];
        continue;
      }
      for (size_t i = 0; i < width; ++i) {
        const uint64_t index = start ^ inRow_[i];
        const T bra = static_cast<const T*>(product_.bras)[offset + index];
        if ((~index & product_.controls) == 0)
          sums[i] += bra.real() * out.im[i] - bra.imag() * out.re[i];
      }
    }
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

 private:
  static int bitsOf(const PauliPass& pass) { return static_cast<int>(pass.basis.size()); }

  uint64_t startOf(size_t row) const {
    uint64_t start = 0;
    for (const int j : BitsOf(row * kWidth)) start ^= pass_.basis[j];
    return start;
  }

  HWY_INLINE SplitRow rowOf(size_t row, uint64_t first, const ProductTerm* term,
                            const ProductTerm* end) const {
    SplitRow out{};
    for (; term != end; ++term) {
      Row factor{};
      for (;; ++term) {
        const bool odd = hasOddCount((first & term->outerSigns) ^ (row * kWidth & term->signs));
        const double weight = odd ? -term->weight : term->weight;
        const Row& signs = kSigns[term->signs % kWidth];
        for (size_t i = 0; i < kWidth; ++i) factor[i] += weight * signs[i];
        if (term->last) break;
      }
      const SplitRow* other = &tile_[row ^ term->flips / kWidth];
      SplitRow shuffled;
      if (const size_t flips = term->flips % kWidth; flips != 0) {
        for (size_t i = 0; i < kWidth; ++i) {
          shuffled.re[i] = other->re[i ^ flips];
          shuffled.im[i] = other->im[i ^ flips];
        }
        other = &shuffled;
      }
      const Row& toRe = term->imaginary ? other->im : other->re;
      const Row& toIm = term->imaginary ? other->re : other->im;
      const double sign = term->imaginary ? -1 : 1;
      for (size_t i = 0; i < kWidth; ++i) out.re[i] += sign * factor[i] * toRe[i];
      for (size_t i = 0; i < kWidth; ++i) out.im[i] += factor[i] * toIm[i];
    }
    return out;
  }

  const ObservableProduct& product_;
  const PauliPass& pass_;
  bool adds_;
  SplitRow* tile_;
  size_t size_;
  std::array<uint64_t, kWidth> inRow_{};
};

// Leaves out the terms whose weight is 0 for this state. Returns the end of the others.
ProductTerm* weighTerms(const std::vector<ProductTerm>& terms, const ObservableWeights& weights,
                        uint64_t item, ProductTerm* own) {
  const uint64_t only = weights.onlyOf(item);
  ProductTerm* end = own;
  for (const ProductTerm& term : terms) {
    if (const double weight = weights.of(item, only, term.observable); weight != 0) {
      *end = term;
      end++->weight *= weight;
    } else if (term.last && end != own) {
      end[-1].last = true;
    }
  }
  return end;
}

void applyPass(const ObservableProduct& product, const PauliPass& pass,
               const std::vector<ProductTerm>& terms, bool adds, Workspace& workspace) {
  constexpr size_t kRows = bit(PauliPass::kMaxTileBits) / kWidth;
  const int outerBits = product.qubits - static_cast<int>(pass.basis.size());
  const int chunkBits = std::min(outerBits, 8);
  const size_t tasks = product.count << chunkBits;
  const size_t work = (terms.size() + 16) * product.count << product.qubits;
  const Workspace::Reuse reuse(workspace);
  auto* partial = workspace.take<double>(tasks);
  auto* tiles = workspace.take<SplitRow>(omp_get_max_threads() * kRows);
  auto* lists = workspace.take<ProductTerm>(omp_get_max_threads() * terms.size());
  const bool shared = tasks > 1 && work >= 8 * kParallelWork;
  const auto run = [&](auto zero, size_t begin, size_t end) HWY_ATTR {
    const size_t thread = shared ? omp_get_thread_num() : 0;
    TileProduct<decltype(zero)> tile(product, pass, adds, tiles + thread * kRows);
    ProductTerm* own = lists + thread * terms.size();
    for (size_t task = begin; task < end; ++task) {
      const ProductTerm* ownEnd = weighTerms(terms, product.weights, task >> chunkBits, own);
      partial[task] = 0;
      for (uint64_t i = 0; i < bit(outerBits - chunkBits) && !(adds && own == ownEnd); ++i) {
        const uint64_t number = (task & lowBits(chunkBits)) << (outerBits - chunkBits) | i;
        partial[task] += tile.run(task >> chunkBits, spreadBits(number, pass.pivots), own, ownEnd);
      }
    }
  };
  parallelRanges(tasks, shared ? kParallelWork : 0, [&](size_t begin, size_t end) HWY_ATTR {
    product.type == VALUE_TYPE_COMPLEX64 ? run(complex64(), begin, end)
                                         : run(complex128(), begin, end);
  });
  if (product.sums != nullptr) {
    addUpOnCpu({partial, product.count, 1, bit(chunkBits), product.sums, product.sumStride, nullptr,
                adds});
  }
}

}  // namespace
}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle {

HWY_EXPORT(applyPass);

const std::vector<std::vector<ProductTerm>>& ProductObservables::termsFor(int qubits) {
  std::vector<std::vector<ProductTerm>>& all = terms_[qubits];
  if (!all.empty()) return all;
  const auto kindOf = [](const ProductTerm& term) { return std::tie(term.flips, term.imaginary); };
  for (const PauliPass& pass : paulis_.passes(qubits)) {
    std::vector<ProductTerm>& terms = all.emplace_back();
    for (const TileTerm& term : pass.terms) {
      unsigned odd = 0;
      for (unsigned i = 0; i < 16; ++i)
        odd |= countBits(i & term.signs >> (PauliPass::kMaxTileBits - 4)) % 2 << i;
      terms.push_back({term.re + term.im, term.outerSigns,
                       static_cast<unsigned>(pass.targets[term.slot] / 2),
                       static_cast<uint16_t>(term.signs), static_cast<uint16_t>(term.flips),
                       static_cast<uint16_t>(odd), term.im != 0});
    }
    std::stable_sort(terms.begin(), terms.end(),
                     [&](const auto& a, const auto& b) { return kindOf(a) < kindOf(b); });
    for (size_t i = 0; i < terms.size(); ++i)
      terms[i].last = i + 1 == terms.size() || kindOf(terms[i]) != kindOf(terms[i + 1]);
  }
  return all;
}

void ProductObservables::applyPaulisOnCpu(const ObservableProduct& product, Workspace& workspace) {
  const auto& terms = termsFor(product.qubits);
  for (size_t i = 0; i < terms.size(); ++i) {
    if (i > 0) ProgressScope::repeatReport(DEVICE_TYPE_CPU);
    HWY_DYNAMIC_DISPATCH(applyPass)
    (product, paulis_.passes(product.qubits)[i], terms[i], i > 0, workspace);
  }
}

void ProductObservables::addMatrixOnCpu(const ObservableProduct& product, size_t which,
                                        Workspace& workspace) const {
  const ObservableList::Matrix& matrix = matrices_[which];
  const int* offsets = matrix.entries.rows();
  const int* columns = matrix.entries.cols();
  const auto* values = matrix.entries.values().data<complex128>();
  const int rowBits = std::min(product.qubits, 10);
  const int chunkBits = product.qubits - rowBits;
  const size_t tasks = product.count << chunkBits;
  const Workspace::Reuse reuse(workspace);
  auto* partial = workspace.take<double>(tasks);
  const auto run = [&](auto zero, size_t task) {
    using T = decltype(zero);
    const uint64_t item = task >> chunkBits;
    const double weight = product.weights.of(item, product.weights.onlyOf(item), matrix.observable);
    const T* state = static_cast<const T*>(product.states) + (item << product.qubits);
    const uint64_t first = (task & lowBits(chunkBits)) << rowBits;
    double sum = 0;
    for (uint64_t row = first; row < first + bit(rowBits) && weight != 0; ++row) {
      complex128 out;
      for (int at = offsets[row]; at < offsets[row + 1]; ++at)
        out += times(values[at], complex128(state[columns[at]]));
      sum += state[row].real() * out.real() + state[row].imag() * out.imag();
      if (product.gradients != nullptr)
        static_cast<T*>(product.gradients)[item << product.qubits | row] += T(2 * weight * out);
    }
    partial[task] = weight * sum;
  };
  const size_t work = product.count * (matrix.entries.nnz() + bit(product.qubits));
  parallelRanges(tasks, work, [&](size_t begin, size_t end) {
    for (size_t task = begin; task < end; ++task)
      product.type == VALUE_TYPE_COMPLEX64 ? run(complex64(), task) : run(complex128(), task);
  });
  if (product.sums != nullptr) {
    addUpOnCpu({partial, product.count, 1, bit(chunkBits), product.sums, product.sumStride, nullptr,
                true});
  }
}

void addUpOnCpu(const PartialSums& parts) {
  for (uint64_t at = 0; at < parts.count * parts.slots; ++at) {
    const double* own = parts.partial + at * parts.parts;
    double& sum = parts.sums[static_cast<int64_t>(at / parts.slots) * parts.rowStride +
                             (parts.places != nullptr ? parts.places[at % parts.slots] : 0)];
    sum = (parts.adds ? sum : 0) + std::accumulate(own, own + parts.parts, 0.0);
  }
}

}  // namespace paddle
#endif
