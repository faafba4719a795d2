// The generator Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as
// easy as 1, 2, 3" (2011), and the numbers that both devices make from its words. Nothing here
// branches or calls a library, so a loop over it becomes vector code.
#pragma once

#include <cmath>

#include "paddle/function/random/RandomOp.h"
#include "paddle/math/base/Bits.h"

#define PADDLE_DRAW [[gnu::always_inline]] PADDLE_HOST_DEVICE inline

namespace paddle {

struct PhiloxWords {
  uint32_t at[4];
};

PADDLE_DRAW uint64_t wideProduct(uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
  // Left to itself, the compiler follows each product with an addition of the high words' zero.
  uint64_t product = 0;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
#else
  return uint64_t{a} * b;
#endif
}

template <int kRounds = 10>
PADDLE_DRAW PhiloxWords philox(PhiloxWords words, uint32_t key0, uint32_t key1) {
  const uint64_t first = wideProduct(words.at[0], 0xD2511F53);
  const uint64_t second = wideProduct(words.at[2], 0xCD9E8D57);
  words = {{static_cast<uint32_t>(second >> 32) ^ words.at[1] ^ key0, static_cast<uint32_t>(second),
            static_cast<uint32_t>(first >> 32) ^ words.at[3] ^ key1, static_cast<uint32_t>(first)}};
  if constexpr (kRounds > 1)
    words = philox<kRounds - 1>(words, key0 + 0x9E3779B9, key1 + 0xBB67AE85);
  return words;
}

/// The counter's third word keeps the sequences of one seed apart. Positions wrap at 2^64.
PADDLE_DRAW PhiloxWords blockOf(const RandomDraw& draw, uint64_t block, uint32_t words) {
  block &= ~uint64_t{0} / (4 / words);
  return philox({{static_cast<uint32_t>(block), static_cast<uint32_t>(block >> 32),
                  static_cast<uint32_t>(draw.distribution) + 4 * (words - 1), 0}},
                static_cast<uint32_t>(draw.seed), static_cast<uint32_t>(draw.seed >> 32));
}

/// Each of these turns a block into its `4 / kWords` numbers.
template <int kWordCount>
struct DrawIntegers {
  using Number = uint64_t;
  static constexpr int kWords = kWordCount;

  /// The words are the digits of a fraction, the first the highest, which is multiplied by the
  /// count.
  PADDLE_DRAW static void make(const RandomDraw& draw, const PhiloxWords& block, Number* numbers) {
    for (int i = 0; i < 4 / kWords; ++i) {
      const uint32_t* own = block.at + i * kWords;
      if constexpr (kWords == 4) {
        const __uint128_t count = __uint128_t{draw.count - 1} + 1;
        const uint64_t high = uint64_t{own[0]} << 32 | own[1];
        const uint64_t low = uint64_t{own[2]} << 32 | own[3];
        numbers[i] = draw.first + static_cast<uint64_t>((high * count + (low * count >> 64)) >> 64);
      } else {
        const uint64_t carry = kWords == 2 ? own[kWords - 1] * draw.count >> 32 : 0;
        numbers[i] = draw.first + ((own[0] * draw.count + carry) >> 32);
      }
    }
  }
};

/// The first 53 bits of two words, as a number in [0, 1).
PADDLE_DRAW double fractionOf(uint32_t high, uint32_t low) {
  return static_cast<int32_t>(high >> 1) * 0x1p-31 +
         static_cast<int32_t>((high & 1) << 21 | low >> 11) * 0x1p-53;
}

template <class R>
struct DrawUniform {
  using Number = R;
  static constexpr int kWords = sizeof(R) / 4;

  PADDLE_DRAW static void make(const RandomDraw& draw, const PhiloxWords& block, R* numbers) {
    for (int i = 0; i < 4 / kWords; ++i) {
      const uint32_t* own = block.at + i * kWords;
      const R fraction = kWords == 1 ? static_cast<int32_t>(own[0] >> 8) * R{0x1p-24}
                                     : static_cast<R>(fractionOf(own[0], own[kWords - 1]));
      const R value = std::fma(fraction, static_cast<R>(draw.width), static_cast<R>(draw.low));
      const auto least = static_cast<R>(draw.least);
      const auto most = static_cast<R>(draw.most);
      numbers[i] = value < least ? least : value > most ? most : value;
    }
  }
};

/// Box and Muller's method: a radius from one half of the words, and an angle from the other. The
/// ranges are known, so short series do the work of the mathematical library.
template <class R>
struct DrawNormal {
  using Number = R;
  static constexpr int kWords = sizeof(R) / 4;
  static constexpr bool kIsDouble = kWords == 2;

  PADDLE_DRAW static void make(const RandomDraw& draw, const PhiloxWords& block, R* numbers) {
    makePair(draw, block.at, numbers);
    if constexpr (!kIsDouble) makePair(draw, block.at + 2, numbers + 2);
  }

