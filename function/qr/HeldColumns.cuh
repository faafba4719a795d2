// Householder's method on columns in registers. A team of threads holds a chunk of a matrix's
// columns, and each group of lanes in it holds two. Shared memory has room for one chunk, which is
// where columns come and go, and where they stay once they are reflectors. So a reflection reads
// shared memory once for two columns, and writes none.
#pragma once

#include "paddle/function/qr/Reflection.cuh"

namespace paddle {

/// A column is spread over `kLanes` lanes, with `kHeld` rows in each, and filled up with zeros.
template <int kOwnHeld, int kOwnLanes>
struct HeldShape {
  static constexpr int kHeld = kOwnHeld;
  static constexpr int kLanes = kOwnLanes;
  static constexpr int kRows = kHeld * kLanes;
  /// In shared memory. It is odd, so that a row lies on different banks.
  static constexpr int kPitch = kRows + 1;
};

template <class T>
struct Pivot {
  typename GpuType<T>::Value tau;
  /// R's diagonal entry, and the rest for the caller.
  PartOf<T> beta;
  double logarithm;
};

/// All threads of a block call every member together.
template <class T, class Shape>
class HeldColumns {
  using R = PartOf<T>;
  using V = typename GpuType<T>::Value;
  static constexpr int kHeld = Shape::kHeld;
  static constexpr int kLanes = Shape::kLanes;
  /// The entries that a thread moves before it waits for the first.
  static constexpr int kBatch = 8;

 public:
  /// `groups` is a power of two. `pivots` has room for the whole diagonal.
  __device__ __forceinline__ HeldColumns(int groups, V* chunk, Pivot<T>* pivots)
      : groups_(groups), chunk_(chunk), pivots_(pivots) {}

  __device__ int thread() const { return static_cast<int>(threadIdx.x) & (size() - 1); }
  __device__ int size() const { return groups_ * kLanes; }
  __device__ int width() const { return 2 * groups_; }
  __device__ V& shared(int i, int place) const { return chunk_[i + place * Shape::kPitch]; }
  __device__ void sync() const { size() > kWarpSize ? __syncthreads() : __syncwarp(~0U); }

  /// Fills shared memory from `source(i, place)`, an address or else null for 0. Neighbouring
  /// threads go along a row if `byRows`.
  template <class Source>
  __device__ __forceinline__ void fill(bool byRows, const Source& source) const {
    sync();
#pragma unroll 1
    for (int start = 0; start < 2 * kHeld; start += kBatch) {
      V values[kBatch]{};
      forBatch(byRows, start, [&](int at, int i, int place) {
        if (auto* address = source(i, place)) values[at] = *address;
      });
      forBatch(byRows, start, [&](int at, int i, int place) { shared(i, place) = values[at]; });
    }
    sync();
  }

  /// Calls `visit(i, place, entry)` for all of shared memory.
  template <class Visit>
  __device__ __forceinline__ void drain(bool byRows, const Visit& visit) const {
    sync();
#pragma unroll 4
    for (int at = 0; at < 2 * kHeld; ++at)
      atPosition(byRows, at, [&](int i, int place) { visit(i, place, shared(i, place)); });
    sync();
  }

  /// From shared memory to the registers.
  __device__ __forceinline__ void take() {
    forEntries([&](V& entry, int i, int place) { entry = shared(i, place); });
  }

  __device__ __forceinline__ void put() {
    sync();
    forEntries([&](V entry, int i, int place) { shared(i, place) = entry; });
  }

  /// For the chunk from column `first` on.
  __device__ __forceinline__ void takeIdentity(int first) {
    forEntries([&](V& entry, int i, int place) { entry = V{i == first + place ? R(1) : R(0)}; });
  }

  /// Calls `visit(i, place, entry)` for what `factor` leaves of R above the diagonal.
  template <class Visit>
  __device__ __forceinline__ void forAboveDiagonal(int first, const Visit& visit) {
    forEntries([&](V entry, int i, int place) {
      if (i < first + place) visit(i, place, entry);
    });
  }

  /// Takes the columns, scaled as Scaling.h describes, and gives the exponent of each place.
  __device__ __forceinline__ void takeScaled(int cols, int* exponents) {
    take();
    bool ordinary = true;
    for (int c = 0; c < 2; ++c) {
      R sums[2]{};
      for (int slot = 0; slot < kHeld; ++slot) sums[slot % 2] += squared(at_[c][slot]);
      const R sum = sumOverLanes(sums[0] + sums[1], kLanes);
      ordinary = ordinary && (placeOf(c) >= cols || needsNoScaling(sum, 2 * Shape::kRows));
      if (lane() == 0) exponents[placeOf(c)] = 0;
    }
    if (!anyLane(!ordinary)) return;
#pragma unroll 1
    for (int c = 0; c < 2; ++c) {
      const int exponent = scaleColumn(&shared(0, placeOf(c)), Shape::kRows, kLanes);
      if (lane() == 0) exponents[placeOf(c)] = exponent;
    }
    take();
  }

