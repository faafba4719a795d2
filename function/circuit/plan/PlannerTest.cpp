// Each pass of the planner alone, and the plans of the benchmark. CircuitOpTest.cpp runs whole
// plans.
#include "paddle/function/circuit/plan/Planner.h"

#include <gtest/gtest.h>

#include "paddle/function/circuit/gpu/GpuGeometry.h"
#include "paddle/function/circuit/plan/Cost.h"
#include "paddle/function/circuit/plan/Describe.h"
#include "paddle/function/circuit/plan/OpWriter.h"
#include "paddle/function/circuit/plan/PauliFrames.h"
#include "paddle/function/circuit/plan/StepQueue.h"
#include "paddle/math/base/Bits.h"
#include "paddle/testing/bench/BenchCircuits.h"

namespace paddle {
namespace {

FusedCircuit fused(const Circuit& circuit, const FusionRules& rules = {true, 1}) {
  return fuse(collapseLadders(circuit), circuit.qubits(), rules);
}

Step single(int wire, uint64_t controls = 0) { return {bit(wire), controls, SingleStep{}}; }

// Of wires 0 to 3 among six, which stay where they are.
Tile lowTile(const std::vector<Step>& steps) {
  return {0b1111, pointersTo(steps), {0, 1, 2, 3, 4, 5}, {0, 1, 2, 3, 4, 5}};
}

TEST(Fusion, MultipliesGatesOnAWireOrAPair) {
  const FusedCircuit result = fused(Circuit(1).add("x", {0}).add("z", {0}));
  EXPECT_EQ(describe(result), "2x2 on 0\nthe wires end as qubits 0\n");
  EXPECT_EQ(result.numbers, (std::vector<complex128>{0, 1, -1, 0}));
  EXPECT_EQ(
      describe(fused(
          Circuit(2).add("cx", {0, 1}).add("ry", {0}, {1}).add("ry", {1}, {2}).add("cx", {0, 1}))),
      "4x4 on 0,1\nthe wires end as qubits 0,1\n");
}

TEST(Ladders, CollapseAroundAPhaseButNotAroundAnotherGate) {
  const auto ladder = [](const char* middle) {
    Circuit circuit(4);
    circuit.add("cx", {0, 1}).add("cx", {1, 3}).add(middle, {3}, {M_PI});
    return describe(fused(circuit.add("cx", {1, 3}).add("cx", {0, 1})));
  };
  EXPECT_EQ(
      ladder("p"),
      "phase 1i\nphase -1i, turned by the parity of 0,1,3\nthe wires end as qubits 0,1,2,3\n");
  EXPECT_NE(ladder("ry").find("flip on 1 if 0"), std::string::npos);
}

TEST(PauliFrames, ShareTheirCxAmongRotationsThatFlipTheSameQubits) {
  Circuit circuit(4);
  circuit.addPauliRotation("XXZY", {0, 1, 2, 3}, 1).addPauliRotation("YXZX", {0, 1, 2, 3}, 2);
  const std::optional<RespelledGates> respelled = respellRotations(collapseLadders(circuit), 4);
  ASSERT_TRUE(respelled);
  int flips = 0;
  int rotations = 0;
  const FusedCircuit result = fuse(respelled->gates, 4, {});
  for (const Step& step : result.segments.at(0).steps) {
    flips += step.isFlip() ? 1 : 0;
    rotations += step.targets != 0 && !step.isFlip() ? 1 : 0;
  }
  EXPECT_EQ(flips, 4);
  EXPECT_EQ(rotations, 2);
  EXPECT_FALSE(respellRotations(collapseLadders(Circuit(2).add("rxx", {0, 1}, {1})), 2));
}

TEST(Fusion, FindsASwapInATranspilersSpelling) {
  Circuit circuit(2);
  for (int i = 0; i < 3; ++i) circuit.add("sx", {0}).add("sx", {1}).add("cz", {0, 1});
  const std::string steps = describe(fused(circuit));
  EXPECT_EQ(steps.find(" on "), std::string::npos) << steps;
  EXPECT_EQ(fused(circuit).finalQubit, (std::vector{1, 0}));
  EXPECT_EQ(describe(fused(Circuit(2).add("iswap", {0, 1}))),
            "phase 1i if 0\nphase -1 if 0,1\nphase 1i if 1\nthe wires end as qubits 1,0\n");
}

TEST(Fusion, WritesACxAsAFlipOrAsAPhase) {
  const Circuit circuit = Circuit(2).add("h", {1}).add("cx", {0, 1}).add("h", {1});
  EXPECT_EQ(describe(fused(circuit)),
            "2x2 on 1\nflip on 1 if 0\n2x2 on 1\nthe wires end as qubits 0,1\n");
  EXPECT_EQ(describe(fused(circuit, {false})).find(" on "), std::string::npos);
}

TEST(Fusion, TurnsDiagonalsIntoPhasesAndSwapsIntoNames) {
  EXPECT_EQ(describe(fused(
                Circuit(3).add("swap", {0, 2}).add("cx", {0, 1}).add("z", {1}).add("cx", {0, 1}))),
            "phase 1i\nphase -1i\nphase -1 if 1\nphase -1 if 2\nthe wires end as qubits 2,1,0\n");
}

TEST(Fusion, KeepsAParameterAndEndsASegmentAtAWideGate) {
  Circuit circuit(3);
  circuit.add("ry", {1}, {circuit.addParameter("theta")}).add("iswap", {0, 1}, {}, {2});
  const FusedCircuit result = fused(circuit.add("x", {2}));
  EXPECT_EQ(
      describe(result),
      "rotation by x0 on 1\none gate on bits 0,1\nflip on 2\nthe wires end as qubits 0,1,2\n");
  EXPECT_EQ(result.angles.at(0).evaluate({3}), 1.5);
}

TEST(StepQueue, LetsAStepPassOnlyThoseThatItCommutesWith) {
  // The third shares only a control with the first, but the fourth is controlled by its target.
  const std::vector<Step> steps = {single(0, bit(2)), single(1), single(1, bit(2)),
                                   single(1, bit(0))};
  StepQueue queue(pointersTo(steps), 8);
  const StepQueue::Budget oneWire{1, ~uint64_t{0}, 0};
  EXPECT_EQ(queue.take(oneWire, 1).steps, (std::vector{&steps[1], &steps[2]}));
  EXPECT_EQ(queue.take(oneWire, 1).steps, std::vector{steps.data()});
  EXPECT_EQ(queue.take(oneWire, 1).steps, std::vector{&steps[3]});
  EXPECT_TRUE(queue.empty());
}

TEST(Tiling, HoldsTheTargetsAndTheLowBitsButNoControl) {
  const std::vector<Step> steps = {single(4, bit(1)), single(2), single(3, bit(2) | bit(4))};
  const std::vector<Tile> tiles = tileSteps(steps, {0, 1, 2, 3, 4}, {3, 2, 1, false});
  ASSERT_EQ(tiles.size(), 2U);
  EXPECT_EQ(describe(tiles[0]), "tile of wires 0,2,4\n  2x2 on 4 if 1\n  2x2 on 2\n");
  EXPECT_EQ(describe(tiles[1]), "tile of wires 0,1,3\n  2x2 on 3 if 2,4\n");
}

TEST(Tiling, TakesEveryWireHome) {
  const std::vector<int> home = {4, 3, 2, 1, 0};
  const std::vector<Tile> tiles = tileSteps({}, home, {3, 2, 1, false});
  ASSERT_EQ(tiles.size(), 2U);
  EXPECT_EQ(tiles[0].after, tiles[1].before);
  EXPECT_EQ(tiles[1].after, home);
}

TEST(Blocking, KeepsTheLowBitsOutOfBlocksThatReachTheState) {
  const std::vector<Step> steps = {single(0), single(1)};
  EXPECT_EQ(describe(blockTile(lowTile(steps), {4, 2, 1, false})),
            "tile of wires 0,1,2,3\n  block of wires 0,1\n    2x2 on 0\n    2x2 on 1\n");
  EXPECT_EQ(describe(blockTile(lowTile(steps), {4, 2, 1, true})),
            "tile of wires 0,1,2,3\n"
            "  block of wires 1,2\n    2x2 on 1\n"
            "  block of wires 0,1\n    2x2 on 0\n"
            "  block of wires 1,2\n");
}

TEST(OpWriter, LetsAPhaseRideOnARotationAndAppliesTheScaleLast) {
  const std::vector<Step> steps = {
      {0, bit(1) | bit(5), PhaseStep{{0, 1}}}, single(1), single(1, bit(0) | bit(4))};
  const BlockedTile tile{lowTile({}), {{0b11, pointersTo(steps)}}};
  EXPECT_EQ(describe(writeOps({tile}, {0.8, -0.6, 0.6, 0.8}).at(0)),
            "pass on bits 0,1,2,3, stored to 0,1,2,3\n"
            "  stage on bits 0,1\n"
            "    shear 0.75 on 1, f = 1 * (1i if 5)\n"
            "    2x2 on 1 if 0,4\n"
            "    phase, f = 0.8\n");
}

TEST(OpWriter, LeavesAScaleAndACzWaitingForTheNextRotation) {
  const std::vector<Step> steps = {{0, bit(1) | bit(5), PhaseStep{-1}},
                                   {0, bit(0) | bit(1), PhaseStep{-1}},
                                   single(1),
                                   single(1)};
  const BlockedTile tile{lowTile({}), {{0b11, pointersTo(steps)}}};
  EXPECT_EQ(describe(writeOps({tile}, {0.8, -0.6, 0.6, 0.8}, true).at(0)),
            "pass on bits 0,1,2,3, stored to 0,1,2,3\n"
            "  stage on bits 0,1\n"
            "    shear 0.75 on 1, between 1 and 0.64, turned by the parity of 5, after CZ with 0\n"
            "    shear 0.75 on 1, f = 1.56 * (-1 if 5)\n"
            "    phase, f = 0.64\n");
}

// docs/planner.md shows these texts.
TEST(Planner, TakesTheGuidesCircuitThroughEachPass) {
  Circuit circuit(5);
  circuit.add("h", {0}).add("t", {0}).add("h", {3}).add("cz", {0, 3}).add("swap", {1, 4});
  circuit.add("cx", {3, 1}).add("ry", {2}, {circuit.addParameter("theta")});
  const Geometry geometry{3, 2, 1, false};

  const FusedCircuit result = fused(circuit);
  std::string tiles = "\n";
  std::string blocks = "\n";
  std::string passes = "\n";
  std::vector<BlockedTile> blocked;
  for (const Tile& tile : tileSteps(result.segments.at(0).steps, result.finalQubit, geometry)) {
    tiles += describe(tile);
    blocks += describe(blocked.emplace_back(blockTile(tile, geometry)));
  }
  for (const TilePass& pass : writeOps(blocked, result.numbers)) passes += describe(pass);

  EXPECT_EQ("\n" + describe(result), R"(
2x2 on 0
2x2 on 3
phase -1 if 0,3
rotation by x0 on 2
flip on 4 if 3
the wires end as qubits 0,4,2,3,1
)");
  EXPECT_EQ(tiles, R"(
tile of wires 0,3,4
  2x2 on 0
  2x2 on 3
  phase -1 if 0,3
  flip on 4 if 3
tile of wires 0,1,2
  rotation by x0 on 2
tile of wires 0,1,4; wire 1 moves to 4; wire 4 moves to 1
)");
  EXPECT_EQ(blocks, R"(
tile of wires 0,3,4
  block of wires 3,4
    2x2 on 3
    flip on 4 if 3
  block of wires 0,3
    2x2 on 0
    phase -1 if 0,3
tile of wires 0,1,2
  block of wires 0,2
    rotation by x0 on 2
tile of wires 0,1,4; wire 1 moves to 4; wire 4 moves to 1
  block of wires 0,1
)");
  EXPECT_EQ(passes, R"(
pass on bits 0,3,4, stored to 0,3,4
  stage on bits 3,4
    shear 1 on 3, f = -1
    flip on 4 if 3
  stage on bits 0,3
    shear 1 on 0, f = -1
pass on bits 0,1,2, stored to 0,1,2
  stage on bits 0,2
    rotation by x0 on 2, f = 1
pass on bits 0,1,4, stored to 0,4,1
  stage on bits 0,1
    phase, f = 0.5
    phase if 0, f = 0.707+0.707i * (-1 if 3)
)");
}

// A pass costs one reading and writing of the state, so these counts stand in for a GPU's timings.
TEST(Planner, GivesTheBenchmarksCircuitsTheirKnownPasses) {
  for (const auto& [type, known] : {std::pair{VALUE_TYPE_COMPLEX64, "6 7 8 12 28 8 6 7 30 "},
                                    {VALUE_TYPE_COMPLEX128, "5 6 7 10 30 7 6 8 30 "}}) {
    std::string passes;
    for (const char* family : bench_circuits::kFamilies) {
      const Plan plan = planCircuit(bench_circuits::circuitOf(family, 30), gpuGeometry(type, 30));
      passes += std::to_string(plan.passes.size()) + " ";
    }
    EXPECT_EQ(passes, known);
  }
}

TEST(Planner, SkipsMostOfAStateOfZerosInTheFirstPasses) {
  const Geometry geometry = gpuGeometry(VALUE_TYPE_COMPLEX128, 30);
  const Circuit circuit = bench_circuits::circuitOf("variational", 30);
  const Plan plan = planCircuit(circuit, geometry, {true});
  EXPECT_EQ(countBits(std::get<TilePass>(plan.passes.at(0)).zeros), 18);
  EXPECT_LT(2 * estimatedSeconds(plan, geometry),
            estimatedSeconds(planCircuit(circuit, geometry), geometry));
}

}  // namespace
}  // namespace paddle