  PADDLE_DRAW static void makePair(const RandomDraw& draw, const uint32_t* own, R* pair) {
    const uint32_t turn = own[kWords];
    // In (0, 1], and in [-2^31, 2^31) for the angle's distance from the nearest quarter turn.
    R fraction = static_cast<R>(own[0]) * R{0x1p-32} + R{0x1p-33};
    auto rest = static_cast<R>(static_cast<int32_t>(turn << 2));
    if constexpr (kIsDouble) {
      fraction = fractionOf(own[0], own[1]) + 0x1p-53;
      rest += static_cast<int32_t>(own[3] >> 1) * 0x1p-29;
    }
    const R radius = root(minusTwoLog(fraction)) * static_cast<R>(draw.width);
    const R angle = rest * static_cast<R>(M_PI_2 * 0x1p-32);
    const R square = angle * angle;
    const R sine = angle * alternating < 1, kIsDouble ? 15 : 9 > (square);
    const R cosine = alternating < 0, kIsDouble ? 16 : 8 > (square);
    const uint32_t quarter = turn + (1U << 29);
    const R size = quarter >> 31 != 0 ? -radius : radius;
    const bool isOdd = (quarter >> 30 & 1) != 0;
    pair[0] = size * (isOdd ? -sine : cosine);
    pair[1] = size * (isOdd ? cosine : sine);
  }

  /// 1 / kFrom! - square / (kFrom + 2)! + ..., up to the term in kTo!.
  template <int kFrom, int kTo, int64_t kFactorial = 1>
  PADDLE_DRAW static R alternating(R square) {
    R sum = static_cast<R>(1.0 / kFactorial);
    if constexpr (kFrom < kTo)
      sum += square * alternating<kFrom + 2, kTo, -kFactorial*(kFrom + 1) * (kFrom + 2)>(square);
    return sum;
  }

  /// -4 (1 / kFrom + square / (kFrom + 2) + ...).
  template <int kFrom>
  PADDLE_DRAW static R oddReciprocals(R square) {
    R sum = static_cast<R>(-4.0 / kFrom);
    if constexpr (kFrom < (kIsDouble ? 19 : 9)) sum += square * oddReciprocals<kFrom + 2>(square);
    return sum;
  }

  /// With x = 2^e m and m within a factor of sqrt 2 from 1, log x = e log 2 + 2 atanh((m-1)/(m+1)).
  PADDLE_DRAW static R minusTwoLog(R x) {
    using Bits = std::conditional_t<kIsDouble, uint64_t, uint32_t>;
    constexpr int kDigits = kIsDouble ? 52 : 23;
    constexpr Bits kBias = kIsDouble ? 1023 : 127;
    constexpr auto kRootOfHalf = static_cast<Bits>(kIsDouble ? 0x3fe6a09e667f3bcd : 0x3f3504f3);
    const Bits bits = sameBits<Bits>(x) + ((kBias << kDigits) - kRootOfHalf);
    const auto exponent = static_cast<R>(static_cast<int32_t>((bits >> kDigits) - kBias));
    const R mantissa = sameBits<R>((bits & ((Bits{1} << kDigits) - 1)) + kRootOfHalf);
    const R ratio = quotient(mantissa - 1, mantissa + 1);
    return exponent * static_cast<R>(-2 * M_LN2) + ratio * oddReciprocals<1>(ratio * ratio);
  }

  // In float32 the GPU has single instructions for these, which are right to a last place or two.
  PADDLE_DRAW static R quotient(R a, R b) {
#ifdef __CUDA_ARCH__
    if constexpr (!kIsDouble) {
      asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(b));
      return a * b;
    } else
#endif
      return a / b;
  }

  PADDLE_DRAW static R root(R a) {
#ifdef __CUDA_ARCH__
    if constexpr (!kIsDouble) {
      asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(a));
      return a;
    } else
#endif
      return std::sqrt(a);
  }
};

/// Calls `visit(Draw(), T())` with the method, and the type of the output's numbers.
template <class Visit>
void visitDraw(const RandomDraw& draw, ValueType type, const Visit& visit) {
  if (draw.distribution != Distribution::kIntegers) {
    return visitTypeAmong<float, double, float16, bfloat16>(partTypeOf(type), [&](auto zero) {
      using R = std::conditional_t<sizeof(zero) == 8, double, float>;
      draw.distribution == Distribution::kNormal ? visit(DrawNormal<R>(), zero)
                                                 : visit(DrawUniform<R>(), zero);
    });
  }
  if (draw.words == 4) return visit(DrawIntegers<4>(), int64_t());
  // Only the size of an integer matters.
  const int bytes = sizeOfValuType(type);
  const ValueType own = bytes == 1   ? VALUE_TYPE_BYTE
                        : bytes == 2 ? VALUE_TYPE_INT16
                        : bytes == 4 ? VALUE_TYPE_INT32
                                     : VALUE_TYPE_INT64;
  visitTypeAmong<uint8_t, int16_t, int32_t, int64_t>(own, [&](auto zero) {
    draw.words == 1 ? visit(DrawIntegers<1>(), zero) : visit(DrawIntegers<2>(), zero);
  });
}

}  // namespace paddle

#undef PADDLE_DRAW
