// Sets of up to 64 bit positions, such as qubits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "paddle/math/base/HostDevice.h"

namespace paddle {

constexpr uint64_t bit(int position) { return uint64_t{1} << position; }
/// The positions below `count`, which is less than 64.
constexpr uint64_t lowBits(int count) { return bit(count) - 1; }
constexpr bool hasBit(uint64_t mask, int position) { return (mask >> position & 1) != 0; }
constexpr int countBits(uint64_t mask) { return __builtin_popcountll(mask); }
/// Of a mask that is not 0.
constexpr int lowestBit(uint64_t mask) { return __builtin_ctzll(mask); }

/// Whether the mask has an odd number of positions.
PADDLE_HOST_DEVICE inline bool hasOddCount(uint64_t mask) {
#ifdef __CUDA_ARCH__
  return __popcll(mask) % 2 != 0;
#else
  return __builtin_parityll(mask) != 0;
#endif
}

/// C++20's `std::bit_cast`.
template <class To, class From>
PADDLE_HOST_DEVICE To sameBits(From from) {
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

/// `for (const int position : BitsOf(mask))` goes through a mask's positions, ascending.
class BitsOf {
 public:
  explicit BitsOf(uint64_t mask) : rest_(mask) {}
  BitsOf begin() const { return *this; }
  static BitsOf end() { return BitsOf(0); }
  int operator*() const { return lowestBit(rest_); }
  void operator++() { rest_ &= rest_ - 1; }
  bool operator!=(BitsOf other) const { return rest_ != other.rest_; }

 private:
  uint64_t rest_;
};

inline std::vector<int> listBits(uint64_t mask) {
  std::vector<int> positions;
  for (const int position : BitsOf(mask)) positions.push_back(position);
  return positions;
}

inline uint64_t maskOf(const std::vector<int>& positions) {
  uint64_t mask = 0;
  for (const int position : positions) mask |= bit(position);
  return mask;
}

/// Spreads the bits of `value` over the positions that `fixedMask` leaves free.
PADDLE_HOST_DEVICE inline uint64_t spreadBits(uint64_t value, uint64_t fixedMask) {
  // Adding the part at and above a fixed bit to itself moves that part up by one.
  for (uint64_t rest = fixedMask; rest != 0; rest &= rest - 1) value += value & (rest | -rest);
  return value;
}

/// Moves bit j of `value` to `positions[j]`.
inline uint64_t scatterBits(uint64_t value, const std::vector<int>& positions) {
  uint64_t result = 0;
  for (size_t j = 0; j < positions.size(); ++j) result |= (value >> j & 1) << positions[j];
  return result;
}

/// Moves the bit at `positions[j]` to bit j.
inline uint64_t gatherBits(uint64_t value, const std::vector<int>& positions) {
  uint64_t result = 0;
  for (size_t j = 0; j < positions.size(); ++j) result |= (value >> positions[j] & 1) << j;
  return result;
}

}  // namespace paddle
