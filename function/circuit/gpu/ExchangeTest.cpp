// Follows an exchange's addresses as the kernel does, which needs no GPU.
#include "paddle/function/circuit/gpu/Exchange.h"

#include <set>

#include "paddle/math/base/Bits.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

constexpr ExchangeSizes kSizes{16, 4, 3};
constexpr int kTileBits = 12;

GpuHolding randomHolding(Random& random) {
  const std::vector<int> order = random.permutation(kTileBits);
  return {{order.begin() + kSizes.blockBits, order.end()},
          {order.begin(), order.begin() + kSizes.blockBits}};
}

// The tile is the lowest positions, and the one position above them is 1.
std::vector<FlipOp> randomFlips(size_t count, int mostControls, Random& random) {
  std::vector<FlipOp> flips(count);
  for (FlipOp& flip : flips) {
    const std::vector<int> order = random.permutation(kTileBits);
    const auto controls = static_cast<ptrdiff_t>(random.below(mostControls + 1));
    flip = {1U << order.back(),
            static_cast<unsigned>(maskOf({order.begin(), order.begin() + controls}))};
    if (controls == 0 || mostControls > 1) flip.otherControls = random.below(3) << kTileBits;
  }
  return flips;
}

bool holds(uint64_t otherControls) { return (otherControls & ~bit(kTileBits)) == 0; }

unsigned bothAddresses(const GpuExchange& addresses, unsigned thread, unsigned item) {
  unsigned both = 0;
  for (const int j : BitsOf(thread)) both ^= addresses.ofThreadBit[j];
  for (const int j : BitsOf(item)) both ^= addresses.ofBlockBit[j];
  return both;
}

unsigned slotWritten(const EncodedExchange& exchange, unsigned thread, unsigned item) {
  unsigned slot =
      (bothAddresses(exchange.addresses, thread, item) & 0xffff) / kSizes.amplitudeBytes;
  for (int i = 0; i < static_cast<int>(exchange.flips.size()); ++i) {
    const GpuFlip& flip = exchange.flips[i];
    if (!holds(exchange.outerPositions[i])) continue;
    slot ^= i < exchange.offsets
                ? flip.target / kSizes.amplitudeBytes
                : ((slot & flip.controls) + 0x80008000 - flip.controls) >> flip.shift &
                      flip.target & 0xffff;
  }
  return slot;
}

unsigned slotRead(const EncodedExchange& exchange, unsigned thread, unsigned item) {
  return (bothAddresses(exchange.addresses, thread, item) >> 16) / kSizes.amplitudeBytes;
}

TEST(Exchange, MovesEachAmplitudeAsItsFlipsSayWithoutABankConflict) {
  Random random(testSeed());
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    const bool linear = round % 3 != 0;
    const GpuHolding from = randomHolding(random);
    const GpuHolding to = randomHolding(random);
    const std::vector<FlipOp> flips = randomFlips(round, linear ? 1 : 3, random);
    const EncodedExchange exchange =
        encodeExchange(listBits(lowBits(kTileBits)), from, to, flips, kSizes);
    std::vector<int64_t> shared(bit(kTileBits), -1);
    for (unsigned at = 0; at < shared.size(); ++at) {
      uint64_t index = scatterBits(at / 16, from.thread) | scatterBits(at % 16, from.block);
      for (const FlipOp& flip : flips)
        index ^=
            (index & flip.controls) == flip.controls && holds(flip.otherControls) ? flip.target : 0;
      shared.at(slotWritten(exchange, at / 16, at % 16)) = static_cast<int64_t>(index);
    }
    for (unsigned at = 0; at < shared.size(); ++at) {
      ASSERT_EQ(shared.at(slotRead(exchange, at / 16, at % 16)),
                scatterBits(at / 16, to.thread) | scatterBits(at % 16, to.block));
    }
    std::set<unsigned> written;
    std::set<unsigned> read;
    for (unsigned thread = 40; thread < 48; ++thread) {
      written.insert(slotWritten(exchange, thread, 5) % 8);
      read.insert(slotRead(exchange, thread, 5) % 8);
    }
    EXPECT_EQ(read.size(), 8);
    EXPECT_TRUE(!linear || (written.size() == 8 &&
                            exchange.offsets == static_cast<int>(exchange.flips.size())));
  }
}

}  // namespace
}  // namespace paddle
