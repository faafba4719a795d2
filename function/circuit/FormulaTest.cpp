#include "paddle/function/circuit/Formula.h"

#include "paddle/testing/Support.h"

namespace paddle {
namespace {

using Op = FormulaOp;
using Wide = __uint128_t;

BitWords wordsOf(Wide value) {
  return {static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64)};
}

TEST(Formula, AgreesWithTheCompilersIntegersAtEveryWidth) {
  Random random(testSeed());
  const auto word = [&] { return random.below(1U << 30) * 0x9e3779b97f4a7c15; };
  for (uint32_t size = 1; size <= 128; ++size) {
    const Wide mask = ~Wide{0} >> (128 - size);
    const Wide x = (Wide{word()} << 64 | word()) & mask;
    const Wide y = size % 5 == 0 ? x : (Wide{word()} << 64 | word()) & mask;
    const uint64_t by = random.below(size);
    // x lies across the words of the memory.
    const BitWords memory = {static_cast<uint64_t>(x << 5), static_cast<uint64_t>(x >> 59),
                             static_cast<uint64_t>(x >> 123)};
    const auto expect = [&](Op::Kind kind, const Formula& other, Wide expected) {
      for (const Formula& own : {Formula::bits(5, size), Formula(wordsOf(x), size)}) {
        BitWords found = own.then({kind, size}, other).evaluate(memory);
        found.resize(2);
        EXPECT_EQ(found, wordsOf(expected & mask)) << kind << " on " << size << " bits";
      }
    };
    const Formula other(wordsOf(y), size);
    expect(Op::kAdd, other, x + y);
    expect(Op::kSubtract, other, x - y);
    expect(Op::kBitXor, other, x ^ y);
    expect(Op::kLess, other, x < y ? 1 : 0);
    expect(Op::kEqual, other, x == y ? 1 : 0);
    expect(Op::kShiftLeft, Formula(by, 8), x << by);
    expect(Op::kShiftRight, Formula(by, 8), x >> by);
    expect(Op::kShiftRight, Formula({0, 1}, 65), 0);
    if (size <= 64) expect(Op::kMultiply, other, x * y);
  }
}

TEST(Formula, RefusesWhatIsNoExpression) {
  EXPECT_REFUSED(Formula::fromOps({{Op::kAdd, 1}}), "lacks an operand");
  EXPECT_REFUSED(Formula::fromOps({{}, {}}), "one value");
  EXPECT_REFUSED(Formula(0, 65).then({Op::kMultiply, 65}, Formula()), "at most 64 bits");
}

}  // namespace
}  // namespace paddle
