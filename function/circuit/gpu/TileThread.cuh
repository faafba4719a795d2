// One thread of a pass, which reads the pass's records and applies them to its blocks. A forward
// pass has one state, and a backward pass two.
#pragma once

#include "paddle/function/circuit/gpu/BlockGpu.cuh"
#include "paddle/function/circuit/gpu/PassArgs.cuh"

namespace paddle {

// Calls `visit` with the value as a compile-time constant, found by bisection.
template <int kBegin, int kEnd, class Visit>
__device__ __forceinline__ void withConstant(int value, const Visit& visit) {
  if constexpr (kEnd - kBegin == 1) {
    visit(std::integral_constant<int, kBegin>());
  } else if (value < (kBegin + kEnd) / 2) {
    withConstant<kBegin, (kBegin + kEnd) / 2>(value, visit);
  } else {
    withConstant<(kBegin + kEnd) / 2, kEnd>(value, visit);
  }
}

// The cases 0 to 29 of a switch, which call `function<code>(...)`. A heavy pass waits to issue its
// instructions, and a jump through a table takes far fewer than a bisection. A helper that holds
// the switch makes the compiler give up its uniform registers.
#define PADDLE_CASE(code, function, ...) \
  case code:                             \
    function<code>(__VA_ARGS__);         \
    break;
#define PADDLE_FIVE_CASES(first, ...)   \
  PADDLE_CASE((first), __VA_ARGS__)     \
  PADDLE_CASE((first) + 1, __VA_ARGS__) \
  PADDLE_CASE((first) + 2, __VA_ARGS__) \
  PADDLE_CASE((first) + 3, __VA_ARGS__) \
  PADDLE_CASE((first) + 4, __VA_ARGS__)
#define PADDLE_THIRTY_CASES(...)     \
  PADDLE_FIVE_CASES(0, __VA_ARGS__)  \
  PADDLE_FIVE_CASES(5, __VA_ARGS__)  \
  PADDLE_FIVE_CASES(10, __VA_ARGS__) \
  PADDLE_FIVE_CASES(15, __VA_ARGS__) \
  PADDLE_FIVE_CASES(20, __VA_ARGS__) \
  PADDLE_FIVE_CASES(25, __VA_ARGS__)

// The inverse of `pairNumber`.
template <int kNumber>
constexpr int kHighOfPair = kNumber < 1   ? 1
                            : kNumber < 3 ? 2
                            : kNumber < 6 ? 3
                                          : 4;
template <int kNumber>
constexpr int kLowOfPair = kNumber - pairNumber(0, kHighOfPair<kNumber>);

/// What a backward pass has in place of this takes the inner products.
struct NoProbes {
  template <class... Args>
  __device__ __forceinline__ void beforeFactor(const Args&... /*args*/) {}
  template <class... Args>
  __device__ __forceinline__ void afterRotation(const Args&... /*args*/) {}
};

template <class T, int kStates>
class TileThread {
  using R = PartOf<T>;
  using Value = GpuComplex<R>;
  using Loose = typename GpuType<T>::Loose;
  static constexpr int kBits = GpuTileSizes<T>::kBlockBits;
  static constexpr int kPairs = pairNumber(0, kBits);
  using Block = RegisterBlock<R, kBits>;

 public:
  /// `tile` counts through the tiles of one state, and then of the next.
  __device__ __forceinline__ TileThread(const PassArgs<T>& args, unsigned tile)
      : args_(args), tile_(tile) {}

  template <bool kStore>
  __device__ __forceinline__ void transfer(int state, char* states) {
    Block& block = blocks_[state];
    const Steps& steps = kStore ? args_.store : args_.load;
    char* const first = firstAddress(args_, tile_, states, steps);
    const auto flip = [&](char* at, int j, bool on) {
      return on ? at + steps.ofBlockBit[j] : at - steps.ofBlockBit[j];
    };
    if (args_.plain) {
      return block.forEach(first, flip, [&](Value& value, char* at, int) {
        auto& stored = *reinterpret_cast<Value*>(at);
        (kStore ? stored : value) = kStore ? value : stored;
      });
    }
    block.forEach(first, flip, [&](Value& value, char* at, int i) {
      auto& stored = *reinterpret_cast<Loose*>(at);
      if (!kStore) value = i < args_.blockSize ? Value(stored) : Value{};
      if (kStore && i < args_.blockSize) stored = value;
    });
  }

