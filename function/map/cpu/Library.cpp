// The mathematical functions on whole vectors, from glibc's libmvec. It is looked up at run time,
// since an older one has only some of them, and libm then takes one number at a time.
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "paddle/function/map/cpu/Kernels.h"
#include "paddle/math/base/LockFree.h"

namespace paddle::map {
namespace {

template <class T>
struct Function {
  T (*ofOne)(T) = nullptr;
  T (*ofTwo)(T, T) = nullptr;
  /// One of libmvec's for vectors of this many bytes, or null.
  void* onVectors = nullptr;
  size_t bytes = 0;
};

constexpr size_t kCount = static_cast<size_t>(Op::kErfc) - static_cast<size_t>(Op::kPower) + 1;

template <class T>
std::array<Function<T>, kCount> findFunctions() {
  // In the order of Op.
  std::array<Function<T>, kCount> all = {{{nullptr, std::pow},
                                          {nullptr, std::atan2},
                                          {nullptr, std::hypot},
                                          {std::cbrt},
                                          {std::exp},
                                          {std::exp2},
                                          {std::expm1},
                                          {std::log},
                                          {std::log2},
                                          {std::log10},
                                          {std::log1p},
                                          {std::sin},
                                          {std::cos},
                                          {std::tan},
                                          {std::asin},
                                          {std::acos},
                                          {std::atan},
                                          {std::sinh},
                                          {std::cosh},
                                          {std::tanh},
                                          {std::asinh},
                                          {std::acosh},
                                          {std::atanh},
                                          {std::erf},
                                          {std::erfc}}};
#ifdef __x86_64__
  const size_t bytes = __builtin_cpu_supports("avx512dq") ? 64 : 32;
  void* library = __builtin_cpu_supports("avx2") ? dlopen("libmvec.so.1", RTLD_LAZY) : nullptr;
  for (size_t i = 0; i < kCount && library != nullptr; ++i) {
    // As the vector function ABI of x86-64 spells it.
    const std::string name =
        fmt::format("_ZGV{}N{}{}_{}{}", bytes == 64 ? 'e' : 'd', bytes / sizeof(T),
                    all[i].ofTwo != nullptr ? "vv" : "v",
                    libraryName(static_cast<Op>(static_cast<size_t>(Op::kPower) + i)),
                    sizeof(T) == 4 ? "f" : "");
    all[i].onVectors = dlsym(library, name.c_str());
    all[i].bytes = bytes;
  }
#endif
  return all;
}

#ifdef __x86_64__
// These take whole vectors. A function of one operand ignores the register of the second.
[[gnu::target("avx2")]] void withAvx2(void* function, char* out, const char* a, const char* b,
                                      size_t bytes) {
  const auto call = reinterpret_cast<__m256i (*)(__m256i, __m256i)>(function);
  for (size_t at = 0; at < bytes; at += 32) {
    *reinterpret_cast<__m256i_u*>(out + at) = call(*reinterpret_cast<const __m256i_u*>(a + at),
                                                   *reinterpret_cast<const __m256i_u*>(b + at));
  }
}

[[gnu::target("avx512f")]] void withAvx512(void* function, char* out, const char* a, const char* b,
                                           size_t bytes) {
  const auto call = reinterpret_cast<__m512i (*)(__m512i, __m512i)>(function);
  for (size_t at = 0; at < bytes; at += 64)
    _mm512_storeu_si512(out + at, call(_mm512_loadu_si512(a + at), _mm512_loadu_si512(b + at)));
}

// The last values are padded to a whole vector, so that a result does not depend on its position.
template <class T>
void onVectors(const Function<T>& function, T* out, const T* a, const T* b, size_t count) {
  const auto call = [&](T* to, const T* x, const T* y, size_t numbers) {
    (function.bytes == 64 ? withAvx512 : withAvx2)(
        function.onVectors, reinterpret_cast<char*>(to), reinterpret_cast<const char*>(x),
        reinterpret_cast<const char*>(y), numbers * sizeof(T));
  };
  const size_t lanes = function.bytes / sizeof(T);
  const size_t whole = count & ~(lanes - 1);
  call(out, a, b, whole);
  if (whole == count) return;
  T x[16];
  T y[16];
  for (size_t i = 0; i < lanes; ++i) {
    x[i] = a[std::min(whole + i, count - 1)];
    y[i] = b[std::min(whole + i, count - 1)];
  }
  call(x, x, y, lanes);
  std::copy(x, x + count - whole, out + whole);
}
#endif

template <class T>
const std::array<Function<T>, kCount>& functions() {
  return lasting([] { return findFunctions<T>(); });
}

template <class T>
[[gnu::noinline]] void run(size_t number, T* out, const T* a, const T* b, size_t count) {
  const Function<T>& function = functions<T>()[number];
#ifdef __x86_64__
  if (function.onVectors != nullptr) return onVectors(function, out, a, b, count);
#endif
  for (size_t i = 0; i < count; ++i)
    out[i] = function.ofOne != nullptr ? function.ofOne(a[i]) : function.ofTwo(a[i], b[i]);
}

template <class T, size_t... kNumbers>
Compute kernelOf(size_t number, std::index_sequence<kNumbers...>) {
  // Here, because a kernel must not throw.
  functions<T>();
  const Compute kernels[] = {[](void* out, const Sources& in, size_t count) {
    run(kNumbers, static_cast<T*>(out), static_cast<const T*>(in[0]), static_cast<const T*>(in[1]),
        count);
  }...};
  return kernels[number];
}

}  // namespace

Compute libraryKernel(Op op, ValueType type) {
  const size_t number = static_cast<size_t>(op) - static_cast<size_t>(Op::kPower);
  return type == VALUE_TYPE_FLOAT ? kernelOf<float>(number, std::make_index_sequence<kCount>())
                                  : kernelOf<double>(number, std::make_index_sequence<kCount>());
}

}  // namespace paddle::map
