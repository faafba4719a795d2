// What the GPU's one circuit kernel reads. A record is one instruction for it: an operation on the
// blocks that its threads hold, or an exchange between two stages.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace paddle {

template <class T>
struct GpuTileSizes {
  /// A thread holds 256 bytes of amplitudes in registers, and a tile takes 64 KB.
  static constexpr int kBlockBits = sizeof(T) == 8 ? 5 : 4;
  static constexpr int kThreadBits = 8;
  /// 128 bytes: a line of memory, and also one access to all the banks of shared memory.
  static constexpr int kLowBits = sizeof(T) == 8 ? 4 : 3;
};

/// A thread of a backward pass holds two blocks. With half as many threads, two tiles still fit in
/// a multiprocessor's registers, so that one computes while the other waits for memory.
constexpr int kBackwardThreadBits = 7;

/// A permutation computes nothing, so one thread block of twice the usual size keeps memory busy.
constexpr int kPermutationThreadBits = 9;

/// Only the full form of the kernel has 2 x 2 matrices, dense ones, and flips that are not linear.
/// The lean one needs fewer registers, so it runs three thread blocks at once, which keeps memory
/// busy. Rounds have a kernel of their own, and records of their own.
enum class GpuForm { kLean, kFull, kRounds };

/// What the rounding of an angle such as pi leaves in a factor.
constexpr double kRounding = 1e-15;

/// A 4 x 4 matrix in double is too large for the uniform registers. It travels as its LU factors,
/// which apply in place, one entry at a time.
template <class R>
constexpr bool kFactorsPairs = sizeof(R) == 8;

/// A 4 x 4 matrix in float, for Gauss's complex product with three multiplications.
template <class R>
struct GaussMatrix {
  R im[16];
  R reMinusIm[16];
  R rePlusIm[16];
};

/// A record's code is one of these, plus its target's number or that of its pair of targets.
enum GpuCode : int {
  kCodeShear = 0,
  kCodeRealShear = 5,
  kCodePhase2 = 10,
  kCodePhase1 = 20,
  kCodeRealRotation = 25,
  kCodeRotation = 30,
  kCodeAnyPhase = 35,
  /// It has a GpuParity after its terms.
  kCodeParity = 36,
  // Those above are followed by their terms, and those below by their own data.
  kCodeExchange = 37,
  kCodeSingle = 38,
  /// Plus its number of targets, less two.
  kCodeDense = 43,
  kCodePair = 46,
  kCodeEnd = 56,
  /// GpuShears follow it.
  kCodeShears = 57,
};

/// Numbers the pairs of bits low < high from 0.
constexpr int pairNumber(int low, int high) { return high * (high - 1) / 2 + low; }

constexpr int kTermBits = 16;

/// A tile factor is a product of terms that read only the tile's number. One warp works it out for
/// all, and leaves it in a slot of shared memory.
constexpr int kTileWarps = 8;
constexpr int kMaxTileFactors = 64;
constexpr int kSlotShift = 24;

/// Masks are in bits of a thread's id: its number in the tile, and above that the tile's.
template <class R>
struct alignas(16) GpuOp {
  int code;
  /// Counts the terms with a number, and above `kTermBits` those with a bound angle, which
  /// follow them. From `kSlotShift` on it may have one more than the slot of a tile factor, which
  /// then takes the place of `re` and `im`. For an exchange, it counts the flips that are offsets.
  int terms;
  /// Each of these bits that is 1 negates the factor, which is what most CZ gates come to. For a
  /// matrix they are its controls.
  unsigned idMask;
  /// For a rotation, its bound angle's number or -1. For LU factors, bit 4 i + j says that the rows
  /// i and j change places. For an exchange, it counts the flips that are no offsets. For others it
  /// is the mask in the block, and a dense matrix has its targets from `kTermBits` on.
  int detail;
  R re, im, cosine, sine;
};

