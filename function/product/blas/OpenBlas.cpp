#include "paddle/function/product/blas/MulDense.h"
#include "paddle/function/product/blas/MulLayout.h"
#include "paddle/math/base/Blas.h"
#include "paddle/math/base/Log.h"
#include "paddle/math/base/Parallel.h"

namespace paddle {
namespace {

// OpenBLAS runs a product of up to this many multiplications on one thread.
constexpr size_t kSingleThreadedProduct = size_t{1} << 18;

template <class T>
struct Blas;
template <>
struct Blas<float> {
  static constexpr auto gemm = cblas_sgemm;
  static constexpr auto gemv = cblas_sgemv;
};
template <>
struct Blas<double> {
  static constexpr auto gemm = cblas_dgemm;
  static constexpr auto gemv = cblas_dgemv;
};
template <>
struct Blas<complex64> {
  static constexpr auto gemm = cblas_cgemm;
  static constexpr auto gemv = cblas_cgemv;
};
template <>
struct Blas<complex128> {
  static constexpr auto gemm = cblas_zgemm;
  static constexpr auto gemv = cblas_zgemv;
};

// CBLAS takes a real scale by value and a complex one by address.
template <class T>
auto blasScale(const T& scale) {
  if constexpr (kIsComplex<T>) {
    return &scale;
  } else {
    return scale;
  }
}

// Standard CBLAS conjugates only what it transposes, and a library that the process loaded before
// OpenBLAS, such as MKL, takes these calls.
CBLAS_TRANSPOSE operation(bool trans, bool conj) {
  return !trans ? CblasNoTrans : conj ? CblasConjTrans : CblasTrans;
}

template <class T>
class OpenBlasProduct {
 public:
  OpenBlasProduct(const MulProblem& problem, const GemmLayouts& layouts)
      : p_(problem),
        a_(layouts[kSlotA]),
        b_(layouts[kSlotB]),
        cLeading_(layouts[kSlotC].leading),
        alpha_(narrowValue<T>(problem.scaleAB)),
        beta_(narrowValue<T>(problem.scaleT)) {}

  void run(const LoopOffsets& offsets) const {
    const auto m = static_cast<int>(p_.m());
    const auto n = static_cast<int>(p_.n());
    const auto k = static_cast<int>(p_.k());
    const T* a = static_cast<const T*>(p_.a().data) + offsets[kSlotA];
    const T* b = static_cast<const T*>(p_.b().data) + offsets[kSlotB];
    T* c = static_cast<T*>(p_.c().data) + offsets[kSlotC];
    // GEMM repacks the matrix, which doubles the time of a product with one vector.
    if (n == 1 && !p_.b().conj) {
      gemv(a, a_.trans, p_.a().conj, a_.leading, m, b, b_.trans ? 1 : b_.leading, c, cLeading_);
    } else if (m == 1 && !p_.a().conj && !p_.b().conj) {
      gemv(b, !b_.trans, false, b_.leading, n, a, a_.trans ? a_.leading : 1, c, 1);
    } else {
      Blas<T>::gemm(CblasRowMajor, operation(a_.trans, p_.a().conj),
                    operation(b_.trans, p_.b().conj), m, n, k, blasScale(alpha_), a, a_.leading, b,
                    b_.leading, blasScale(beta_), c, cLeading_);
    }
  }

 private:
  void gemv(const T* matrix, bool trans, bool conj, int leading, int length, const T* x, int xStep,
            T* y, int yStep) const {
    const auto k = static_cast<int>(p_.k());
    // Some versions of OpenBLAS multiply y by a scale of 0, which keeps a NaN.
    if (beta_ == T()) {
      for (int64_t i = 0; i < length; ++i) y[i * yStep] = T();
    }
    Blas<T>::gemv(CblasRowMajor, operation(trans, conj), trans ? k : length, trans ? length : k,
                  blasScale(alpha_), matrix, leading, x, xStep, blasScale(beta_), y, yStep);
  }

  const MulProblem& p_;
  GemmLayout a_;
  GemmLayout b_;
  int cLeading_;
  T alpha_;
  T beta_;
};

void openBlasGemm(const MulProblem& problem, const GemmLayouts& layouts, Workspace& /*workspace*/) {
  const size_t count = loopCount(problem.batch);
  const size_t each = problem.m() * problem.n() * problem.k();
  const bool acrossBatch =
      each <= kSingleThreadedProduct ||
      (blasNestsInThreads() && count >= 4 * static_cast<size_t>(omp_get_max_threads()));
  CALL_LOG(1) << "  OpenBLAS: dense"
              << (count > 1 && acrossBatch ? ", threads across the batch" : "");
  visitBlasType(problem.type, [&](auto zero) {
    const OpenBlasProduct<decltype(zero)> product(problem, layouts);
    parallelRanges(count, acrossBatch ? count * each : 0, [&](size_t begin, size_t end) {
      if (begin == end) return;
      const BlasTurn turn;
      for (size_t step = begin; step < end; ++step) product.run(loopOffsets(problem.batch, step));
    });
  });
}

}  // namespace

GemmLibrary openBlasLibrary() { return {openBlasGemm, combineOnCpu, true}; }

}  // namespace paddle
