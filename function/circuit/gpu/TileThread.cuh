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

  // No branch here depends on the thread, so the compiler can keep the records in uniform
  // registers.
  template <GpuForm kForm, class Probes>
  __device__ __forceinline__ void runRecords(Probes& probes) {
    while (true) {
      const GpuOp<R>& op = *next<GpuOp<R>>(1);
      const int code = op.code;
      if (code < kCodeExchange) {
        probes.beforeFactor(blocks_, op, idOf(args_, tile_));
        applyWithFactor(code, op, factorOf(op));
        probes.afterRotation(blocks_, op);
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
  __device__ __forceinline__ unsigned freshId() const {
    unsigned thread;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
    return idOf(args_, tile_, thread);
  }

  template <class Record>
  __device__ __forceinline__ const Record* next(unsigned count) {
    const auto* record = reinterpret_cast<const Record*>(args_.records + read_);
    read_ += count * static_cast<unsigned>(sizeof(Record));
    return record;
  }

  __device__ __forceinline__ Value bound(int angle) const {
    return args_.bound[(tile_ >> args_.outerBits) * args_.angles + angle];
  }

  __device__ __forceinline__ Value factorOf(const GpuOp<R>& op) {
    Value factor{op.re, op.im};
    if ((op.terms | op.idMask) == 0) return factor;
    const unsigned id = freshId();
    factor = choose(__popc(id & op.idMask) % 2 == 0, factor, Value{-op.re, -op.im});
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
    multiply(op.terms >> kTermBits, [&](const GpuTerm<R>& term) {
      return term.angle < 0 ? Value{term.re, term.im} : bound(term.angle);
    });
    return factor;
  }

  template <bool kShear, class Factor>
  __device__ __forceinline__ void rotate(int target, Factor factor, Value turn) {
    withConstant<0, kBits>(target, [&](auto j) {
      forBlocks([&](Block& block) {
        block.template rotate<1 << decltype(j)::value, kShear>(factor, turn.re, turn.im);
      });
    });
  }

  __device__ __forceinline__ void phase(unsigned mask, Value factor) {
    forBlocks([&](Block& block) { block.phase(mask, factor); });
  }

  __device__ __forceinline__ void applyWithFactor(int code, const GpuOp<R>& op, Value factor) {
    if (code < kCodeRealShear) {
      rotate<true>(code - kCodeShear, factor, {1, op.sine});
    } else if (code < kCodePhase2) {
      rotate<true>(code - kCodeRealShear, factor.re, {1, op.sine});
    } else if (code < kCodePhase1) {
      withConstant<0, kPairs>(code - kCodePhase2, [&](auto j) {
        constexpr int kNumber = decltype(j)::value;
        phase(1 << kLowOfPair<kNumber> | 1 << kHighOfPair<kNumber>, factor);
      });
    } else if (code < kCodeRealRotation) {
      withConstant<0, kBits>(code - kCodePhase1,
                             [&](auto j) { phase(1 << decltype(j)::value, factor); });
    } else if (code < kCodeAnyPhase) {
      const Value turn = op.detail < 0 ? Value{op.cosine, op.sine} : bound(op.detail);
      if (code < kCodeRotation) {
        rotate<false>(code - kCodeRealRotation, factor.re, turn);
      } else {
        rotate<false>(code - kCodeRotation, factor, turn);
      }
    } else if (code == kCodeAnyPhase) {
      op.detail == 0 ? phase(0, factor) : phase(op.detail, factor);
    } else {
      const GpuParity& parity = *next<GpuParity>(1);
      factor.im = withSignFlipped(factor.im, __popc(freshId() & parity.idMask) << 31);
      forBlocks([&](Block& block) {
        op.detail == 0 ? block.turn(0, parity.odd, factor)
                       : block.turn(op.detail, parity.odd, factor);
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

}  // namespace paddle
