// Acrotensor's vectors of indices, and the mappings that scatter and gather use.
#pragma once

#include "paddle_like/acro/Storage.h"

namespace acro {

/// A vector of int, on the host and perhaps on the GPU.
class IndexVector : public Storage<int> {
 public:
  /// Has no storage until Init().
  IndexVector() = default;
  /// Allocates host memory, or borrows `hdata`. A `ddata` is borrowed too, and `ongpu` makes it the
  /// current copy. Throws if there is storage already.
  ///@{
  IndexVector(int size, int* hdata = nullptr, int* ddata = nullptr, bool ongpu = false) {
    Init(size, hdata, ddata, ongpu);
  }
  void Init(int size, int* hdata = nullptr, int* ddata = nullptr, bool ongpu = false) {
    allocate(size, hdata, ddata, ongpu);
  }
  ///@}

  /// Writes the host's copy to standard output.
  void Print() const;
};

/// Maps each position of a range to an element of a domain.
class IndexMapping {
 public:
  /// Allocates `rangeSize` entries, which the caller must set to values below `domainSize`.
  IndexMapping(int domainSize, int rangeSize);

  /// The bound on the entries.
  int GetDomainSize() const { return domainSize_; }
  /// The number of entries.
  int GetRangeSize() const { return map_.GetSize(); }
  /// An entry of the host's copy. The position is not checked.
  int& operator[](int position) const { return map_[position]; }
  /// All entries.
  IndexVector& GetMap() { return map_; }

  /// Builds the inverse from the entries as they are now. Throws if it exists already, or an entry
  /// is out of range.
  void ComputeInverse();
  /// Whether the inverse exists. Its two getters throw until it does.
  bool IsInverseComputed() const { return offsets_.IsInitialized(); }
  /// The positions, stably sorted by their entries.
  IndexVector& GetInvMap() { return inverted(positions_); }
  /// Where each entry's positions start, and then their end.
  IndexVector& GetInvMapOffsets() { return inverted(offsets_); }

  /// As in Storage, for the entries and any inverse together.
  ///@{
  bool IsMappedToGPU() const { return map_.IsMappedToGPU(); }
  bool IsOnGPU() const { return map_.IsOnGPU(); }
  void MapToGPU() { forEach(&IndexVector::MapToGPU); }
  void MoveToGPU() { forEach(&IndexVector::MoveToGPU); }
  void SwitchToGPU() { forEach(&IndexVector::SwitchToGPU); }
  void UnmapFromGPU() { forEach(&IndexVector::UnmapFromGPU); }
  void MoveFromGPU() { forEach(&IndexVector::MoveFromGPU); }
  void SwitchFromGPU() { forEach(&IndexVector::SwitchFromGPU); }
  ///@}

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
