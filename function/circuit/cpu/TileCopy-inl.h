// Moves a tile between the state and a thread's buffer. Highway includes this once for each
// instruction set.
#if defined(PADDLE_TILE_COPY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PADDLE_TILE_COPY_INL_H
#undef PADDLE_TILE_COPY_INL_H
#else
#define PADDLE_TILE_COPY_INL_H
#endif

#include <algorithm>

#include "paddle/function/circuit/cpu/BlockCpu-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::HWY_NAMESPACE {

template <class R, int kLanes>
class TileCopy {
  using T = std::complex<R>;
  using Item = Lanes<R, kLanes>;
  static constexpr size_t kLine = 64 / sizeof(T);
  static constexpr int kSide = 16 / sizeof(R);
  using Tag = hn::CappedTag<R, kSide>;

 public:
  /// Bit j of an item's number is bit `positions[j]` of an amplitude's index, and `laneIndex` says
  /// what each lane adds to that.
  TileCopy(const std::vector<int>& positions, const std::vector<uint64_t>& laneIndex,
           int64_t stride)
      : spots_(size_t{1} << positions.size()) {
    size_t known = 1;
    for (const int position : BitsOf(maskOf(positions))) {
      const size_t own = size_t{1} << (std::find(positions.begin(), positions.end(), position) -
                                       positions.begin());
      for (size_t i = 0; i < known; ++i)
        spots_[known + i] = {spots_[i].offset + stride * (int64_t{1} << position),
                             spots_[i].item | own};
      known *= 2;
    }
    for (int lane = 0; lane < kLanes; ++lane)
      laneOffsets_[lane] = static_cast<int64_t>(laneIndex[lane]) * stride;
    wholeLines_ = stride == 1 && spots_.size() >= kLine && spots_[kLine - 1].offset == kLine - 1;
  }

  template <bool kLoad>
  void run(T* first, Item* tile, const Slot* slots) const {
    if constexpr (kLanes >= kSide && hn::MaxLanes(Tag()) == kSide) {
      if (wholeLines_) return copyLines<kLoad>(first, tile, slots);
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      for (const Spot& spot : spots_) {
        T& amplitude = first[laneOffsets_[lane] + spot.offset];
        Item& item = tile[slots[spot.item]];
        if constexpr (kLoad) {
          item.re[lane] = amplitude.real();
          item.im[lane] = amplitude.imag();
        } else {
          amplitude = {item.re[lane], item.im[lane]};
        }
      }
    }
  }

 private:
  struct Spot {
    int64_t offset;
    size_t item;
  };

  static HWY_INLINE void transpose(R* const (&from)[kSide], R* const (&to)[kSide]) {
    const Tag d;
    R square[kSide * kSide];
    const auto row = [&](int i) HWY_ATTR { return hn::LoadU(d, from[i]); };
    if constexpr (kSide == 4) {
      hn::StoreInterleaved4(row(0), row(1), row(2), row(3), d, square);
    } else {
      hn::StoreInterleaved2(row(0), row(1), d, square);
    }
    for (int i = 0; i < kSide; ++i) hn::StoreU(hn::LoadU(d, square + i * kSide), d, to[i]);
  }

  // The lanes' cache lines are far apart and may share a set, so only a few are open at once.
  template <bool kLoad>
  void copyLines(T* first, Item* tile, const Slot* slots) const {
    constexpr size_t kAhead = 4 * kLine;
    for (size_t start = 0; start < spots_.size(); start += kLine) {
      const int64_t ahead = spots_[(start + kAhead) & (spots_.size() - 1)].offset;
      for (int lane = 0; lane < kLanes; lane += kSide) {
        R* lines[kSide];
        for (int i = 0; i < kSide; ++i) {
          lines[i] = reinterpret_cast<R*>(first + laneOffsets_[lane + i] + spots_[start].offset);
          __builtin_prefetch(first + laneOffsets_[lane + i] + ahead, kLoad ? 0 : 1, 2);
        }
#pragma GCC unroll 4
        for (size_t part = 0; part < 2 * kLine; part += kSide) {
          R* inState[kSide];
          R* inTile[kSide];
          for (int i = 0; i < kSide; ++i) {
            Item& item = tile[slots[spots_[start + (part + i) / 2].item]];
            inState[i] = lines[i] + part;
            inTile[i] = (i % 2 == 0 ? item.re : item.im) + lane;
          }
          transpose(kLoad ? inState : inTile, kLoad ? inTile : inState);
        }
      }
    }
  }

  /// In the order of the amplitudes' indices.
  std::vector<Spot> spots_;
  int64_t laneOffsets_[kLanes];
  bool wholeLines_;
};

}  // namespace paddle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