  /// Each warp multiplies its share of the terms that are the same for the whole tile.
  __device__ __forceinline__ void findTileFactors() const {
    if (args_.tileTerms[0] == args_.tileTerms[kTileWarps]) return;
    const unsigned id = idOf(args_, tile_, 0);
    const unsigned warp = threadIdx.x / kWarpSize;
    Value product{1, 0};
#pragma unroll 1
    for (unsigned at = args_.tileTerms[warp]; at < args_.tileTerms[warp + 1];
         at += sizeof(GpuTerm<R>)) {
      const auto& term = *reinterpret_cast<const GpuTerm<R>*>(args_.records + at);
      product = choose((~id & term.mask) == 0, product * Value{term.re, term.im}, product);
      if (term.angle < 0) continue;
      if (threadIdx.x % kWarpSize == 0) tileFactor(term.angle) = product;
      product = {1, 0};
    }
    __syncthreads();
  }

  // No branch here depends on the thread, so the compiler can keep the records in uniform
  // registers.
  template <GpuForm kForm, class Probes>
  __device__ __forceinline__ void runRecords(Probes& probes) {
    while (true) {
      const GpuOp<R>& op = *next<GpuOp<R>>(1);
      const int code = op.code;
      if (static_cast<unsigned>(code) < kCodeExchange) {
        probes.beforeFactor(blocks_, op, idOf(args_, tile_));
        const Value factor = factorOf(op);
        switch (code) {
          PADDLE_THIRTY_CASES(applyWithFactor, op, factor)
          PADDLE_FIVE_CASES(kCodeRotation, applyWithFactor, op, factor)
          PADDLE_CASE(kCodeAnyPhase, applyWithFactor, op, factor)
          PADDLE_CASE(kCodeParity, applyWithFactor, op, factor)
          default:
            // Unreachable, but to say so costs the kernel in float its uniform registers.
            break;
        }
        probes.afterRotation(blocks_, op);
      } else if (kStates == 1 && code == kCodeShears) {
        runShears();
      } else if (code == kCodeExchange) {
        const unsigned start = read_;
        forBlocks([&](Block& block) {
          read_ = start;
          exchange<kForm>(block, op);
        });
      } else if (kForm == GpuForm::kFull && code < kCodeDense) {
        const auto* matrix = next<Value>(4);
        const bool on = (~freshId() & op.idMask) == 0;
        withConstant<0, kBits>(code - kCodeSingle, [&](auto j) {
          forBlocks([&](Block& block) {
            block.template multiply<1 << decltype(j)::value>(matrix, op.detail, on);
          });
        });
      } else if (kForm == GpuForm::kFull && code < kCodePair) {
        withConstant<0, 3>(code - kCodeDense, [&](auto j) {
          constexpr int kSide = 4 << decltype(j)::value;
          const auto* matrix = next<Value>(kSide * kSide);
          forBlocks([&](Block& block) {
            multiplyDense<kSide>(block, op, matrix, (~freshId() & op.idMask) == 0);
          });
        });
      } else if (code < kCodeEnd) {
        using Matrix = std::conditional_t<kFactorsPairs<R>, Value[16], GaussMatrix<R>>;
        const Matrix& matrix = *next<Matrix>(1);
        withConstant<0, kPairs>(code - kCodePair, [&](auto j) {
          constexpr int kLow = 1 << kLowOfPair<decltype(j)::value>;
          constexpr int kHigh = 1 << kHighOfPair<decltype(j)::value>;
          forBlocks([&](Block& block) {
            if constexpr (kFactorsPairs<R>) {
              block.template multiplyByFactors<kLow, kHigh>(matrix, op.detail);
            } else {
              block.template multiplyByGauss<kLow, kHigh>(matrix);
            }
          });
        });
      } else {
        return;
      }
    }
  }

 private:
  template <class Visit>
  __device__ __forceinline__ void forBlocks(const Visit& visit) {
    visit(blocks_[0]);
    if constexpr (kStates > 1) visit(blocks_[1]);
  }

  // In a register that lasts, the id would spill, and the passing state evicts it from the cache.
  static __device__ __forceinline__ unsigned freshThread() {
    unsigned thread;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
    return thread;
  }
  __device__ __forceinline__ unsigned freshId() const { return idOf(args_, tile_, freshThread()); }

  template <class Record>
  __device__ __forceinline__ const Record* next(unsigned count) {
    const auto* record = reinterpret_cast<const Record*>(args_.records + read_);
    read_ += count * static_cast<unsigned>(sizeof(Record));
    return record;
  }

  __device__ __forceinline__ Value bound(int angle) const {
    return args_.bound[(tile_ >> args_.outerBits) * args_.angles + angle];
  }

  // They lie after a whole tile.
  static __device__ __forceinline__ Value& tileFactor(int slot) {
    return sharedValues<Value>()[(1 << (kBits + GpuTileSizes<T>::kThreadBits)) + slot];
  }

