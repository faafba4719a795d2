// A gate on up to two targets. A vector holds as many neighbouring amplitudes as lie below the
// gate's lowest bit, so that no lane meets another.
#include "paddle/function/circuit/shots/ShotsOp.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/function/circuit/shots/VectorGatesCpu.cpp"
#include "paddle/math/base/Simd.h"

#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_SCALAR
namespace hn = hwy::HWY_NAMESPACE;

template <int kCount, bool kWeighs, size_t kReals>
double applyInVectors(const GateCall& call) {
  constexpr hn::CappedTag<double, kReals> kTag;
  constexpr int kSide = 1 << kCount;
  using Vec = hn::Vec<decltype(kTag)>;
  // With an imaginary part stored as (im, -im), the pairs of its sum need one exchange in the end.
  alignas(64) constexpr double kSigns[] = {1, -1, 1, -1, 1, -1, 1, -1};
  Vec re[kSide * kSide];
  Vec im[kSide * kSide];
  for (int at = 0; at < kSide * kSide; ++at) {
    re[at] = hn::Set(kTag, call.scale * call.matrix[at].re);
    im[at] = hn::Mul(hn::Set(kTag, call.scale * call.matrix[at].im), hn::Load(kTag, kSigns));
  }
  double* rows[kSide];
  for (int row = 0; row < kSide; ++row)
    rows[row] = &call.amplitudes[call.gate.controls | offsetOfRow(call.gate, kCount, row)].re;
  const auto fixed = static_cast<uint32_t>(call.gate.fixed | (hn::Lanes(kTag) / 2 - 1));
  const uint32_t end = uint32_t{1} << call.bits;
  Vec weight = hn::Zero(kTag);
  for (uint32_t index = 0; index < end; index = advanceWithin(index, 1, fixed)) {
    const size_t at = size_t{2} * index;
    Vec old[kSide];
    for (int row = 0; row < kSide; ++row) old[row] = hn::LoadU(kTag, rows[row] + at);
    Vec squares = hn::Zero(kTag);
    for (int row = 0; row < kSide; ++row) {
      Vec sum = hn::Mul(im[row * kSide], old[0]);
      for (int k = 1; k < kSide; ++k) sum = hn::MulAdd(im[row * kSide + k], old[k], sum);
      sum = hn::Reverse2(kTag, sum);
      for (int k = 0; k < kSide; ++k) sum = hn::MulAdd(re[row * kSide + k], old[k], sum);
      if constexpr (kWeighs) {
        squares = hn::MulAdd(sum, sum, squares);
      } else {
        hn::StoreU(sum, kTag, rows[row] + at);
      }
    }
    if constexpr (kWeighs) weight = hn::Add(weight, squares);
  }
  return hn::GetLane(hn::SumOfLanes(kTag, weight));
}

template <int kCount, bool kWeighs>
double applyCounted(const GateCall& call) {
  const int free = lowestBit(call.gate.fixed | bit(call.bits));
  return free == 0   ? applyInVectors<kCount, kWeighs, 2>(call)
         : free == 1 ? applyInVectors<kCount, kWeighs, 4>(call)
                     : applyInVectors<kCount, kWeighs, 8>(call);
}
#endif

double applyGate(const GateCall& call, bool weighs) {
#if HWY_TARGET != HWY_SCALAR
  const int count = call.gate.count;
  if (count == 0 && !weighs) return applyCounted<0, false>(call);
  if (count == 1) return weighs ? applyCounted<1, true>(call) : applyCounted<1, false>(call);
  if (count == 2) return weighs ? applyCounted<2, true>(call) : applyCounted<2, false>(call);
#endif
  return weighs ? applyToGroups<6, true>(call, 0, 1) : applyToGroups<6, false>(call, 0, 1);
}

}  // namespace
}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle {

HWY_EXPORT(applyGate);

double applyWithVectors(const GateCall& call, bool weighs) {
  return HWY_DYNAMIC_DISPATCH(applyGate)(call, weighs);
}

}  // namespace paddle
#endif