/// For each product of a ScaledShearOp in turn, it takes (a, b) to
/// - (a - fromB b, b + fromA times the new a),
/// - (a - fromB b, part b + fromA a),
/// - (a - fromB c, c + fromA a), where c is (1 + i part) b,
/// - and the same where c is (part + i) b.
template <class R>
struct alignas(16) GpuShear {
  /// Four times its target's number plus its product's, or one of the two below.
  int code;
  /// Each of these bits of a thread's id that is 1 negates `fromB` and `fromA`.
  unsigned idMask;
  R part, fromB, fromA;
};

/// Plus the number of a pair of the block's bits, for a CZ between them.
constexpr int kShearCodeCz = 20;
constexpr int kShearCodeEnd = 30;

template <class R>
struct alignas(16) GpuTerm {
  unsigned mask;
  int angle;
  R re, im;
};

/// An amplitude's parity is that of these bits of its thread's id, and for amplitude i of the block
/// of bit i of `odd`.
struct alignas(16) GpuParity {
  unsigned idMask;
  unsigned odd;
};

/// Changes where an exchange writes, in the tiles whose id has all of `outer`.
///
/// An offset is a `target` for the exclusive or with every byte address. The other flips work on
/// slots' numbers, two to a word, and have their masks in both halves.
struct alignas(16) GpuFlip {
  unsigned controls;
  unsigned target;
  /// From bit 15 down to the target.
  int shift;
  unsigned outer;
};

/// Byte addresses in shared memory, as the exclusive or of these parts. In each, the low half is
/// for writing the old blocks and the high half for reading the new ones. Flips follow it.
struct alignas(16) GpuExchange {
  unsigned ofThreadBit[8];
  unsigned ofBlockBit[8];
};

/// Byte addresses in shared memory, as the exclusive or of these parts.
struct alignas(16) GpuSlots {
  unsigned ofThreadBit[8];
  unsigned ofBlockBit[4];
};

/// A launch of rounds has the slots that it loads to, then each round, and then one without targets
/// for the slots that it stores from. A round's targets are bits 0 and 1 of a thread's number, and
/// bit 0 of its block's index.
struct alignas(16) GpuRound {
  GpuSlots slots;
  /// 2 if its matrix does not mix the third.
  int targets = 0;
  /// How many GpuTerms follow it. Their `angle` is 1 if they also need the third target to be 1.
  int terms = 0;
  /// For each target, the bits of a thread's id with which it has a CZ.
  unsigned signs[3] = {};
};

/// A round's matrix travels apart, as the lanes of a warp multiply by it. For each of its four
/// quarters, each lane has the factors of an amplitude's real and imaginary part.
constexpr unsigned kFragmentsOfRound = 4 * 32;

/// Which position each bit of a thread's number, and of its block's index, stands for.
struct GpuHolding {
  std::vector<int> thread;
  std::vector<int> block;
};

/// The most bytes of records in a launch.
constexpr size_t kRecordBytes = 12288;

/// One launch: a pass, or as much of one as fits a kernel's arguments. The records travel there
/// because all threads then read them as one, and use their numbers without a register.
struct GpuLaunch {
  /// The positions of the tile's bits, ascending.
  std::vector<int> tile;
  GpuHolding load;
  GpuHolding store;
  std::vector<char> records;
  GpuForm form = GpuForm::kLean;
  /// As in TilePass.
  uint64_t zeros = 0;
  /// The bound angles, in the order in which the records have them: for each, those of its terms
  /// and then its own.
  std::vector<int> angles;
  /// For rounds, where their matrices start.
  size_t firstFragment = 0;
  /// Each warp's GpuTerms for tile factors. The last of a factor has the slot as its `angle`.
  std::array<std::vector<char>, kTileWarps> tileTerms;
  int tileFactors = 0;

  size_t bytes() const {
    size_t sum = records.size();
    for (const std::vector<char>& own : tileTerms) sum += own.size();
    return sum;
  }
};

}  // namespace paddle
