#pragma once

#include "paddle_like/acro/Storage.h"

namespace acro {

class IndexVector : public Storage<int> {
 public:
  IndexVector() = default;
  IndexVector(int size, int* hdata = nullptr, int* ddata = nullptr, bool ongpu = false) {
    Init(size, hdata, ddata, ongpu);
  }
  void Init(int size, int* hdata = nullptr, int* ddata = nullptr, bool ongpu = false) {
    allocate(size, hdata, ddata, ongpu);
  }
  void Print() const;
};

/// Holds `rangeSize` entries, each below `domainSize`.
class IndexMapping {
 public:
  IndexMapping(int domainSize, int rangeSize);

  int GetDomainSize() const { return domainSize_; }
  int GetRangeSize() const { return map_.GetSize(); }
  int& operator[](int position) const { return map_[position]; }
  IndexVector& GetMap() { return map_; }

  void ComputeInverse();
  bool IsInverseComputed() const { return offsets_.IsInitialized(); }
  /// The positions, stably sorted by their entries.
  IndexVector& GetInvMap() { return inverted(positions_); }
  /// Where each entry's positions start, and then their end.
  IndexVector& GetInvMapOffsets() { return inverted(offsets_); }

  bool IsMappedToGPU() const { return map_.IsMappedToGPU(); }
  bool IsOnGPU() const { return map_.IsOnGPU(); }
  void MapToGPU() { forEach(&IndexVector::MapToGPU); }
  void MoveToGPU() { forEach(&IndexVector::MoveToGPU); }
  void SwitchToGPU() { forEach(&IndexVector::SwitchToGPU); }
  void UnmapFromGPU() { forEach(&IndexVector::UnmapFromGPU); }
  void MoveFromGPU() { forEach(&IndexVector::MoveFromGPU); }
  void SwitchFromGPU() { forEach(&IndexVector::SwitchFromGPU); }

 private:
  friend class TensorEngine;

  void forEach(void (IndexVector::*change)());
  IndexVector& inverted(IndexVector& part) const;
  /// Throws for an entry that is out of range.
  void checkEntries(const int* entries) const;

  int domainSize_;
  IndexVector map_;
  IndexVector positions_;
  IndexVector offsets_;
};

}  // namespace acro
