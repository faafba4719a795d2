// The definition of MulOp, as naive loops in double precision.
#include <vector>

#include "paddle/function/mul/MulOp.h"

namespace paddle {
namespace {

// Calls visit(row, col, position) for each stored entry of a sparse operand.
template <class Visit>
void forEachEntry(const MulOperand& operand, const Visit& visit) {
  const SparseArray& matrix = *operand.sparse;
  const int* offsets = matrix.offsets().data<int>();
  const int* indices = matrix.indices().data<int>();
  const bool linesAreRows = (matrix.format() == SPARSE_CSR) != operand.sparseTrans;
  for (size_t line = 0; line + 1 < matrix.offsets().size(); ++line) {
    for (int entry = offsets[line]; entry < offsets[line + 1]; ++entry) {
      const auto index = static_cast<size_t>(indices[entry]);
      visit(linesAreRows ? line : index, linesAreRows ? index : line, entry);
    }
  }
}

template <class T>
class Reference {
 public:
  Reference(const MulProblem& problem, const LoopOffsets& start) : p_(problem), start_(start) {}

  void run() const {
    if (p_.c().sparse != nullptr) {
      forEachEntry(p_.c(), [&](size_t i, size_t j, int entry) { update(entry, dot(i, j)); });
      return;
    }
    const std::vector<complex128> product = denseProduct();
    for (size_t i = 0; i < p_.m(); ++i) {
      for (size_t j = 0; j < p_.n(); ++j) update(position(kSlotC, i, j), product[i * p_.n() + j]);
    }
  }

 private:
  int64_t position(MulSlot slot, size_t row, size_t col) const {
    return start_[slot] + static_cast<int64_t>(row) * p_.operands[slot].rowStride +
           static_cast<int64_t>(col) * p_.operands[slot].colStride;
  }

  complex128 stored(MulSlot slot, int64_t at) const {
    const MulOperand& operand = p_.operands[slot];
    if (operand.data == nullptr) return 1;
    const complex128 value = widenValue(static_cast<const T*>(operand.data)[at]);
    return operand.conj ? std::conj(value) : value;
  }

  complex128 element(MulSlot slot, size_t row, size_t col) const {
    return stored(slot, position(slot, row, col));
  }

  // A real product must not make NaN out of an infinity and an imaginary part of zero.
  static complex128 times(complex128 x, complex128 y) {
    return kIsComplex<T> ? x * y : x.real() * y.real();
  }

  complex128 dot(size_t i, size_t j) const {
    complex128 sum = 0;
    for (size_t k = 0; k < p_.k(); ++k) sum += times(element(kSlotA, i, k), element(kSlotB, k, j));
    return sum;
  }

  std::vector<complex128> denseProduct() const {
    const size_t n = p_.n();
    std::vector<complex128> product(p_.m() * n);
    if (p_.a().sparse != nullptr) {
      forEachEntry(p_.a(), [&](size_t i, size_t k, int entry) {
        for (size_t j = 0; j < n; ++j) {
          product[i * n + j] += times(stored(kSlotA, entry), element(kSlotB, k, j));
        }
      });
    } else if (p_.b().sparse != nullptr) {
      forEachEntry(p_.b(), [&](size_t k, size_t j, int entry) {
        for (size_t i = 0; i < p_.m(); ++i) {
          product[i * n + j] += times(element(kSlotA, i, k), stored(kSlotB, entry));
        }
      });
    } else {
      for (size_t at = 0; at < product.size(); ++at) product[at] = dot(at / n, at % n);
    }
    return product;
  }

  void update(int64_t at, complex128 product) const {
    complex128 value = 0;
    if (p_.scaleAB != 0.0) value += times(p_.scaleAB, product);
    if (p_.scaleT != 0.0) value += times(p_.scaleT, stored(kSlotC, at));
    static_cast<T*>(p_.c().data)[at] = narrowValue<T>(value);
  }

  const MulProblem& p_;
  LoopOffsets start_;
};

}  // namespace

void MulOp::reference(const MulProblem& problem) {
  const auto run = [&](auto zero) {
    for (size_t step = 0; step < loopCount(problem.batch); ++step) {
      Reference<decltype(zero)>(problem, loopOffsets(problem.batch, step)).run();
    }
  };
  visitTypeAmong<float, double, complex64, complex128, float16, bfloat16>(problem.type, run);
}

}  // namespace paddle