  __device__ __forceinline__ Value factorOf(const GpuOp<R>& op) {
    Value factor{op.re, op.im};
    if ((op.terms | op.idMask) == 0) return factor;
    const unsigned id = freshId();
    if (kStates == 1 && op.terms >> kSlotShift != 0)
      factor = tileFactor((op.terms >> kSlotShift) - 1);
    const unsigned sign = __popc(id & op.idMask) << 31;
    factor = {withSignFlipped(factor.re, sign), withSignFlipped(factor.im, sign)};
    const auto multiply = [&](int count, const auto& valueOf) {
#pragma unroll 1
      for (int left = count; left > 0; --left) {
        const GpuTerm<R>& term = *next<GpuTerm<R>>(1);
        factor = choose((~id & term.mask) == 0, factor * valueOf(term), factor);
      }
    };
    if (op.terms == 0) return factor;
    multiply(op.terms & ((1 << kTermBits) - 1), [](const GpuTerm<R>& term) {
      return Value{term.re, term.im};
    });
    // All of these have an angle. Without the test, the kernel in double loses its uniform
    // registers.
    multiply((op.terms & ((1 << kSlotShift) - 1)) >> kTermBits, [&](const GpuTerm<R>& term) {
      return term.angle < 0 ? Value{term.re, term.im} : bound(term.angle);
    });
    return factor;
  }

  template <int kCode>
  __device__ __forceinline__ void applyShear(const GpuShear<R>& shear, unsigned ofTile) {
    constexpr int kPair = kCode - kShearCodeCz;
    if constexpr (kCode < 4 * kBits) {
      const unsigned sign = __popc((freshThread() | ofTile) & shear.idMask) << 31;
      blocks_[0].template shear<1 << kCode / 4, kCode % 4>(
          shear.part, withSignFlipped(shear.fromB, sign), withSignFlipped(shear.fromA, sign));
    } else if constexpr (kPair >= 0 && kPair < kPairs) {
      blocks_[0].negate(1 << kLowOfPair<kPair> | 1 << kHighOfPair<kPair>);
    }
  }

  __device__ __forceinline__ void runShears() {
    const unsigned ofTile = idOf(args_, tile_, 0);
    for (;; read_ += sizeof(GpuShear<R>)) {
      const GpuShear<R>& shear = *next<GpuShear<R>>(0);
      switch (shear.code) {
        PADDLE_THIRTY_CASES(applyShear, shear, ofTile)
        case kShearCodeEnd:
          read_ += sizeof(GpuShear<R>);
          return;
        default:
          __builtin_unreachable();
      }
    }
  }

  __device__ __forceinline__ void phase(unsigned mask, Value factor) {
    forBlocks([&](Block& block) { block.phase(mask, factor); });
  }

  template <int kCode>
  __device__ __forceinline__ void applyWithFactor(const GpuOp<R>& op, Value factor) {
    constexpr int kTarget = 1 << kCode % 5;
    constexpr int kPair = kCode - kCodePhase2;
    if constexpr (kCode == kCodeParity) {
      const GpuParity& parity = *next<GpuParity>(1);
      factor.im = withSignFlipped(factor.im, __popc(freshId() & parity.idMask) << 31);
      forBlocks([&](Block& block) {
        op.detail == 0 ? block.turn(0, parity.odd, factor)
                       : block.turn(op.detail, parity.odd, factor);
      });
    } else if constexpr (kCode == kCodeAnyPhase) {
      op.detail == 0 ? phase(0, factor) : phase(op.detail, factor);
    } else if constexpr (kCode >= kCodePhase2 && kCode < kCodePhase1) {
      if constexpr (kPair < kPairs) phase(1 << kLowOfPair<kPair> | 1 << kHighOfPair<kPair>, factor);
    } else if constexpr (kTarget >= 1 << kBits) {
      return;
    } else if constexpr (kCode >= kCodePhase1 && kCode < kCodeRealRotation) {
      phase(kTarget, factor);
    } else {
      constexpr bool kShear = kCode < kCodePhase2;
      const Value turn = kShear || op.detail < 0 ? Value{op.cosine, op.sine} : bound(op.detail);
      forBlocks([&](Block& block) {
        if constexpr (kCode >= kCodeRealShear && kCode < kCodeRotation) {
          block.template rotate<kTarget, kShear>(factor.re, turn.re, turn.im);
        } else {
          block.template rotate<kTarget, kShear>(factor, turn.re, turn.im);
        }
      });
    }
  }

