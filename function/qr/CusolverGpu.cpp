#include "paddle/function/qr/Cusolver.h"

#include <algorithm>

#include "paddle/math/gpu/Cuda.h"

namespace paddle {
namespace {

template <class T>
using Native = decltype(choiceFor<T>(0.0F, 0.0, cuComplex(), cuDoubleComplex()));

}  // namespace

void factorWithCusolver(ValueType type, void* a, int m, int n, void* tau, Workspace& workspace) {
  const Workspace::Reuse reuse(workspace);
  const cudaDataType native = cudaTypeOf(type);
  size_t deviceBytes = 0;
  size_t hostBytes = 0;
  checkCuda(cusolverDnXgeqrf_bufferSize(cusolverHandle(), nullptr, m, n, native, a, m, native, tau,
                                        native, &deviceBytes, &hostBytes),
            "sizing cuSOLVER's QR");
  std::vector<char> host(hostBytes);
  void* work = workspace.take(deviceBytes);
  // cuSOLVER reads tau before it has written it.
  checkCuda(cudaMemsetAsync(tau, 0, static_cast<size_t>(std::min(m, n)) * sizeOfValuType(type),
                            Stream().handle()),
            "clearing tau");
  checkCuda(cusolverDnXgeqrf(cusolverHandle(), nullptr, m, n, native, a, m, native, tau, native,
                             work, deviceBytes, host.data(), hostBytes, workspace.take<int>(1)),
            "cuSOLVER's QR");
}

void formQWithCusolver(ValueType type, void* a, int m, int k, const void* tau,
                       Workspace& workspace) {
  const Workspace::Reuse reuse(workspace);
  visitBlasType(type, [&](auto zero) {
    using T = decltype(zero);
    auto* matrix = static_cast<Native<T>*>(a);
    const auto* factors = static_cast<const Native<T>*>(tau);
    int size = 0;
    checkCuda(choiceFor<T>(cusolverDnSorgqr_bufferSize, cusolverDnDorgqr_bufferSize,
                           cusolverDnCungqr_bufferSize, cusolverDnZungqr_bufferSize)(
                  cusolverHandle(), m, k, k, matrix, m, factors, &size),
              "sizing cuSOLVER's Q");
    auto* work = workspace.take<Native<T>>(size);
    checkCuda(
        choiceFor<T>(cusolverDnSorgqr, cusolverDnDorgqr, cusolverDnCungqr, cusolverDnZungqr)(
            cusolverHandle(), m, k, k, matrix, m, factors, work, size, workspace.take<int>(1)),
        "cuSOLVER's Q");
  });
}

}  // namespace paddle
