#include "paddle/function/map/gpu/Kernel.h"

namespace paddle::map {

const char* const kPrelude = R"(
constexpr int kRank = kKeptRank + kReducedRank + 1;
constexpr int kThreads = kColThreads * kReducedThreads * kKeptThreads;
// The totals of one thread, and the threads that share them: their numbers differ in the bits from
// kFirstSharer up to kEndOfSharers.
constexpr int kOwn = kReducesCols ? 1 : kVector;
constexpr int kFirstSharer = kReducesCols ? 1 : kColThreads;
constexpr int kEndOfSharers = kColThreads * kReducedThreads;
constexpr int kSharers = kEndOfSharers / kFirstSharer;

struct Args {
  long long parts;
  long long* partials;
  unsigned* counters;
  long long keptRows, reducedRows, colTiles, groups, steps, extents[kRank], words[kWords];
};

// Stored types, and their ways to and from the working types.
struct Half { unsigned short bits; };
struct Brain { unsigned short bits; };
struct Truth { unsigned char bits; };
template <class T> __device__ T widen(T a) { return a; }
__device__ int widen(Truth a) { return a.bits != 0; }
__device__ float widen(Brain a) { return __uint_as_float((unsigned)a.bits << 16); }
__device__ float widen(Half a) {
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(a.bits));
  return wide;
}
// Rounding to odd keeps the next rounding from seeing a false tie.
__device__ float toFloat(double a) {
  const float near = __double2float_rz(a);
  return near == a ? near : __uint_as_float(__float_as_uint(near) | 1);
}
__device__ float toFloat(float a) { return a; }
template <class T, class W> __device__ void put(T& to, W a) { to = (T)a; }
template <class W> __device__ void put(Truth& to, W a) { to.bits = (unsigned char)a; }
template <class W> __device__ void put(Half& to, W a) {
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(to.bits) : "f"(toFloat(a)));
}
template <class W> __device__ void put(Brain& to, W a) {
  const unsigned bits = __float_as_uint(toFloat(a));
  to.bits = (a != a ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
template <class T, class W> __device__ auto narrow(W a) { T to; put(to, a); return widen(to); }
template <class W> __device__ long long whole(W a) { return a != a ? 0 : __double2ll_rz(a); }

// These products are never fused with a sum, so that the CPU gives the same bits.
__device__ float times(float a, float b) { return __fmul_rn(a, b); }
__device__ double times(double a, double b) { return __dmul_rn(a, b); }
template <class T> __device__ T smaller(T a, T b) { return a < b || a != a ? a : b; }
template <class T> __device__ T larger(T a, T b) { return a > b || a != a ? a : b; }
template <class T> __device__ T wholePower(T base, T exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  unsigned long long power = 1, square = base;
  for (unsigned long long rest = exponent; rest != 0; rest /= 2, square *= square)
    power *= rest % 2 == 1 ? square : 1;
  return (T)power;
}

template <class T, int kCount> struct alignas(kCount * sizeof(T)) Run { T at[kCount]; };

// Moves `count` elements of kParts numbers each, kAccess numbers at a time.
template <bool kLoads, int kParts, int kAccess, class T, int kNumbers>
__device__ void move(T (&own)[kNumbers], T* memory, Index stride, int count) {
  if constexpr (kAccess > kParts) {
    if (kRagged && count < kVector) return move<kLoads, kParts, kParts>(own, memory, stride, count);
  }
#pragma unroll
  for (int i = 0; i < kNumbers; i += kAccess) {
    if (kRagged && i / kParts >= count) break;
    auto* place = (Run<T, kAccess>*)(memory + (i / kParts * stride * kParts + i % kParts));
    Run<T, kAccess> run;
    if (kLoads) run = *place;
#pragma unroll
    for (int j = 0; j < kAccess; ++j) kLoads ? own[i + j] = run.at[j] : run.at[j] = own[i + j];
    if (!kLoads) *place = run;
  }
}

// A vector's indices, and how many of its elements exist.
struct Spot { Index at[kRank]; int count; };

struct Place {
  Unsigned part, group, colTile;
  bool exists;
  Spot kept;

  template <int kFirst, int kCount>
  __device__ static void split(const Args& args, Unsigned row, Spot& spot) {
#pragma unroll
    for (int dim = kFirst + kCount - 1; dim >= kFirst; --dim) {
      const Unsigned outer = dim > kFirst ? row / (Unsigned)args.extents[dim] : 0;
      spot.at[dim] = row - outer * (Unsigned)args.extents[dim];
      row = outer;
    }
  }

  __device__ Place(const Args& args) : kept{} {
    part = kReduces ? blockIdx.x / (unsigned)args.groups : 0;
    group = blockIdx.x - part * (Unsigned)args.groups;
    const Unsigned keptTile =
        kKeptRank == 0 ? 0 : kReducesCols ? group : (unsigned)group / (unsigned)args.colTiles;
    colTile = group - keptTile * (Unsigned)args.colTiles;
    const Unsigned row = keptTile * kKeptThreads + threadIdx.x / kEndOfSharers;
    exists = row < (Unsigned)args.keptRows;
    split<0, kKeptRank>(args, row, kept);
  }

  __device__ Spot spot(const Args& args, Unsigned step, int turn) const {
    const Unsigned rowTile =
        kReducedRank == 0 ? 0 : kReducesCols ? step / (Unsigned)args.colTiles : step;
    const Unsigned tile = kReducesCols ? step - rowTile * (Unsigned)args.colTiles : colTile;
    const Unsigned row = (kUnrollsRows ? rowTile * kUnroll + turn : rowTile) * kReducedThreads +
                         threadIdx.x / kColThreads % kReducedThreads;
    Spot spot = kept;
    split<kKeptRank, kReducedRank>(args, row, spot);
    spot.at[kRank - 1] =
        ((kUnrollsRows ? tile : tile * kUnroll + turn) * kColThreads + threadIdx.x % kColThreads) *
        kVector;
    const Index left = (Index)args.extents[kRank - 1] - spot.at[kRank - 1];
    const bool isInside = exists && left > 0 && (kReducedRank == 0 || row < (Unsigned)args.reducedRows);
    spot.count = !isInside ? 0 : kRagged && left < kVector ? left : kVector;
    return spot;
  }
};

__device__ int sharer() { return threadIdx.x % kEndOfSharers / kFirstSharer; }

// kOp is 0 for a sum, 1 for a maximum and 2 for a minimum.
template <class T, int kOp>
struct Totals {
  T at[kOwn];

  __device__ Totals() {
    constexpr long long kMost = 0x7fffffffffffffff;
    const T most = (T)0.5 == 0 ? (T)kMost : (T)__longlong_as_double(0x7ff0000000000000);
#pragma unroll
    for (int i = 0; i < kOwn; ++i) at[i] = kOp == 0 ? 0 : kOp == 2 ? most : -most - 1;
  }

  __device__ void take(int i, T value) {
    T& own = at[kOwn == 1 ? 0 : i];
    if (kOp != 0) own = kOp == 1 ? larger(own, value) : smaller(own, value);
    else if ((T)0.5 == 0) own = (T)((unsigned long long)own + (unsigned long long)value);
    else own += value;
  }

  // Gives the first sharer the totals of all, in a fixed tree.
  __device__ void meet(void* shared) {
    constexpr int kApart = kFirstSharer > 32 ? kFirstSharer : 32;
#pragma unroll
    for (int i = 0; i < kOwn; ++i) {
#pragma unroll
      for (int apart = kFirstSharer; apart < 32 && apart < kEndOfSharers; apart *= 2)
        take(i, __shfl_xor_sync(~0U, at[i], apart));
      if (kEndOfSharers <= kApart) continue;
      __syncthreads();
      ((T*)shared)[threadIdx.x] = at[i];
      __syncthreads();
      if (kReducesCols && threadIdx.x % kEndOfSharers < 32) {
        const int warp = threadIdx.x % 32 % ((kEndOfSharers + 31) / 32);
        at[i] = ((T*)shared)[threadIdx.x / 32 * 32 + 32 * warp];
#pragma unroll
        for (int apart = 1; apart < kEndOfSharers / 32; apart *= 2)
          take(i, __shfl_xor_sync(~0U, at[i], apart));
      } else if (!kReducesCols && sharer() == 0) {
#pragma unroll
        for (int other = kApart; other < kEndOfSharers; other += kApart)
          take(i, ((T*)shared)[threadIdx.x + other]);
      }
    }
  }

  __device__ T* partials(const Args& args, const Place& place, int number, Unsigned part) const {
    const int slot = threadIdx.x / kEndOfSharers * kFirstSharer + threadIdx.x % kFirstSharer;
    const long long block = (number * args.groups + place.group) * args.parts + part;
    return (T*)args.partials + (block * (kThreads / kSharers) + slot) * kOwn;
  }

  __device__ void leave(const Args& args, const Place& place, int number) const {
#pragma unroll
    for (int i = 0; i < kOwn; ++i) partials(args, place, number, place.part)[i] = at[i];
  }

  __device__ void gather(const Args& args, const Place& place, int number) {
    *this = Totals();
    constexpr int kTogether = kOwn > 2 ? 2 : 4;
#pragma unroll 1
    for (Unsigned first = sharer(); first < (Unsigned)args.parts; first += kTogether * kSharers) {
      Totals others[kTogether];
#pragma unroll
      for (int i = 0; i < kTogether * kOwn; ++i) {
        const Unsigned part = first + i / kOwn * kSharers;
        if (part < (Unsigned)args.parts)
          others[i / kOwn].at[i % kOwn] = __ldcg(partials(args, place, number, part) + i % kOwn);
      }
#pragma unroll
      for (int i = 0; i < kTogether * kOwn; ++i) take(i % kOwn, others[i / kOwn].at[i % kOwn]);
    }
  }
};

// Whether the other blocks of the group have all left their totals. The counter returns to 0.
__device__ bool isLast(const Args& args, const Place& place) {
  __syncthreads();
  const unsigned others = args.parts - 1;
  unsigned before = 0;
  if (threadIdx.x == 0) {
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(before) : "l"(args.counters + place.group), "r"(others) : "memory");
  }
  return __syncthreads_or(before == others);
}

// A kernel may start while the one before it ends, and then waits here for that one's results.
__device__ void awaitEarlierKernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}
)";

}  // namespace paddle::map
