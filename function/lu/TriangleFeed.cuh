// Brings a matrix's triangles to shared memory, where all warps of a thread block read them.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "paddle/function/lu/Triangles.cuh"

namespace paddle::lu {

constexpr int kPieceColumns = 4;

/// A few columns of a band. Pieces end where bands do, so a band's first may lack some.
template <class W>
struct Piece {
  W entries[kPieceColumns * kBandTiles * kTileSize];

  /// A piece of U that meets the diagonal has fewer tiles, and its divisors in the spare room.
  __device__ Divisor<double>* divisors() {
    return reinterpret_cast<Divisor<double>*>(this + 1) - 8 * kPieceColumns;
  }
};

/// While the warps work on one piece, the next is on its way.
template <class W>
class TriangleFeed {
 public:
  /// At most 64 KB, which every card has.
  static constexpr size_t kSharedBytes = 2 * sizeof(Piece<W>);

  __device__ TriangleFeed(const Triangles<W>& triangles, unsigned item)
      : triangles_(triangles), item_(item), top_(triangles.firstTop()), end_(firstEnd()) {
    request();
  }

  /// All threads call it, and are then done with the last piece.
  __device__ __forceinline__ Piece<W>& next() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    Piece<W>& arrived = sharedValues<Piece<W>>()[place_];
    place_ ^= 1;
    if (which_ < 2) request();
    return arrived;
  }

  /// The column after a band's first piece.
  __device__ int firstEnd() const { return (triangles_.side - 1) % kPieceColumns + 1; }

 private:
  __device__ static void copy(void* to, const void* from, unsigned bytes) {
#pragma unroll 1
    for (unsigned at = 16 * threadIdx.x; at < bytes; at += 16 * blockDim.x)
      __pipeline_memcpy_async(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, 16);
  }

  __device__ __forceinline__ void request() {
    Piece<W>& piece = sharedValues<Piece<W>>()[place_];
    const int first = end_ - min(end_, kPieceColumns);
    const int before = triangles_.tilesBefore(top_, first);
    copy(piece.entries, triangles_.triangle(item_, which_) + before * kTileSize,
         (triangles_.tilesBefore(top_, end_) - before) * kTileSize * sizeof(W));
    if (which_ == 1 && end_ > top_) {
      copy(piece.divisors() + 8 * (first + kPieceColumns - end_),
           triangles_.divisors + (int64_t{item_} * triangles_.side + first) * 8,
           8 * (end_ - first) * sizeof(Divisor<double>));
    }
    end_ += kPieceColumns;
    if (end_ <= top_ + kBandTiles) return;
    end_ = firstEnd();
    top_ += kBandTiles;
    if (top_ < triangles_.side) return;
    top_ = triangles_.firstTop();
    ++which_;
  }

  const Triangles<W>& triangles_;
  unsigned item_;
  /// The piece to request next: its triangle, its band, the column after it, and where it goes.
  int which_ = 0;
  int top_;
  int end_;
  int place_ = 0;
};

}  // namespace paddle::lu
