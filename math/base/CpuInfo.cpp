#include <cblas.h>
#include <omp.h>

#include "paddle/math/base/Machine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/math/base/CpuInfo.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

namespace paddle::HWY_NAMESPACE {
namespace {

const char* targetName() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace paddle::HWY_NAMESPACE

#if HWY_ONCE
namespace paddle {

HWY_EXPORT(targetName);

// The name is dispatched as a kernel is. Asking hwy::SupportedTargets would switch the kernels back
// to the best instruction set, even a disabled one.
CpuInfo cpuInfo() {
  return {openblas_get_corename(), openblas_get_config(), HWY_DYNAMIC_DISPATCH(targetName)(),
          omp_get_max_threads()};
}

}  // namespace paddle
#endif
