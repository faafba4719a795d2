// A slot of shared memory holds one amplitude, and its lowest bits choose the bank. No two of the
// threads that reach it at once may share a bank, and those differ in the lowest bits of their
// numbers. For the readers, those bits are the slot's lowest. For the writers, a few CX from higher
// bits onto the lowest see to it. Such a swizzle is just more flips.
#include "paddle/function/circuit/gpu/Exchange.h"

#include <algorithm>
#include <array>
#include <utility>

#include "paddle/function/circuit/plan/Span.h"
#include "paddle/math/base/Bits.h"

namespace paddle {
namespace {

// The image of a difference between two slots, under a linear flip.
unsigned imageOf(unsigned difference, const FlipOp& flip) {
  return (difference & flip.controls) != 0 ? difference ^ flip.target : difference;
}

// Gives independent banks to the differences between neighbouring writers' slots.
std::vector<FlipOp> swizzleFor(std::vector<unsigned> differences) {
  const auto bankBits = static_cast<unsigned>(lowBits(static_cast<int>(differences.size())));
  // Elimination leaves each with a high bit that no other has, or with none at all.
  std::vector<unsigned> ownBit(differences.size());
  for (size_t i = 0; i < differences.size(); ++i) {
    const unsigned high = differences[i] & ~bankBits;
    ownBit[i] = high & -high;
    for (size_t k = 0; k < differences.size(); ++k) {
      if (k != i && (differences[k] & ownBit[i]) != 0) differences[k] ^= differences[i];
    }
  }
  Span banks;
  for (size_t i = 0; i < differences.size(); ++i) banks.add(ownBit[i] == 0 ? differences[i] : 0);
  std::vector<FlipOp> swizzle;
  for (size_t i = 0; i < differences.size(); ++i) {
    if (ownBit[i] == 0) continue;
    unsigned bank = differences[i] & bankBits;
    if (banks.holds(bank)) {
      unsigned free = 1;
      while (banks.holds(free)) free *= 2;
      swizzle.push_back({free, ownBit[i]});
      bank ^= free;
    }
    banks.add(bank);
  }
  return swizzle;
}

GpuFlip recordOf(const FlipOp& flip) {
  constexpr unsigned kBothHalves = 0x10001;
  return {flip.controls * kBothHalves, flip.target * kBothHalves, 15 - lowestBit(flip.target)};
}

}  // namespace

EncodedExchange encodeExchange(const std::vector<int>& tile, const GpuHolding& from,
                               const GpuHolding& to, const std::vector<FlipOp>& flips,
                               const ExchangeSizes& sizes) {
  std::array<unsigned, 64> slotBit{};
  unsigned next = 1;
  for (const std::vector<int>* positions : {&to.thread, &to.block}) {
    for (const int position : *positions) slotBit[position] = std::exchange(next, 2 * next);
  }
  const auto inSlot = [&](unsigned tileBits) {
    unsigned bits = 0;
    for (const int j : BitsOf(tileBits)) bits |= slotBit[tile[j]];
    return bits;
  };
  std::vector<FlipOp> all;
  all.reserve(flips.size() + sizes.lowBits);
  for (const FlipOp& flip : flips)
    all.push_back({inSlot(flip.target), inSlot(flip.controls), flip.otherControls});

  // The banks that the other flips lead to depend on the thread, so only the linear ones count.
  std::vector<unsigned> neighbours(std::min<size_t>(sizes.lowBits, from.thread.size()));
  for (size_t j = 0; j < neighbours.size(); ++j) {
    neighbours[j] = slotBit[from.thread[j]];
    for (const FlipOp& flip : all)
      neighbours[j] = flip.isLinear() ? imageOf(neighbours[j], flip) : neighbours[j];
  }
  const std::vector<FlipOp> swizzle = swizzleFor(std::move(neighbours));
  all.insert(all.end(), swizzle.begin(), swizzle.end());

  const auto linearEnd =
      std::find_if_not(all.begin(), all.end(), [](const FlipOp& flip) { return flip.isLinear(); });
  const auto addressOf = [&](unsigned difference, auto begin, auto end) {
    for (auto flip = begin; flip != end; ++flip) difference = imageOf(difference, *flip);
    return difference * sizes.amplitudeBytes;
  };
  const auto bothAddresses = [&](unsigned written, unsigned read) {
    return addressOf(written, all.begin(), linearEnd) |
           addressOf(read, swizzle.begin(), swizzle.end()) << 16;
  };
  EncodedExchange result;
  for (size_t j = 0; j < from.thread.size(); ++j)
    result.addresses.ofThreadBit[j] = bothAddresses(slotBit[from.thread[j]], slotBit[to.thread[j]]);
  for (size_t j = 0; j < from.block.size(); ++j)
    result.addresses.ofBlockBit[j] = bothAddresses(slotBit[from.block[j]], slotBit[to.block[j]]);
  // A state smaller than a block leaves registers unused, and those need slots of their own.
  for (auto j = static_cast<int>(from.block.size()); j < sizes.blockBits; ++j, next *= 2)
    result.addresses.ofBlockBit[j] = bothAddresses(next, next);

  for (auto flip = all.begin(); flip != all.end(); ++flip) {
    if (flip < linearEnd && flip->controls != 0) continue;
    result.offsets += flip < linearEnd ? 1 : 0;
    result.flips.push_back(flip < linearEnd
                               ? GpuFlip{0, addressOf(flip->target, flip + 1, linearEnd)}
                               : recordOf(*flip));
    result.outerPositions.push_back(flip->otherControls);
  }
  return result;
}

}  // namespace paddle