  /// Turns the columns from `first` to `end` into whole reflectors in shared memory, with their 1
  /// and the zeros above, and applies each to the later columns. Unless it is null,
  /// `keep(j, earlier, product)` gets the reflectors' inner products.
  template <class Keep = std::nullptr_t>
  __device__ __forceinline__ void factor(int first, int end, int rows, const Keep& keep = nullptr) {
    constexpr bool kKeeps = !std::is_null_pointer_v<Keep>;
    const int helpers = min(size(), kWarpSize);
    sync();
#pragma unroll 1
    for (int j = first; j < end; ++j) {
      const int place = j - first;
      V* const column = &shared(0, place);
      if (anyLane(placeOf(0) == place || placeOf(1) == place)) {
        forColumn(place, [&](V& entry, int i) { column[i] = entry; });
        const auto reflection = makeReflector(column, j, rows, helpers);
        forOwnRows(0, j + 1, helpers, [&](int i) { column[i] = V{i == j ? R(1) : R(0)}; });
        if (thread() % kWarpSize == 0) {
          pivots_[j].tau = reflection.tau;
          pivots_[j].beta = reflection.beta;
        }
      }
      sync();
      const V tau = conjugateIf(true, pivots_[j].tau);
      if constexpr (kKeeps) {
        // Later reflectors are zero where this leaves the column's part of R.
        forColumn(place, [&](V& entry, int i) { entry = choose(i >= j, column[i], entry); });
        reflectPart<0, 0>(column, tau, place + 1, [&](int other, V product) {
          if (lane() == 0 && other < place) keep(j, other, product);
        });
      } else {
        reflect(j, tau, place + 1);
      }
    }
  }

  /// Applies reflector j, which is in shared memory, to the columns from the place `from` on.
  __device__ __forceinline__ void reflect(int j, V tau, int from) {
    const V* const reflector = &shared(0, j & (width() - 1));
    const auto ignore = [](int, V) {};
    const bool lowerHalf = kHeld > 4 && j >= Shape::kRows / 2;
    if (anyLane(placeOf(0) >= from)) {
      lowerHalf ? reflectPart<0, kHeld / 2>(reflector, tau, from, ignore)
                : reflectPart<0, 0>(reflector, tau, from, ignore);
    } else if (anyLane(placeOf(1) >= from)) {
      lowerHalf ? reflectPart<1, kHeld / 2>(reflector, tau, from, ignore)
                : reflectPart<1, 0>(reflector, tau, from, ignore);
    }
  }

 private:
  __device__ int lane() const { return static_cast<int>(threadIdx.x) % kLanes; }
  __device__ int placeOf(int c) const { return c * groups_ + thread() / kLanes; }

  template <class Visit>
  __device__ __forceinline__ void forEntries(const Visit& visit) {
#pragma unroll
    for (int at = 0; at < 2 * kHeld; ++at)
      visit(at_[at / kHeld][at % kHeld], at % kHeld * kLanes + lane(), placeOf(at / kHeld));
  }

  template <class Visit>
  __device__ __forceinline__ void forColumn(int place, const Visit& visit) {
#pragma unroll
    for (int c = 0; c < 2; ++c) {
      if (placeOf(c) != place) continue;
#pragma unroll
      for (int slot = 0; slot < kHeld; ++slot) visit(at_[c][slot], slot * kLanes + lane());
    }
  }

  template <class Visit>
  __device__ __forceinline__ void atPosition(bool byRows, int at, const Visit& visit) const {
    const unsigned number = at * size() + thread();
    visit(byRows ? number >> (__ffs(width()) - 1) : number % Shape::kRows,
          byRows ? number & (width() - 1) : number / Shape::kRows);
  }

  template <class Visit>
  __device__ __forceinline__ void forBatch(bool byRows, int start, const Visit& visit) const {
#pragma unroll
    for (int at = 0; at < kBatch; ++at)
      atPosition(byRows, start + at, [&](int i, int place) { visit(at, i, place); });
  }

  // Without a branch, since two warps on a scheduler cannot hide any.
  template <int kFirstColumn, int kFirstSlot, class Visit>
  __device__ __forceinline__ void reflectPart(const V* reflector, V tau, int from,
                                              const Visit& visitProduct) {
    V v[kHeld];
    V sums[2][2]{};
#pragma unroll
    for (int slot = kFirstSlot; slot < kHeld; ++slot) {
      v[slot] = reflector[slot * kLanes + lane()];
      for (int c = kFirstColumn; c < 2; ++c) {
        V& sum = sums[c][slot % 2];
        sum = multiplyAdd(conjugateIf(true, v[slot]), at_[c][slot], sum);
      }
    }
#pragma unroll
    for (int c = kFirstColumn; c < 2; ++c) {
      const V product = sumOverLanes(sums[c][0] + sums[c][1], kLanes);
      visitProduct(placeOf(c), product);
      const V factor = choose(placeOf(c) >= from, scaled(tau, R(-1)) * product, V{});
#pragma unroll
      for (int slot = kFirstSlot; slot < kHeld; ++slot)
        at_[c][slot] = multiplyAdd(factor, v[slot], at_[c][slot]);
    }
  }

  int groups_;
  V* chunk_;
  Pivot<T>* pivots_;
  V at_[2][kHeld];
};

}  // namespace paddle
