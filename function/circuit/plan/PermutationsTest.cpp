#include "paddle/function/circuit/plan/Permutations.h"

#include <gtest/gtest.h>

#include <regex>

#include "paddle/function/circuit/RandomCircuit.h"
#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Describe.h"
#include "paddle/function/circuit/plan/Planner.h"
#include "paddle/function/circuit/plan/Span.h"
#include "paddle/testing/Support.h"

namespace paddle {
namespace {

size_t permutationsIn(const Plan& plan) {
  return std::count_if(plan.passes.begin(), plan.passes.end(), [](const Pass& pass) {
    return std::holds_alternative<PermutationPass>(pass);
  });
}

uint64_t moved(uint64_t index, const PermutationPass& pass) {
  Span tile;
  for (const uint64_t vector : pass.basis) tile.add(vector);
  for (const PermutationPass::Move& move : pass.moves) {
    EXPECT_TRUE(tile.holds(move.target));
    uint64_t odd = 0;
    for (size_t k = 0; k < pass.parities.size(); ++k)
      odd |= hasOddCount(index & pass.parities[k]) ? bit(static_cast<int>(k)) : 0;
    if ((~odd & move.odd) == 0 && (odd & move.even) == 0) index ^= move.target;
  }
  return index;
}

// An index needs no state, so these have as many qubits as a circuit may.
TEST(Permutations, TakeEachIndexWhereTheFlipsDo) {
  Random random(testSeed());
  for (int round = 0; round < 100; ++round) {
    const int qubits = 14 + static_cast<int>(random.below(Circuit::kMaxQubits - 13));
    const size_t mostControls = 1 + random.below(4);
    std::vector<Step> flips(random.below(600));
    for (Step& flip : flips) {
      const std::vector<int> order = random.permutation(round % 3 == 0 ? 8 : qubits);
      const auto controls = static_cast<ptrdiff_t>(random.below(mostControls + 1));
      flip = {bit(order.back()), maskOf({order.begin(), order.begin() + controls}), FlipStep{}};
    }
    const std::vector<PermutationPass> passes =
        permutationOf(flips, qubits, gpuGeometry(VALUE_TYPE_COMPLEX128, qubits));
    for (int trial = 0; trial < 8; ++trial) {
      uint64_t expected = random.below(bit(qubits));
      uint64_t actual = expected;
      for (const Step& flip : flips)
        expected ^= (~expected & flip.controls) == 0 ? flip.targets : 0;
      for (const PermutationPass& pass : passes) actual = moved(actual, pass);
      ASSERT_EQ(actual, expected) << "round " << round;
    }
  }
}

TEST(Permutations, TakeThreePassesForAnyNumberOfCxOnThirtyQubits) {
  Random random(1);
  const Plan plan =
      planCircuit(randomFlips(30, 3000, 1, 1, random), gpuGeometry(VALUE_TYPE_COMPLEX128, 30));
  EXPECT_EQ(permutationsIn(plan), 3U);
}

// A GPU numbers its tiles without the bits that are 0, so a control there would be lost.
TEST(Permutations, LeaveNoGateThatAnAncillaOfZeroControls) {
  Random random(1);
  const Plan plan =
      planCircuit(randomWithAncilla(20, random), gpuGeometry(VALUE_TYPE_COMPLEX128, 20), {true});
  ASSERT_GT(permutationsIn(plan), 0U);
  const auto& last = std::get<TilePass>(plan.passes.back());
  EXPECT_EQ(last.zeros, bit(19));
  for (const Pass& pass : plan.passes) {
    if (const auto* tiled = std::get_if<TilePass>(&pass)) {
      EXPECT_FALSE(std::regex_search(describe(*tiled), std::regex("if [0-9,]*19")))
          << describe(*tiled);
    }
  }
}

TEST(Permutations, LeaveAShortRunToTheTiles) {
  Circuit circuit(30);
  for (int q = 0; q < 30; ++q) circuit.add("ry", {q}, {1});
  for (int q = 1; q < 30; ++q) circuit.add("cx", {q - 1, q});
  EXPECT_EQ(permutationsIn(planCircuit(circuit, gpuGeometry(VALUE_TYPE_COMPLEX128, 30))), 0U);
}

}  // namespace
}  // namespace paddle