  // Registers cannot be chosen at run time, so the block goes through the thread's own slots of
  // shared memory.
  template <int kSide>
  __device__ __forceinline__ void multiplyDense(Block& block, const GpuOp<R>& op,
                                                const Value* matrix, bool on) {
    const unsigned targets = op.detail >> kTermBits;
    const unsigned controls = op.detail & ((1 << kTermBits) - 1);
    const auto own = [&](unsigned i) -> Value& {
      return sharedValues<Value>()[i << args_.threadBits | threadIdx.x];
    };
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 1 << kBits; ++i) own(i) = block.at[i];
    const unsigned skip = targets | controls;
#pragma unroll 1
    for (unsigned group = 0; group < 1 << kBits; group = ((group | skip) + 1) & ~skip) {
      Value column[kSide];
      // Goes through the targets' values in order, and comes back to 0.
      unsigned value = 0;
#pragma unroll
      for (int col = 0; col < kSide; ++col, value = (value - targets) & targets)
        column[col] = own(group | controls | value);
#pragma unroll 2
      for (int row = 0; row < kSide; ++row, value = (value - targets) & targets) {
        Value sum = matrix[row * kSide] * column[0];
#pragma unroll
        for (int col = 1; col < kSide; ++col)
          sum = multiplyAdd(matrix[row * kSide + col], column[col], sum);
        if (on) own(group | controls | value) = sum;
      }
    }
#pragma unroll
    for (int i = 0; i < 1 << kBits; ++i) block.at[i] = own(i);
  }

  // Follows each amplitude's slot through the flips. Adding what its controls lack to 2^15 carries
  // into that bit exactly where they are all 1.
  __device__ __forceinline__ void writeFlipped(const Block& block, int count, unsigned id,
                                               unsigned first, const unsigned (&steps)[kBits]) {
    constexpr int kWords = 1 << (kBits - 1);
    const auto numberOf = [](unsigned address) {
      return (address & 0xffff) / unsigned{sizeof(Value)};
    };
    unsigned slots[kWords] = {numberOf(first) | numberOf(first ^ steps[0]) << 16};
#pragma unroll
    for (int j = 1; j < kBits; ++j) {
#pragma unroll
      for (int k = 0; k < 1 << (j - 1); ++k)
        slots[k + (1 << (j - 1))] = slots[k] ^ numberOf(steps[j]) * 0x10001;
    }
#pragma unroll 1
    for (int left = count; left > 0; --left) {
      const GpuFlip& flip = *next<GpuFlip>(1);
      const unsigned target = choose((~id & flip.outer) == 0, flip.target, 0U);
      const unsigned lack = 0x80008000 - flip.controls;
#pragma unroll
      for (unsigned& word : slots) word ^= ((word & flip.controls) + lack) >> flip.shift & target;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kWords; ++k) {
      sharedAt<Value>((slots[k] & 0xffff) * sizeof(Value)) = block.at[2 * k];
      sharedAt<Value>((slots[k] >> 16) * sizeof(Value)) = block.at[2 * k + 1];
    }
  }

  template <GpuForm kForm>
  __device__ __forceinline__ void exchange(Block& block, const GpuOp<R>& op) {
    const GpuExchange& record = *next<GpuExchange>(1);
    const unsigned id = freshId();
    unsigned own = 0;
    for (int j = 0; j < GpuTileSizes<T>::kThreadBits; ++j)
      own ^= (threadIdx.x >> j & 1) != 0 ? record.ofThreadBit[j] : 0;
#pragma unroll 1
    for (int left = op.terms; left > 0; --left) {
      const GpuFlip& offset = *next<GpuFlip>(1);
      own ^= choose((~id & offset.outer) == 0, offset.target, 0U);
    }
    unsigned steps[kBits];
    for (int j = 0; j < kBits; ++j) steps[j] = record.ofBlockBit[j];
    if (kForm == GpuForm::kFull && op.detail > 0) {
      writeFlipped(block, op.detail, id, own, steps);
    } else {
      __syncthreads();
      block.forEach(
          own & 0xffff,
          [&](unsigned address, int j, bool) { return address ^ (steps[j] & 0xffff); },
          [&](Value& value, unsigned address, int) { sharedAt<Value>(address) = value; });
    }
    __syncthreads();
    block.forEach(
        own >> 16, [&](unsigned address, int j, bool) { return address ^ (steps[j] >> 16); },
        [&](Value& value, unsigned address, int) { value = sharedAt<Value>(address); });
  }

  const PassArgs<T>& args_;
  unsigned tile_;
  unsigned read_ = 0;
  Block blocks_[kStates];
};

#undef PADDLE_THIRTY_CASES
#undef PADDLE_FIVE_CASES
#undef PADDLE_CASE

}  // namespace paddle
