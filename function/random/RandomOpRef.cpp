// Each number on its own, from the definition, with the mathematical library in double precision.
#include <algorithm>
#include <cmath>

#include "paddle/function/random/RandomOp.h"

namespace paddle {
namespace {

std::array<uint32_t, 4> encrypt(std::array<uint32_t, 4> counter, uint64_t seed) {
  std::array<uint32_t, 2> key = {static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
  for (int round = 0; round < 10; ++round) {
    const std::array<uint32_t, 4> old = counter;
    for (const size_t half : {0, 1}) {
      const uint64_t product = uint64_t{half == 0 ? 0xCD9E8D57 : 0xD2511F53} * old[2 - 2 * half];
      counter[2 * half] = static_cast<uint32_t>(product >> 32) ^ old[2 * half + 1] ^ key[half];
      counter[2 * half + 1] = static_cast<uint32_t>(product);
      key[half] += half == 0 ? 0x9E3779B9 : 0xBB67AE85;
    }
  }
  return counter;
}

// The words of the number at `position`, the first the highest.
std::vector<uint32_t> wordsAt(const RandomDraw& draw, uint64_t position) {
  const uint64_t block = position / (4 / draw.words);
  const uint32_t sequence = static_cast<uint32_t>(draw.distribution) + 4 * (draw.words - 1);
  const std::array<uint32_t, 4> all = encrypt(
      {static_cast<uint32_t>(block), static_cast<uint32_t>(block >> 32), sequence, 0}, draw.seed);
  const auto* first = all.begin() + position % (4 / draw.words) * draw.words;
  return {first, first + draw.words};
}

// Their first `bits` bits, as a number in [0, 1).
double fractionAt(const RandomDraw& draw, uint64_t position, int bits) {
  const std::vector<uint32_t> words = wordsAt(draw, position);
  const uint64_t both = uint64_t{words[0]} << 32 | (words.size() > 1 ? words[1] : 0);
  return std::ldexp(static_cast<double>(both >> (64 - bits)), -bits);
}

uint64_t integerAt(const RandomDraw& draw, uint64_t position) {
  const std::vector<uint32_t> words = wordsAt(draw, position);
  const __uint128_t count = draw.count == 0 ? __uint128_t{1} << 64 : draw.count;
  __uint128_t carry = 0;
  for (auto word = words.rbegin(); word != words.rend(); ++word)
    carry = (*word * count + carry) >> 32;
  return draw.first + static_cast<uint64_t>(carry);
}

double realAt(const RandomDraw& draw, uint64_t position) {
  const bool isDouble = draw.words == 2;
  if (draw.distribution == Distribution::kUniform) {
    const double fraction = fractionAt(draw, position, isDouble ? 53 : 24);
    const double value =
        isDouble ? std::fma(fraction, draw.width, draw.low)
                 : std::fma(static_cast<float>(fraction), static_cast<float>(draw.width),
                            static_cast<float>(draw.low));
    return std::clamp(value, draw.least, draw.most);
  }
  const uint64_t even = position - position % 2;
  const double fraction = isDouble ? fractionAt(draw, even, 53) + 0x1p-53
                                   : static_cast<float>(fractionAt(draw, even, 32)) + 0x1p-33F;
  const long double angle = 2 * M_PIl * fractionAt(draw, even + 1, 63);
  return static_cast<double>(draw.width * std::sqrt(-2 * std::log(fraction)) *
                             (position == even ? std::cos(angle) : std::sin(angle)));
}

}  // namespace

void RandomOp::reference(const RandomProblem& problem) {
  const RandomDraw& draw = problem.draw;
  const Array result(problem.out.valueType(), problem.out.shape());
  visitType(result.valueType(), [&](auto zero) {
    using Part = PartOf<decltype(zero)>;
    for (size_t i = 0; i < result.size() * draw.parts; ++i) {
      const uint64_t position = draw.offset * draw.parts + i;
      if constexpr (std::is_integral_v<Part>) {
        static_cast<Part*>(result.data())[i] = static_cast<Part>(integerAt(draw, position));
      } else {
        static_cast<Part*>(result.data())[i] = static_cast<Part>(realAt(draw, position));
      }
    }
  });
  problem.out.copyFrom(result);
}

}  // namespace paddle
